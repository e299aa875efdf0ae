"""Kernel models scored by a compiled program, for jobs large enough to repay it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from jax import Array, lax

from separatrix.core.threads import in_threads
from separatrix.models.model import Arrays, Form, class_scores, numpy_scores, outputs
from separatrix.solvers.kernel.kernels import TILE_ROWS, Kernel
from separatrix.solvers.runtime import compiled, on_device, pad


def add_up(part: Callable[[Any], Array], slots: Array, count: Any, total: Array) -> Array:
    def add(i: Array, total: Array) -> Array:
        row = lax.dynamic_index_in_dim(total, slots[i], keepdims=False) + part(i)
        return lax.dynamic_update_index_in_dim(total, row, slots[i], 0)

    return lax.fori_loop(0, count, add, total)


@compiled("form")
def _scores(form: Form, arrays: Arrays, x: Array) -> Array:
    return class_scores(form, outputs(form, arrays, x, add_up))


def kernel_scores(form: Form, tiled: Arrays, x: np.ndarray, exact: bool) -> np.ndarray:
    kernel = Kernel(float(tiled["gamma"]), float(tiled["coef0"]), form.kernel_degree or 0)
    largest = np.sqrt((tiled["coef"] ** 2).sum(axis=(0, 2)).max())
    error = 4 * kernel.rounding(tiled["support"][:, 0]) * largest
    dtype = np.float64 if exact or error > 0.02 else np.float32
    used = len(tiled["owner"])
    # Room for far more tiles costs nothing to score, and lets a whole search share one program.
    room = 128 if used <= 128 else 1 << used.bit_length()
    arrays = {name: np.asarray(tiled[name], dtype) for name in ("gamma", "coef0", "bias")}
    arrays |= {name: pad(tiled[name], room, dtype) for name in ("support", "coef")}
    arrays |= {"owner": pad(tiled["owner"], room, np.int32), "used": np.array(used)}
    # Rows are centred before they are rounded.
    arrays = on_device(arrays | {"centre": np.zeros((), dtype)})

    def score(start: int) -> np.ndarray:
        part = x[start : start + TILE_ROWS] - tiled["centre"]
        return np.asarray(_scores(form, arrays, pad(part, TILE_ROWS, dtype)))[: len(part)]

    scores = np.concatenate(in_threads(score, range(0, len(x), TILE_ROWS))).astype(float)
    if dtype is np.float32:
        # Calls too close for float32 are settled in float64, so the predicted class is exact.
        close = (scores >= scores.max(axis=1, keepdims=True) - 2 * error).sum(axis=1) > 1
        rows = np.flatnonzero(close | ~np.isfinite(scores).all(axis=1))
        if len(rows):
            scores[rows] = numpy_scores(form, tiled, x[rows])
    return scores
