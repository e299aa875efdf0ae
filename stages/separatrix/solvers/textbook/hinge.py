"""The textbook linear SVM: stochastic gradient descent on the hinge loss, rows in order."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.runtime import TIGHT_LOOPS, compiled, on_host, pad
from separatrix.solvers.shapes import Float, Int


class State(NamedTuple):
    w: Float[Array, " inputs"]
    violations: Int[Array, ""]  # so far in this epoch


def run_epochs(
    signed: Float[Array, "rows inputs"],
    weight: Float[Array, " rows"],
    count: Int[Array, ""],
    rate: Float[Array, ""],
    epochs: int,
) -> tuple[Float[Array, " inputs"], Int[Array, " epochs"]]:
    """Pass over the first `count` rows of y·x. Returns w, and each epoch's margin violations."""

    def one_epoch(w: Array, epoch: Array) -> tuple[Array, Array]:
        def one_row(i: Array, state: State) -> State:
            inside = jnp.sum(signed[i] * state.w) < 1
            push = jnp.where(inside, weight[i] * signed[i], 0)
            return State(state.w + rate * (push - 2 * state.w / epoch), state.violations + inside)

        end = lax.fori_loop(0, count, one_row, State(w, jnp.int32(0)))
        return end.w, end.violations

    start = jnp.zeros(signed.shape[1], signed.dtype)
    return lax.scan(one_epoch, start, jnp.arange(1, epochs + 1, dtype=signed.dtype))


_run_epochs = compiled("epochs", options=TIGHT_LOOPS)(run_epochs)


def hinge_descent(
    x: Float[np.ndarray, "rows features"],
    y: Float[np.ndarray, " rows"],
    weight: Float[np.ndarray, " rows"],
    rate: float,
    epochs: int,
    capacity: int,
    dtype: type,
) -> tuple[Float[np.ndarray, " inputs"], Int[np.ndarray, " epochs"]]:
    """From w = 0: w += rate (y·x − 2w / epoch) where y (x·w) < 1, else w += rate (−2w / epoch).

    Each row gets a last input of −1. Returns w, and the margin violations in each epoch.
    """
    signed = pad(y[:, None] * np.column_stack([x, -np.ones(len(x))]), capacity, dtype)
    return on_host(_run_epochs(signed, pad(weight, capacity, dtype), len(x), dtype(rate), epochs))
