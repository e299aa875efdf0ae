"""Full-batch gradient descent at a fixed rate, as the textbook perceptron and network use it.

The axis `inputs` is the features, then a constant 1 for the bias.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.runtime import OWN_SUMS, Status, compiled, on_host
from separatrix.solvers.shapes import Float, Int

Inputs = Float[Array, "inputs rows"]
Truth = Float[Array, "classes rows"]  # one-hot
Shares = Float[Array, " rows"]  # summing to 1
LossAndLogits = tuple[Float[Array, ""], Float[Array, "classes rows"]]
Loss = Callable[[Any, Inputs, Truth, Shares], LossAndLogits]
RECORDS = 200
GRADIENT_TOL = 1e-4


class Records(NamedTuple):
    """Where the descent stood after each stretch of steps."""

    weights: Any  # the starting structure, with a leading axis over the stretches
    losses: Float[Array, " stretches"]
    accuracies: Float[Array, " stretches"]


class Descent(NamedTuple):
    steps: Int[np.ndarray, " stretches"]
    weights: Any  # the starting structure, with a leading axis over `steps`
    losses: Float[np.ndarray, " stretches"]
    accuracies: Float[np.ndarray, " stretches"]
    status: Status


def _apply(weights: Float[Array, "inputs outputs"], x: Inputs) -> Float[Array, "outputs rows"]:
    """Wᵀx. For a tiny W, a plain sum takes half the time of a call to the matrix routines."""
    if weights.size <= 40:
        return (weights[:, :, None] * x[:, None]).sum(axis=0)
    return weights.T @ x


def perceptron_loss(
    weights: Float[Array, "inputs classes"], x: Inputs, truth: Truth, share: Shares
) -> LossAndLogits:
    """One sigmoid per class; log loss summed over classes and averaged over rows."""
    logits = _apply(weights, x)
    return (jnp.logaddexp(0, logits) - truth * logits).sum(axis=0) @ share, logits


def network_loss(
    weights: tuple[Array, Array], x: Inputs, truth: Truth, share: Shares
) -> LossAndLogits:
    """Sigmoid hidden units, softmax and cross-entropy. Each matrix's last row is its bias."""
    first, second = weights
    hidden = jax.nn.sigmoid(_apply(first, x))
    logits = _apply(second[:-1], hidden) + second[-1][:, None]
    return -jnp.sum(truth * share[None] * jax.nn.log_softmax(logits, axis=0)), logits


def network_start(features: int, hidden: int, classes: int, seed: int) -> tuple[np.ndarray, ...]:
    """Each matrix from N(0, sd 0.01) × √(1 / its rows), the bias row included."""
    rng = np.random.default_rng(seed)
    shapes = (features + 1, hidden), (hidden + 1, classes)
    return tuple(rng.normal(0, 0.01, shape) * np.sqrt(1 / shape[0]) for shape in shapes)


def run_stretches(
    loss: Loss,
    start: Any,
    x: Inputs,
    truth: Truth,
    share: Shares,
    rate: Float[Array, ""],
    lengths: Int[Array, " stretches"],
) -> tuple[Records, Float[Array, ""]]:
    """Take stretches of so many steps each. Also gives the last gradient's largest entry."""
    gradient = jax.grad(lambda weights: loss(weights, x, truth, share)[0])

    def step(_: Array, weights: Any) -> Any:
        return jax.tree.map(lambda w, slope: w - rate * slope, weights, gradient(weights))

    def stretch(weights: Any, length: Array) -> tuple[Any, Records]:
        weights = lax.fori_loop(0, length, step, weights)
        value, logits = loss(weights, x, truth, share)
        right = logits.argmax(axis=0) == truth.argmax(axis=0)
        return weights, Records(weights, value, right @ share)

    end, records = lax.scan(stretch, start, lengths)
    steepest = [jnp.abs(slope).max() for slope in jax.tree.leaves(gradient(end))]
    return records, jnp.stack(steepest).max()


_run_stretches = compiled("loss", options=OWN_SUMS)(run_stretches)


def descend(
    loss: Loss,
    start: Any,
    x: Float[np.ndarray, "rows features"],
    truth: Float[np.ndarray, "rows classes"],
    weight: Float[np.ndarray, " rows"],
    rate: float,
    steps: int,
    dtype: type,
) -> Descent:
    """Take exactly `steps` steps on `x` with a bias column; `truth` is one-hot."""
    marks = np.unique(np.linspace(0, steps, RECORDS + 1).astype(int))
    inputs = np.vstack([x.T, np.ones(len(x))])
    arguments = jax.tree.map(
        lambda array: np.array(array, dtype, order="C"),
        (start, inputs, truth.T, weight / weight.sum(), rate),
    )
    records, steepest = on_host(_run_stretches(loss, *arguments, np.diff(marks, prepend=0)))
    status = Status.CONVERGED if steepest <= GRADIENT_TOL else Status.COMPLETED
    return Descent(marks, records.weights, records.losses, records.accuracies, status)
