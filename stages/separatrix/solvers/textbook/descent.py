"""Full-batch gradient descent at a fixed rate, as the textbook perceptron and network use it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.runtime import OWN_SUMS, Status, compiled, on_host

# (weights, inputs × rows, one-hot classes × rows, shares) -> (mean loss, logits)
Loss = Callable[[Any, Array, Array, Array], tuple[Array, Array]]
RECORDS = 200
GRADIENT_TOL = 1e-4


class Descent(NamedTuple):
    steps: np.ndarray
    weights: Any  # the starting structure, with a leading axis over `steps`
    losses: np.ndarray
    accuracies: np.ndarray
    status: Status


def _apply(weights: Array, x: Array) -> Array:
    """Wᵀx. For a tiny W, a plain sum takes half the time of a call to the matrix routines."""
    return (weights[:, :, None] * x[:, None]).sum(axis=0) if weights.size <= 40 else weights.T @ x


def perceptron_loss(weights: Array, x: Array, truth: Array, share: Array) -> tuple[Array, Array]:
    """One sigmoid per class; log loss summed over classes and averaged over rows."""
    logits = _apply(weights, x)
    return (jnp.logaddexp(0, logits) - truth * logits).sum(axis=0) @ share, logits


def network_loss(
    weights: tuple[Array, Array], x: Array, truth: Array, share: Array
) -> tuple[Array, Array]:
    """Sigmoid hidden units, softmax and cross-entropy. Each matrix's last row is its bias."""
    first, second = weights
    logits = _apply(second[:-1], jax.nn.sigmoid(_apply(first, x))) + second[-1][:, None]
    return -jnp.sum(truth * share * jax.nn.log_softmax(logits, axis=0)), logits


def network_start(features: int, hidden: int, classes: int, seed: int) -> tuple[np.ndarray, ...]:
    """Each matrix from N(0, sd 0.01) × √(1 / its rows), the bias row included."""
    rng = np.random.default_rng(seed)
    shapes = (features + 1, hidden), (hidden + 1, classes)
    return tuple(rng.normal(0, 0.01, shape) * np.sqrt(1 / shape[0]) for shape in shapes)


@compiled("loss", options=OWN_SUMS)
def _descend(
    loss: Loss, start: Any, x: Array, truth: Array, share: Array, rate: Array, counts: Array
) -> Any:
    slope = jax.grad(lambda weights: loss(weights, x, truth, share)[0])

    def step(_: Array, weights: Any) -> Any:
        return jax.tree.map(lambda w, g: w - rate * g, weights, slope(weights))

    def stretch(weights: Any, count: Array) -> tuple[Any, Any]:
        weights = lax.fori_loop(0, count, step, weights)
        value, logits = loss(weights, x, truth, share)
        return weights, (weights, value, (logits.argmax(axis=0) == truth.argmax(axis=0)) @ share)

    end, records = lax.scan(stretch, start, counts)
    return *records, jnp.stack([jnp.abs(g).max() for g in jax.tree.leaves(slope(end))]).max()


def descend(
    loss: Loss,
    start: Any,
    x: np.ndarray,
    truth: np.ndarray,
    weight: np.ndarray,
    rate: float,
    steps: int,
    dtype: type,
) -> Descent:
    """Take exactly `steps` steps on `x` with a bias column; `truth` is one-hot, rows by classes."""
    marks = np.unique(np.linspace(0, steps, RECORDS + 1).astype(int))
    inputs = np.vstack([x.T, np.ones(len(x))])
    arrays = jax.tree.map(
        lambda a: np.array(a, dtype, order="C"),
        (start, inputs, truth.T, weight / weight.sum(), rate),
    )
    *records, gradient = on_host(_descend(loss, *arrays, np.diff(marks, prepend=0)))
    weights, losses, accuracies = records
    status = Status.CONVERGED if gradient <= GRADIENT_TOL else Status.OUT_OF_STEPS
    return Descent(marks, weights, losses, accuracies, status)
