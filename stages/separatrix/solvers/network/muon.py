"""An embedded network trained by Muon at a constant rate, and averaged along the way.

The hidden layers step along their momentum with its singular values evened out (Jordan et al.
2024), and all else by Adam. Matrices shrink by rate × decay at each step. The result is a running
average of the weights, which does what a falling rate would without a last step fixed in advance:
so one run gives the model for every number of steps.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.network.batches import ROUND, Table
from separatrix.solvers.network.embedded import Weights, Wiring, outputs
from separatrix.solvers.network.losses import Loss
from separatrix.solvers.runtime import OWN_SUMS, compiled, on_device, on_host
from separatrix.solvers.shapes import Float, Int

WARM_UP = 20  # steps over which the rate rises
MOMENTUM = 0.9
SQUARES_MOMENTUM = 0.95
SCALES_FASTER = 6  # times the rate
AVERAGED_SHARE = 1 / 6  # of the steps so far, roughly
STEP_SIZE = 0.2  # root mean square of an evened step, which is about that of Adam's
QUINTIC = 3.4445, -4.775, 2.0315  # Jordan's: it lifts small values fast, and keeps all under 1.21
QUINTIC_ROUNDS = 3


class Pace(NamedTuple):
    rate: Float[Any, ""]
    decay: Float[Any, ""]


class State(NamedTuple):
    weights: Weights
    momentum: Weights
    squares: Weights
    average: Weights
    steps: Int[Any, ""]


class Report(NamedTuple):
    """Where a run stands. The loss and score are means over the batches since the last report."""

    steps: int
    average: Weights
    loss: float
    score: float


def evened(matrix: Float[Array, "inputs outputs"]) -> Float[Array, "inputs outputs"]:
    """The same singular vectors with nearly equal values, by Newton–Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (jnp.abs(x).max() + 1e-30)  # or the fourth powers below would underflow
    gram = x @ x.T
    # The Gram matrix's norm bounds the largest singular value more tightly than x's own does.
    bound = jnp.sqrt(jnp.sum(gram**2)) + 1e-12
    x, gram = x / jnp.sqrt(bound), gram / bound
    linear, cubic, fifth = QUINTIC
    for _ in range(QUINTIC_ROUNDS):
        x = linear * x + (cubic * gram + fifth * gram @ gram) @ x
        gram = x @ x.T
    x = x * STEP_SIZE / (jnp.sqrt(jnp.mean(x**2)) + 1e-12)
    return x.T if tall else x


def _towards(old: Weights, new: Weights, share: Array | float) -> Weights:
    moved: Weights = jax.tree.map(lambda a, b: a + share * (b - a), old, new)
    return moved


def update(state: State, gradient: Weights, pace: Pace) -> State:
    steps = state.steps + 1
    count = steps.astype(pace.rate.dtype)
    momentum = _towards(state.momentum, gradient, 1 - MOMENTUM)
    squares = _towards(state.squares, jax.tree.map(jnp.square, gradient), 1 - SQUARES_MOMENTUM)
    unbiased = jnp.sqrt(1 - SQUARES_MOMENTUM**count) / (1 - MOMENTUM**count)
    adam = jax.tree.map(lambda m, v: unbiased * m / (jnp.sqrt(v) + 1e-8), momentum, squares)
    ahead = _towards(momentum, gradient, 1 - MOMENTUM)  # Nesterov's
    directions = [evened(matrix) for matrix, _ in ahead.layers[:-1]] + [adam.layers[-1][0]]

    rate = pace.rate * jnp.minimum(count / WARM_UP, 1)
    kept = jnp.maximum(1 - rate * pace.decay, 0)
    old = state.weights
    layers = [
        (kept * matrix - rate * direction, bias - rate * bias_direction)
        for (matrix, bias), direction, (_, bias_direction) in zip(
            old.layers, directions, adam.layers, strict=True
        )
    ]
    weights = Weights(
        scales=old.scales - SCALES_FASTER * rate * adam.scales,
        numbers=kept * old.numbers - rate * adam.numbers,
        number_scales=old.number_scales - SCALES_FASTER * rate * adam.number_scales,
        levels=kept * old.levels - rate * adam.levels,
        layers=layers,
    )
    average = _towards(state.average, weights, jnp.minimum(1 / (AVERAGED_SHARE * count), 1))
    return State(weights, momentum, squares, average, steps)


def train(
    state: State,
    wiring: Wiring,
    table: Table,
    batches: Int[Array, "steps batch"],
    count: Int[Array, ""],
    pace: Pace,
    activation: str,
    loss: Loss,
) -> tuple[State, Float[Array, " 2"]]:
    """Take `count` steps within one round of batches. Also gives their summed loss and score."""

    def objective(weights: Weights, batch: Table) -> tuple[Array, Array]:
        losses, scores = loss(outputs(weights, wiring, batch.x, activation), batch.y)
        return jnp.mean(batch.weight * losses), jnp.mean(batch.weight * scores)

    def step(_: Array, carry: tuple[State, Array]) -> tuple[State, Array]:
        state, totals = carry
        batch = table.take(batches[state.steps % len(batches)])
        means, gradient = jax.value_and_grad(objective, has_aux=True)(state.weights, batch)
        return update(state, gradient, pace), totals + jnp.stack(means)

    return lax.fori_loop(0, count, step, (state, jnp.zeros(2, pace.rate.dtype)))


_train = compiled("activation", "loss", options=OWN_SUMS)(train)


def at_rest(weights: Weights) -> State:
    zeros = jax.tree.map(np.zeros_like, weights)
    return State(weights, zeros, zeros, weights, np.zeros((), np.int32))


class Run:
    """One network's training, which goes on from wherever it was last stopped."""

    def __init__(
        self,
        start: Weights,
        wiring: Wiring,
        table: Table,
        rounds: Iterator[np.ndarray],
        pace: Pace,
        activation: str,
        loss: Loss,
    ) -> None:
        self.wiring = wiring
        self.steps = 0
        self._state = on_device(at_rest(start))
        self._rounds = rounds
        self._train = partial(
            _train,
            wiring=on_device(wiring),
            table=table,
            pace=pace,
            activation=activation,
            loss=loss,
        )

    def advance(self, stop: int) -> Report:
        since = self.steps
        totals = np.zeros(2)
        while self.steps < stop:
            if self.steps % ROUND == 0:
                self._batches = next(self._rounds)
            count = min(stop - self.steps, ROUND - self.steps % ROUND)
            self._state, sums = self._train(self._state, batches=self._batches, count=count)
            totals += np.asarray(sums)
            self.steps += count
        loss, score = (totals / (stop - since)).tolist()
        return Report(stop, on_host(self._state.average), loss, score)
