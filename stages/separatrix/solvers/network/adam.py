"""A multilayer perceptron trained by Adam on minibatches.

Minimise the weighted mean loss + ½ penalty ‖W‖²; biases are free.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array, lax

from separatrix.solvers.network.batches import ROUND, Table, device_table, minibatches
from separatrix.solvers.network.by_columns import forward_by_columns
from separatrix.solvers.network.layers import Layers
from separatrix.solvers.network.losses import loss_for
from separatrix.solvers.runtime import OWN_SUMS, Status, compiled, on_device, on_host
from separatrix.solvers.shapes import Float, Int

ADAM = optax.scale_by_adam()
PLATEAUS = 3  # each cuts the rate, but for the last, which ends the training
MOST_SNAPSHOTS = 24
OPENING_STOPS = (2, 4, 7, 10, 14, 20, 28, 40)
OPENING_PLATEAU = 3000  # steps for which a network no better than guessing is left alone


class Schedule(NamedTuple):
    rate: float
    batch: int
    max_steps: int
    tol: float  # 0 turns the stopping rule off


class State(NamedTuple):
    layers: Layers
    moments: Any  # Adam's own state


class Patience(NamedTuple):
    """What the stopping rule remembers."""

    best: float = np.inf
    waited: int = 0  # judgements since the loss last fell
    plateaus: int = 0


class History(NamedTuple):
    steps: list[int]
    layers: dict[int, Layers]  # by step: the last, and enough others to replay the training
    losses: list[float]
    accuracies: list[float]
    status: Status


def objective(
    layers: Layers, batch: Table, penalty: Float[Array, ""], activation: str
) -> tuple[Float[Array, ""], Float[Array, ""]]:
    """The penalised loss of a batch, and its weighted accuracy."""
    losses, right = loss_for(batch.y)(forward_by_columns(layers, batch.x.T, activation), batch.y)
    squared_norm = sum(jnp.sum(weights**2) for weights, _ in layers)
    loss = jnp.mean(batch.weight * losses) + penalty * squared_norm / 2
    return loss, jnp.mean(batch.weight * right)


def at_rest(layers: Layers) -> State:
    """Built in NumPy, since `ADAM.init` would compile a program for each array's shape."""
    zeros = jax.tree.map(np.zeros_like, layers)
    return State(layers, optax.ScaleByAdamState(np.zeros((), np.int32), zeros, zeros))


def train(
    state: State,
    table: Table,
    batches: Int[Array, "steps batch"],
    count: Int[Array, ""],
    rate_and_penalty: Float[Array, " 2"],
    activation: str,
) -> tuple[State, Float[Array, " 2"]]:
    """Step through the first `count` batches of row numbers. Also gives their mean loss and accuracy."""
    rate, penalty = rate_and_penalty
    scores_and_gradient = jax.value_and_grad(objective, has_aux=True)

    def step(i: Array, carry: tuple[State, Array]) -> tuple[State, Array]:
        state, totals = carry
        batch = table.take(batches[i])
        scores, gradient = scores_and_gradient(state.layers, batch, penalty, activation)
        update, moments = ADAM.update(gradient, state.moments)
        layers = jax.tree.map(lambda value, change: value - rate * change, state.layers, update)
        return State(layers, moments), totals + jnp.stack(scores)

    state, totals = lax.fori_loop(0, count, step, (state, jnp.zeros(2, rate.dtype)))
    return state, totals / count


_train = compiled("activation", options=OWN_SUMS)(train)


def _guessing_loss(y: Int[np.ndarray, " rows"], weight: Float[np.ndarray, " rows"]) -> float:
    """The loss of a network that knows only how common each class is, or the mean."""
    if y.dtype.kind == "f":
        return float(np.cov(y, aweights=weight, ddof=0)) / 2
    shares = np.bincount(y, weight) / weight.sum()
    return -float(shares @ np.log(np.maximum(shares, 1e-300)))


def _judge(patience: Patience, loss: float, guessing: float, steps: int, tol: float) -> Patience:
    """Count a plateau when the loss has failed a few times over to fall by a share `tol`."""
    if loss < patience.best - tol * (loss + 0.1 * guessing):
        return patience._replace(best=loss, waited=0)
    if loss >= 0.9 * guessing and steps <= OPENING_PLATEAU:
        return patience
    waited = patience.waited + 1
    if waited < (2 if patience.plateaus else 3):
        return patience._replace(waited=waited)
    return patience._replace(waited=0, plateaus=patience.plateaus + 1)


def _opening(
    state: State,
    table: Table,
    rows: np.ndarray,
    count: int,
    rate_and_penalty: np.ndarray,
    activation: str,
) -> dict[int, Layers]:
    """The first round's start once more, with stops: a small network learns most of its shape there."""
    layers = {}
    for before, step in pairwise([0, *(step for step in OPENING_STOPS if step < count)]):
        rest = np.roll(rows, -before, axis=0)
        state = _train(state, table, rest, step - before, rate_and_penalty, activation)[0]
        layers[step] = state.layers
    return layers


def solve(
    x: Float[np.ndarray, "rows features"],
    y: Int[np.ndarray, " rows"],
    weight: Float[np.ndarray, " rows"],
    layers: Layers,
    activation: str,
    penalty: float,
    schedule: Schedule,
    rng: np.random.Generator,
) -> History:
    """Cut the rate fivefold at each plateau of the loss, and converge at the last."""
    dtype = layers[0][0].dtype
    used = np.flatnonzero(weight)
    step_work = schedule.batch * sum(weights.size for weights, _ in layers)
    table = device_table(x, y, weight, dtype, step_work)
    state = on_device(at_rest(layers))
    batches = minibatches(used, schedule.batch, rng)
    guessing = _guessing_loss(y, weight)
    # The loss is judged over about an epoch, so that the luck of the batches averages out.
    window = int(np.clip(round(len(used) / schedule.batch / ROUND), 1, 5))

    steps, losses, accuracies = [0], [], []
    snapshots, every = {0: layers}, ROUND
    opening: dict[int, Layers] = {}
    rate = schedule.rate
    patience = Patience()
    status = Status.OUT_OF_STEPS
    rows = next(batches)
    while steps[-1] < schedule.max_steps:
        count = min(ROUND, schedule.max_steps - steps[-1])
        rate_and_penalty = np.array([rate, penalty], dtype)
        if not steps[-1]:
            opening = _opening(state, table, rows, count, rate_and_penalty, activation)
        state, scores = _train(state, table, rows, count, rate_and_penalty, activation)
        rows = next(batches)  # while the round runs
        loss, accuracy = np.asarray(scores).tolist()
        steps.append(steps[-1] + count)
        if len(snapshots) > MOST_SNAPSHOTS:
            every *= 2
            snapshots = {step: kept for step, kept in snapshots.items() if step % every == 0}
        if steps[-1] % every == 0:
            snapshots[steps[-1]] = state.layers
        losses.append(loss)
        accuracies.append(accuracy)
        if not np.isfinite(loss):
            status = Status.STALLED
            break
        if not schedule.tol or len(losses) % window:
            continue
        plateaus_before = patience.plateaus
        recent = float(np.mean(losses[-window:]))
        patience = _judge(patience, recent, guessing, steps[-1], schedule.tol)
        if patience.plateaus == PLATEAUS:
            status = Status.CONVERGED
            break
        if patience.plateaus > plateaus_before:
            rate /= 5
    kept = snapshots | opening | {steps[-1]: state.layers}
    return History(steps, on_host(kept), losses, accuracies, status)
