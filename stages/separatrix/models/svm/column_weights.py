"""Learned weights for the kernel's columns. They see the labels of a fit's own rows only."""

import hashlib
from threading import Lock

import numpy as np

from separatrix.core.sampling import sample
from separatrix.models.common.family import Rows
from separatrix.solvers.kernel.relevance import input_weights

ROWS = 2000  # the work grows with their cube


class ColumnWeights:
    """Remembers what it has learned, since every gamma on a fold asks for the same weights."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._known: dict[bytes, np.ndarray] = {}
        self._locks: dict[bytes, Lock] = {}

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """Locks cannot be sent to a cluster's workers."""
        return ColumnWeights, (self._seed,)

    def of(self, rows: Rows) -> np.ndarray:
        used = np.flatnonzero(rows.weight)
        rng = np.random.default_rng(self._seed)
        # A rare class needs more than its share of the rows to show what sets it apart.
        at = used[
            sample(
                rows.y[used], ROWS, rng, at_least=0 if rows.numeric else ROWS // (4 * rows.classes)
            )
        ]
        x, y = rows.x[at], rows.y[at]
        key = hashlib.sha256(x.tobytes() + y.tobytes()).digest()
        with self._locks.setdefault(key, Lock()):
            if key not in self._known:
                self._known[key] = input_weights(
                    x, y[:, None] if rows.numeric else np.eye(rows.classes)[y]
                )
        return self._known[key]
