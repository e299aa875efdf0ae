"""The textbook linear SVM: stochastic gradient descent on the hinge loss, rows in order."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.runtime import TIGHT_LOOPS, compiled, on_host, pad


@compiled("epochs", options=TIGHT_LOOPS)
def _descend(
    signed: Array, weight: Array, count: Array, rate: Array, epochs: int
) -> tuple[Array, Array]:
    def one_epoch(w: Array, epoch: Array) -> tuple[Array, Array]:
        def one_row(i: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
            w, violations = state
            inside = jnp.sum(signed[i] * w) < 1
            push = jnp.where(inside, weight[i] * signed[i], 0)
            return w + rate * (push - 2 * w / epoch), violations + inside

        return lax.fori_loop(0, count, one_row, (w, jnp.int32(0)))

    start = jnp.zeros(signed.shape[1], signed.dtype)
    return lax.scan(one_epoch, start, jnp.arange(1, epochs + 1, dtype=signed.dtype))


def hinge_descent(
    x: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    rate: float,
    epochs: int,
    capacity: int,
    dtype: type,
) -> tuple[np.ndarray, np.ndarray]:
    """From w = 0: w += rate (y·x − 2w / epoch) where y (x·w) < 1, else w += rate (−2w / epoch).

    Each row gets a last input of −1. Returns w, and the margin violations in each epoch.
    """
    signed = y[:, None] * np.column_stack([x, -np.ones(len(x))])
    table = pad(signed, capacity, dtype), pad(weight, capacity, dtype)
    return on_host(_descend(*table, len(x), dtype(rate), epochs))
