"""Learned weights for the kernel's columns. They see the labels of a fit's own rows only."""

import numpy as np

from separatrix.core.memory import Memory
from separatrix.core.sampling import sample
from separatrix.models.common.family import Rows
from separatrix.models.svm.fitted import Weighting
from separatrix.solvers.kernel.relevance import input_weights

ROWS = 2000  # the work grows with their cube
NEGLIGIBLE = 0.003  # of the weighted variance, in all the inputs that are left out
PRUNED_FROM = 500_000  # cells; under it, compiling for another width costs more than it saves


def _strongest(variances: np.ndarray) -> np.ndarray:
    """Their number is a power of two, so that the folds tend to share one program."""
    weakest_first = np.argsort(variances, kind="stable")
    needed = np.count_nonzero(np.cumsum(variances[weakest_first]) > NEGLIGIBLE * variances.sum())
    count = 1 << max(int(needed) - 1, 15).bit_length()
    return np.sort(weakest_first[-count:] if count < 0.7 * len(variances) else weakest_first)


def column_weights(rows: Rows, seed: int, memory: Memory) -> Weighting:
    """Remembered, since every gamma on a fold asks for the same weights."""
    used = np.flatnonzero(rows.weight)
    # A rare class needs more than its share of the rows to show what sets it apart.
    at_least = 0 if rows.numeric else ROWS // (4 * rows.classes)
    at = used[sample(rows.y[used], ROWS, np.random.default_rng(seed), at_least)]
    y = rows.y[at]
    # Of two classes, the second's target only mirrors the first's.
    targets = y[:, None] if rows.classes == 2 else np.eye(rows.classes)[y]
    x = rows.x[at]
    weights = np.asarray(memory.recall(input_weights, x, targets), rows.x.dtype)
    large = rows.x.size >= PRUNED_FROM
    inputs = _strongest(weights**2 * x.var(axis=0)) if large else np.arange(len(weights))
    return Weighting(inputs, weights[inputs])
