"""Kernel machines scored by a compiled program, for jobs large enough to repay it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from jax import Array, lax

from separatrix.core.threads import in_threads
from separatrix.models.common.scorer import Formula
from separatrix.solvers.kernel.kernels import TILE_ROWS, Kernel
from separatrix.solvers.products import weighted_rows
from separatrix.solvers.runtime import compiled, on_device, pad


def add_up(
    part: Callable[[Any], tuple[Array, Array]], slots: Array, count: Any, total: Array
) -> Array:
    def add(i: Array, total: Array) -> Array:
        row = lax.dynamic_index_in_dim(total, slots[i], keepdims=False) + weighted_rows(*part(i))
        return lax.dynamic_update_index_in_dim(total, row, slots[i], 0)

    return lax.fori_loop(0, count, add, total)


@compiled("function", "shape")
def _scores(function: Callable[..., Array], shape: Any, tiles: Any, x: Array) -> Array:
    return function(tiles, x, shape)


def _padded(tiles: Any, dtype: type) -> Any:
    """Room for far more tiles costs nothing to score, and lets a whole search share one program."""
    used = len(tiles.owner)
    room = 128 if used <= 128 else 1 << used.bit_length()
    return tiles._replace(
        support=pad(tiles.support, room, dtype),
        coef=pad(tiles.coef, room, dtype),
        owner=pad(tiles.owner, room, np.int32),
        bias=np.asarray(tiles.bias, dtype),
        centre=np.zeros((), dtype),  # rows are centred before they are rounded
        gamma=np.asarray(tiles.gamma, dtype),
        coef0=np.asarray(tiles.coef0, dtype),
        used=np.array(used),
    )


def compiled_scores(
    formula: Formula, x: np.ndarray, exact: bool, plainly: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """`plainly` scores a few rows in float64."""
    tiles, shape = formula.arrays, formula.shape
    kernel = Kernel(tiles.gamma, tiles.coef0, shape.degree)
    largest = np.sqrt((tiles.coef**2).sum(axis=(0, 2)).max())
    error = 12 * kernel.rounding(tiles.support[:, 0]) * largest
    dtype = np.float64 if exact or error > 0.06 else np.float32
    padded = on_device(_padded(tiles, dtype))

    def score(start: int) -> np.ndarray:
        part = x[start : start + TILE_ROWS] - tiles.centre
        scores = _scores(formula.function, shape, padded, pad(part, TILE_ROWS, dtype))
        return np.asarray(scores)[: len(part)]

    scores = np.concatenate(in_threads(score, range(0, len(x), TILE_ROWS))).astype(float)
    if dtype is np.float32:
        # Calls too close for float32 are settled in float64, so the highest score is exact.
        close = (scores >= scores.max(axis=1, keepdims=True) - 2 * error).sum(axis=1) > 1
        rows = np.flatnonzero(close | ~np.isfinite(scores).all(axis=1))
        if len(rows):
            scores[rows] = plainly(x[rows])
    return scores
