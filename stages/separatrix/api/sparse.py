"""SciPy's sparse tables, for solvers that work on dense ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from separatrix.core.errors import InputError

MAX_CELLS = 500_000_000
BATCH_CELLS = 2**23


def dense(x: Any) -> np.ndarray:
    if not issparse(x):
        return np.asarray(x)
    rows, columns = x.shape
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"X has {rows:,} rows and {columns:,} columns, and fitting makes it dense: the limit is "
            f"{MAX_CELLS:,} cells. Use fewer columns, for example with TruncatedSVD."
        )
    return np.asarray(x.toarray())


def in_batches(function: Callable[[np.ndarray], np.ndarray], x: Any) -> np.ndarray:
    """`function` of all the rows, of which a sparse table has only a few dense at a time."""
    if not issparse(x):
        return function(x)
    size = max(BATCH_CELLS // x.shape[1], 1)
    starts = range(0, x.shape[0], size)
    return np.concatenate([function(x[start : start + size].toarray()) for start in starts])
