"""Learned weights for the kernel's columns. They see the labels of a fit's own rows only."""

import numpy as np

from separatrix.core.memory import Memory
from separatrix.core.sampling import sample
from separatrix.models.common.family import Rows
from separatrix.solvers.kernel.relevance import input_weights

ROWS = 2000  # the work grows with their cube


def column_weights(rows: Rows, seed: int, memory: Memory) -> np.ndarray:
    """Remembered, since every gamma on a fold asks for the same weights."""
    used = np.flatnonzero(rows.weight)
    # A rare class needs more than its share of the rows to show what sets it apart.
    at_least = 0 if rows.numeric else ROWS // (4 * rows.classes)
    at = used[sample(rows.y[used], ROWS, np.random.default_rng(seed), at_least)]
    y = rows.y[at]
    # Of two classes, the second's target only mirrors the first's.
    targets = y[:, None] if rows.classes == 2 else np.eye(rows.classes)[y]
    return np.asarray(memory.recall(input_weights, rows.x[at], targets), rows.x.dtype)
