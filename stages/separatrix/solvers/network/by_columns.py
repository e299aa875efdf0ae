"""A layer for training, in which each row of the batch is a column.

XLA's fast products cannot take a transposed left side, and its sums are fast only along the last
axis. This way round, nothing but the weights is ever transposed.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from separatrix.solvers.network.layers import Layers, forward
from separatrix.solvers.shapes import Float


@jax.custom_vjp
def _product(weights: Array, x: Array) -> Array:
    return lax.optimization_barrier(weights.T) @ x


def _slopes(given: tuple[Array, Array], slope: Array) -> tuple[Array, Array]:
    weights, x = given
    return lax.optimization_barrier(slope @ x.T).T, weights @ slope


_product.defvjp(lambda weights, x: (_product(weights, x), (weights, x)), _slopes)


def _affine(x: Array, weights: Array, bias: Array) -> Array:
    return _product(weights, x) + bias[:, None]


def forward_by_columns(
    layers: Layers, x: Float[Array, "features rows"], activation: str
) -> Float[Array, "rows outputs"]:
    return jnp.transpose(forward(layers, x, activation, _affine))
