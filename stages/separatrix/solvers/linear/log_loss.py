"""The weighted log loss of a linear model, and its derivatives, without the penalty.

Two classes have one output, and more have one each under a softmax. The axis `inputs` is the
features, then the bias.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from separatrix.solvers.products import row_products
from separatrix.solvers.shapes import Float, Int


class Softmax(NamedTuple):
    chance: Float[Array, "outputs rows"]
    top: Float[Array, " rows"]  # the largest logit
    excess: Float[Array, " rows"]  # log Σ exp(logit − top)


class Moments(NamedTuple):
    """The parts of a modelled Hessian. A row's weight is its share times Σ p(1 − p)."""

    class_covariance: Float[Array, "outputs outputs"]
    mass: Float[Array, ""]  # Σ weight
    first: Float[Array, " features"]  # Σ weight x
    second: Array  # Σ weight x xᵀ, or only its diagonal


def _logits(
    plane: Float[Array, "outputs inputs"], x: Float[Array, "rows features"]
) -> Float[Array, "outputs rows"]:
    plane = plane.astype(x.dtype)
    return row_products(plane[:, :-1], x) + plane[:, -1:]


def _softmax(logits: Float[Array, "outputs rows"]) -> Softmax:
    if len(logits) == 1:
        # The other class has a logit of zero.
        small = jnp.exp(-jnp.abs(logits))
        chance = jnp.where(logits > 0, 1, small) / (1 + small)
        return Softmax(chance, jnp.maximum(logits[0], 0), jnp.log1p(small[0]))
    top = logits.max(axis=0)
    raised = jnp.exp(logits - top[None])
    total = raised.sum(axis=0)
    return Softmax(raised / total[None], top, jnp.log(total))


def gradient_and_scores(
    plane: Float[Array, "outputs inputs"],
    x: Float[Array, "rows features"],
    y: Int[Array, " rows"],
    share: Float[Array, " rows"],
) -> tuple[Float[Array, "outputs inputs"], Float[Array, " 2"]]:
    """The scores are the loss and the accuracy."""
    binary = len(plane) == 1
    logits = _logits(plane, x)
    chance, top, excess = _softmax(logits)
    output_class = jnp.arange(len(plane), dtype=y.dtype) + binary
    truth = y[None] == output_class[:, None]
    shortfall = top - jnp.where(truth, logits, 0).sum(axis=0)
    error = (chance - truth) * share[None]
    gradient = jnp.column_stack([error @ x, error.sum(axis=1)])
    # A tie, as at the start, is right by the luck of a draw.
    tied = (logits == top[None]).sum(axis=0, dtype=x.dtype) + (binary & (top == 0))
    loss = shortfall + excess
    right = (shortfall == 0) / tied
    return gradient, jnp.stack([loss, right]) @ share


def moments(
    plane: Float[Array, "outputs inputs"],
    x: Float[Array, "rows features"],
    share: Float[Array, " rows"],
    full: bool,
) -> Moments:
    """`full` asks for the whole second moment, and not only its diagonal."""
    chance = _softmax(_logits(plane, x)).chance
    weight = share * (chance * (1 - chance)).sum(axis=0)
    class_covariance = jnp.diag(chance @ share) - (chance * share[None]) @ chance.T
    second = (x.T * weight[None]) @ x if full else weight @ (x * x)
    return Moments(class_covariance, weight.sum(), weight @ x, second)


def hessian(
    plane: Float[Array, "outputs inputs"],
    x: Float[Array, "rows features"],
    share: Float[Array, " rows"],
) -> Float[Array, "weights weights"]:
    """Over the flattened plane. Each block sums terms of one sign, so nothing cancels in float32."""
    chance = _softmax(_logits(plane, x)).chance
    inputs = jnp.vstack([x.T, jnp.ones_like(share)])
    outputs, width = plane.shape

    def scaled_inputs(scale: Array) -> Array:
        return (scale[:, None] * inputs[None]).reshape(plane.size, -1)

    within_outputs = scaled_inputs(chance * (1 - chance) * share[None]) @ inputs.T
    if outputs == 1:
        return within_outputs
    joint = scaled_inputs(chance * jnp.sqrt(share)[None])
    same_output = np.kron(np.eye(outputs, dtype=bool), np.ones((width, width), bool))
    return jnp.where(same_output, jnp.tile(within_outputs, outputs), -joint @ joint.T)
