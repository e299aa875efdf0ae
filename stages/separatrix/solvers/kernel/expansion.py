"""Sums of kernel values times coefficients, in bounded memory."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.kernel.kernels import TILE_ROWS, TILE_SUPPORT, Kernel
from separatrix.solvers.runtime import compiled, pad

SMALL = 50_000  # kernel values that NumPy computes in the time of one compiled call

jax.tree_util.register_dataclass(Kernel, ["gamma", "coef0"], ["degree"])


def tiled_sum(
    kernel: Kernel, z: Array, coef: Array, z_count: Array, x: Array, x_count: Array
) -> Array:
    """Σⱼ coefⱼ k(zⱼ, xᵢ) in float64, touching only the tiles that hold the leading counts."""
    rows = min(TILE_ROWS, len(x))

    def fill(i: Array, total: Array) -> Array:
        tile = lax.dynamic_slice_in_dim(x, i * rows, rows)

        def add(j: Array, part: Array) -> Array:
            support, weight = (
                lax.dynamic_slice_in_dim(a, j * TILE_SUPPORT, TILE_SUPPORT) for a in (z, coef)
            )
            return part + weight.astype(x.dtype) @ kernel.matrix(support, tile)

        part = lax.fori_loop(0, -(-z_count // TILE_SUPPORT), add, jnp.zeros(rows))
        return lax.dynamic_update_slice_in_dim(total, part, i * rows, 0)

    return lax.fori_loop(0, -(-x_count // rows), fill, jnp.zeros(len(x)))


_tiled_sum = compiled()(tiled_sum)


def expansion(
    kernel: Kernel, z: np.ndarray, coef: np.ndarray, x: np.ndarray, capacity: int, dtype: Any
) -> np.ndarray:
    """Σⱼ coefⱼ k(zⱼ, xᵢ) for each row of `x`; `z` may not exceed `capacity` rows."""
    if len(z) * len(x) <= SMALL:
        return np.asarray(coef @ kernel.matrix(z.astype(float), x.astype(float)))
    support = pad(z, capacity, dtype), pad(coef, capacity), len(z)
    parts = (x[start : start + capacity] for start in range(0, len(x), capacity))
    sums = [_tiled_sum(kernel, *support, pad(part, capacity, dtype), len(part)) for part in parts]
    return np.concatenate(sums)[: len(x)]
