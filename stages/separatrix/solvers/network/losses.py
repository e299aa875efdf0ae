"""What a network is trained to lower. A trainer takes any function of the `Loss` shape."""

from collections.abc import Callable

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.shapes import Float, Int

# From outputs and targets to each row's loss, and a score of it for the training curve.
Loss = Callable[[Array, Array], tuple[Array, Array]]


def cross_entropy(
    outputs: Float[Array, "rows classes"], y: Int[Array, " rows"]
) -> tuple[Float[Array, " rows"], Float[Array, " rows"]]:
    """−log softmax(outputs)[y], and 1 where that class has the highest output."""
    # With classes first, the softmax's sums run along whole vectors of rows.
    logits = outputs.T
    logits = logits - lax.stop_gradient(logits.max(axis=0))[None]
    truth = y[None] == jnp.arange(len(logits), dtype=y.dtype)[:, None]
    true_logit = jnp.where(truth, logits, 0).sum(axis=0)
    loss = jnp.log(jnp.exp(logits).sum(axis=0)) - true_logit
    return loss, (true_logit == 0).astype(loss.dtype)


def squared_error(
    outputs: Float[Array, "rows 2"], y: Float[Array, " rows"]
) -> tuple[Float[Array, " rows"], Float[Array, " rows"]]:
    """½ (value − y)², where the value is the second output less the first; and a share of R²."""
    squares = (outputs[:, 1] - outputs[:, 0] - y) ** 2
    return squares / 2, 1 - squares


def loss_for(y: Array | np.ndarray) -> Loss:
    """Integers are classes, and floats a standardised number."""
    return squared_error if y.dtype.kind == "f" else cross_entropy
