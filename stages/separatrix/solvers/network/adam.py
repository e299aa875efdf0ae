"""A multilayer perceptron trained by Adam on minibatches.

Minimise the weighted mean cross-entropy + ½ penalty ‖W‖²; biases are free.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array, lax

from separatrix.solvers.network.layers import Layers, forward
from separatrix.solvers.runtime import OWN_SUMS, Status, bucket, compiled, on_device, on_host, pad

ROUND = 100  # steps in one compiled call
ADAM = optax.scale_by_adam()
RATE_CUTS = 3
OPENING_PLATEAU = 3000  # steps for which a network no better than guessing is left alone


class Schedule(NamedTuple):
    rate: float
    batch: int
    max_steps: int
    tol: float  # 0 turns the stopping rule off


class History(NamedTuple):
    steps: list[int]
    layers: list[Layers]
    losses: list[float]
    accuracies: list[float]
    status: Status


def objective(
    layers: Layers, x: Array, y: Array, weight: Array, penalty: Array, activation: str
) -> tuple[Array, Array]:
    """The penalised loss of a batch, and its weighted accuracy."""
    # With classes first, the softmax's sums run along whole vectors of rows.
    logits = forward(layers, x, activation).T
    logits = logits - lax.stop_gradient(logits.max(axis=0))
    own = jnp.where(y == jnp.arange(len(logits), dtype=y.dtype)[:, None], logits, 0).sum(axis=0)
    loss = jnp.mean(weight * (jnp.log(jnp.exp(logits).sum(axis=0)) - own))
    size = sum(jnp.sum(weights**2) for weights, _ in layers)
    return loss + penalty * size / 2, jnp.mean(weight * (own == 0))


@compiled("activation", options=OWN_SUMS)
def _train(
    state: Any,
    table: tuple[Array, ...],
    batches: Array,
    count: Array,
    rates: Array,
    activation: str,
) -> tuple[Any, Array]:
    rate, penalty = rates

    def step(i: Array, carry: tuple[Any, Array]) -> tuple[Any, Array]:
        (layers, moments), totals = carry
        batch = (a.at[batches[i]].get(mode="promise_in_bounds") for a in table)
        scores, gradient = jax.value_and_grad(objective, has_aux=True)(
            layers, *batch, penalty, activation
        )
        update, moments = ADAM.update(gradient, moments)
        layers = jax.tree.map(lambda a, change: a - rate * change, layers, update)
        return (layers, moments), totals + jnp.stack(scores)

    state, totals = lax.fori_loop(0, count, step, (state, jnp.zeros(2, rate.dtype)))
    return state, totals / count


def minibatches(rows: np.ndarray, batch: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Rounds of batches that pass over `rows` in a new order each epoch."""
    waiting, size = rows[:0], ROUND * batch
    while True:
        if len(waiting) < size:
            epochs = np.tile(rows, (-(-size // len(rows)), 1))
            waiting = np.concatenate([waiting, rng.permuted(epochs, axis=1).ravel()])
        yield waiting[:size].reshape(ROUND, batch).astype(np.uint32)
        waiting = waiting[size:]


def solve(
    x: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    layers: Layers,
    activation: str,
    penalty: float,
    schedule: Schedule,
    rng: np.random.Generator,
) -> History:
    """Cut the rate when the loss stops falling by a share `tol`; converge after the last cut."""
    dtype, rows, size = layers[0][0].dtype, np.flatnonzero(weight), bucket(len(x))
    weight = weight / weight[rows].mean()
    table = on_device((pad(x, size, dtype), pad(y, size, np.int32), pad(weight, size, dtype)))
    shares = np.bincount(y, weight) / weight.sum()
    guessing = -float(shares @ np.log(np.maximum(shares, 1e-300)))
    zeros = jax.tree.map(np.zeros_like, layers)
    state = on_device((layers, optax.ScaleByAdamState(np.zeros((), np.int32), zeros, zeros)))
    batches = minibatches(rows, schedule.batch, rng)
    # The loss is judged over about an epoch, so that the luck of the batches averages out.
    window = int(np.clip(round(len(rows) / schedule.batch / ROUND), 1, 5))

    steps, kept, losses, accuracies = [0], [layers], [], []
    rate, best, waited, cuts, status = schedule.rate, np.inf, 0, 0, Status.OUT_OF_STEPS
    while steps[-1] < schedule.max_steps:
        count = min(ROUND, schedule.max_steps - steps[-1])
        rates = np.array([rate, penalty], dtype)
        state, scores = _train(state, table, next(batches), count, rates, activation)
        loss, accuracy = np.asarray(scores).tolist()
        steps.append(steps[-1] + count)
        kept.append(state[0])
        losses.append(loss)
        accuracies.append(accuracy)
        if not np.isfinite(loss):
            status = Status.STALLED
            break
        if not schedule.tol or len(losses) % window:
            continue
        recent = float(np.mean(losses[-window:]))
        if recent < best - schedule.tol * (recent + 0.1 * guessing):
            best, waited = recent, 0
        elif recent < 0.9 * guessing or steps[-1] > OPENING_PLATEAU:
            waited += 1
        if waited >= (2 if cuts else 3):
            if cuts == RATE_CUTS - 1:
                status = Status.CONVERGED
                break
            rate, waited, cuts = rate / 5, 0, cuts + 1
    return History(steps, on_host(kept), losses, accuracies, status)
