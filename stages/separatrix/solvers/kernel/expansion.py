"""Sums of kernel values times coefficients, in bounded memory."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.kernel.kernels import TILE_ROWS, TILE_SUPPORT, Kernel
from separatrix.solvers.products import weighted_rows
from separatrix.solvers.runtime import OWN_SUMS, ceil_div, compiled, pad
from separatrix.solvers.shapes import Float, Int

SMALL = 50_000  # kernel values that NumPy computes in the time of one compiled call

# Registered here because kernels.py must load without JAX.
jax.tree_util.register_dataclass(Kernel, ["gamma", "coef0"], ["degree"])


def tiled_sum(
    kernel: Kernel,
    z: Float[Array, "support features"],
    coef: Float[Array, " support"],
    z_count: Int[Array, ""],
    x: Float[Array, "rows features"],
    x_count: Int[Array, ""],
) -> Float[Array, " rows"]:
    """Σⱼ coefⱼ k(zⱼ, xᵢ), touching only the tiles that hold the leading counts.

    Both tables are padded to whole tiles. Tiles are added up in float64, where that is enabled.
    """
    tile_rows = min(TILE_ROWS, len(x))

    def fill_tile(i: Array, sums: Array) -> Array:
        rows = lax.dynamic_slice_in_dim(x, i * tile_rows, tile_rows)

        def add_support(j: Array, total: Array) -> Array:
            support = lax.dynamic_slice_in_dim(z, j * TILE_SUPPORT, TILE_SUPPORT)
            weight = lax.dynamic_slice_in_dim(coef, j * TILE_SUPPORT, TILE_SUPPORT)
            return total + weighted_rows(weight.astype(x.dtype), kernel.matrix(support, rows))

        total = lax.fori_loop(0, ceil_div(z_count, TILE_SUPPORT), add_support, jnp.zeros(tile_rows))
        return lax.dynamic_update_slice_in_dim(sums, total, i * tile_rows, 0)

    return lax.fori_loop(0, ceil_div(x_count, tile_rows), fill_tile, jnp.zeros(len(x)))


_tiled_sum = compiled(options=OWN_SUMS)(tiled_sum)


def expansion(
    kernel: Kernel,
    z: Float[np.ndarray, "support features"],
    coef: Float[np.ndarray, " support"],
    x: Float[np.ndarray, "rows features"],
    capacity: int,
    dtype: Any,
) -> Float[np.ndarray, " rows"]:
    """Σⱼ coefⱼ k(zⱼ, xᵢ) for each row of `x`; `z` may not exceed `capacity` rows."""
    if len(z) * len(x) <= SMALL:
        return np.asarray(coef @ kernel.matrix(z.astype(float), x.astype(float)))
    padded_z, padded_coef = pad(z, capacity, dtype), pad(coef, capacity)
    parts = (x[start : start + capacity] for start in range(0, len(x), capacity))
    sums = [
        _tiled_sum(kernel, padded_z, padded_coef, len(z), pad(part, capacity, dtype), len(part))
        for part in parts
    ]
    return np.concatenate(sums)[: len(x)]
