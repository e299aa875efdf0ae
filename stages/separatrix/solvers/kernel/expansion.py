"""Sums of kernel values times coefficients, in bounded memory."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.placement import Placement, on_cpu
from separatrix.solvers.products import weighted_rows
from separatrix.solvers.runtime import OWN_SUMS, ceil_div, compiled, on_device, pad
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
    placement: Placement,
) -> Float[Array, " rows"]:
    """Σⱼ coefⱼ k(zⱼ, xᵢ), touching only the tiles that hold the leading counts.

    Both tables are padded to whole tiles. Tiles are added up in float64, where that is enabled.
    """
    tile_rows, tile_support = min(placement.tile_rows, len(x)), placement.tile_support

    def fill_tile(i: Array, sums: Array) -> Array:
        rows = lax.dynamic_slice_in_dim(x, i * tile_rows, tile_rows)

        def add_support(j: Array, total: Array) -> Array:
            support = lax.dynamic_slice_in_dim(z, j * tile_support, tile_support)
            weight = lax.dynamic_slice_in_dim(coef, j * tile_support, tile_support)
            return total + weighted_rows(weight.astype(x.dtype), kernel.matrix(support, rows))

        total = lax.fori_loop(0, ceil_div(z_count, tile_support), add_support, jnp.zeros(tile_rows))
        return lax.dynamic_update_slice_in_dim(sums, total, i * tile_rows, 0)

    return lax.fori_loop(0, ceil_div(x_count, tile_rows), fill_tile, jnp.zeros(len(x)))


_tiled_sum = compiled("placement", options=OWN_SUMS)(tiled_sum)


def expansion(
    kernel: Kernel,
    z: Float[np.ndarray, "support features"],
    coef: Float[np.ndarray, " support"],
    x: Float[np.ndarray, "rows features"],
    capacity: int,
    dtype: Any,
    placement: Placement | None = None,
) -> Float[np.ndarray, " rows"]:
    """Σⱼ coefⱼ k(zⱼ, xᵢ) for each row of `x`; `z` may not exceed `capacity` rows."""
    if len(z) * len(x) <= SMALL:
        return np.asarray(coef @ kernel.matrix(z.astype(float), x.astype(float)))
    placement = placement or on_cpu(capacity)
    support = on_device((pad(z, capacity, dtype), pad(coef, capacity)), placement.gpu)
    parts = (x[start : start + capacity] for start in range(0, len(x), capacity))
    sums = [
        _tiled_sum(kernel, *support, len(z), pad(part, capacity, dtype), len(part), placement)
        for part in parts
    ]
    return np.concatenate(sums)[: len(x)]
