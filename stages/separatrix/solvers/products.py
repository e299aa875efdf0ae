"""Matrix products in which one side may be a vector, in the forms that XLA runs fastest on a CPU.

From JAX 0.12 a product with a vector, or with a matrix of one row, compiles to a scalar loop that
takes up to thirty times as long as before. No compiler option brings the vectorised one back.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

SCALAR_LOOPS = jax.__version_info__ >= (0, 12)


def _is_slow(operand: Array) -> bool:
    return SCALAR_LOOPS and operand.size == operand.shape[-1]


def row_products(left: Array, right: Array) -> Array:
    """left @ right.T"""
    if not (_is_slow(left) or _is_slow(right)):
        return left @ right.T
    sums = jnp.sum(jnp.atleast_2d(left) * jnp.atleast_2d(right), axis=1)
    return sums.reshape(left.shape[:-1] + right.shape[:-1])


def weighted_rows(weights: Array, matrix: Array) -> Array:
    """weights @ matrix, for a matrix with long rows."""
    if not _is_slow(weights):
        return weights @ matrix

    def add_row(i: Array, total: Array) -> Array:
        return total + weights.ravel()[i] * matrix[i]

    total = lax.fori_loop(0, len(matrix), add_row, jnp.zeros_like(matrix[0]))
    return total.reshape(weights.shape[:-1] + total.shape)
