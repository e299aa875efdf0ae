"""Rosenblatt's rule (1958): visit the rows in order, and move the planes only after a mistake.

It halts if planes separate the rows (Novikoff 1962), and otherwise never. The axis `inputs` is the
features, then a constant 1 for the bias.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.runtime import TIGHT_LOOPS, Status, bucket, compiled, on_device, pad
from separatrix.solvers.shapes import Float, Int


class State(NamedTuple):
    planes: Float[Array, "classes inputs"]
    mistakes: Int[Array, ""]  # so far in this epoch


class Epochs(NamedTuple):
    planes: list[Float[np.ndarray, "classes inputs"]]  # at the start, and after each epoch
    mistakes: Int[np.ndarray, " epochs"]
    status: Status


def run_epoch(
    planes: Float[Array, "classes inputs"],
    x: Float[Array, "rows inputs"],
    y: Int[Array, " rows"],
    weight: Float[Array, " rows"],
    count: Int[Array, ""],
) -> State:
    """Pass over the first `count` rows. A tie counts as a mistake, or nothing would leave zero.

    A mistaken row is added to its own class's plane and taken from the best other's. With two
    classes the planes mirror each other, and this is w += y·x where y (w·x) ≤ 0.
    """
    classes = jnp.arange(len(planes))

    def visit(i: Array, state: State) -> State:
        scores, own = jnp.sum(state.planes * x[i][None], axis=1), classes == y[i]
        rival = jnp.argmax(jnp.where(own, -jnp.inf, scores))
        mistaken = scores[y[i]] <= scores[rival]
        push = mistaken * weight[i] * (own.astype(x.dtype) - (classes == rival).astype(x.dtype))
        return State(state.planes + push[:, None] * x[i][None], state.mistakes + mistaken)

    end: State = lax.fori_loop(0, count, visit, State(planes, jnp.int32(0)))
    return end


_run_epoch = compiled(options=TIGHT_LOOPS)(run_epoch)


def solve(
    x: Float[np.ndarray, "rows features"],
    y: Int[np.ndarray, " rows"],
    weight: Float[np.ndarray, " rows"],
    classes: int,
    max_epochs: int,
    dtype: type,
) -> Epochs:
    """From zero, where a learning rate would only scale the planes. Weight 0 leaves a row out."""
    used, room = np.flatnonzero(weight), bucket(len(x))
    inputs = np.column_stack([x[used], np.ones(len(used))])
    table = on_device(
        (pad(inputs, room, dtype), pad(y[used], room, np.int32), pad(weight[used], room, dtype))
    )
    planes: list[np.ndarray] = [np.zeros((classes, inputs.shape[1]), dtype)]
    mistakes = []
    for _ in range(max_epochs):
        end = _run_epoch(planes[-1], *table, len(used))
        planes.append(np.asarray(end.planes))
        mistakes.append(int(end.mistakes))
        if not mistakes[-1]:
            return Epochs(planes, np.array(mistakes), Status.CONVERGED)
    return Epochs(planes, np.array(mistakes), Status.COMPLETED)
