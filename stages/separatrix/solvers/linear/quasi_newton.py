"""L-BFGS directions, and the inverse Hessians that they start from. All small, and so in NumPy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from separatrix.solvers.linear.log_loss import Moments
from separatrix.solvers.shapes import Float

Inverse = Callable[[np.ndarray], np.ndarray]  # multiplies a gradient by an inverse Hessian


class Secant(NamedTuple):
    step: Float[np.ndarray, "outputs inputs"]
    change: Float[np.ndarray, "outputs inputs"]  # of the gradient, over that step


def exact_inverse(
    hessian: Float[np.ndarray, "weights weights"], penalties: Float[np.ndarray, " inputs"]
) -> Inverse:
    ridge = np.resize(penalties, len(hessian)) + 1e-5 * np.diag(hessian) + 1e-12
    inverse = np.linalg.inv(hessian + np.diag(ridge))
    return lambda gradient: (inverse @ gradient.ravel()).reshape(gradient.shape)


def modelled_inverse(moments: Moments, penalty: float) -> Inverse:
    """Of (class covariance) ⊗ (weighted feature covariance) + penalty, by each one's eigenvectors."""
    mass = max(float(moments.mass), 1e-12)
    mean = np.asarray(moments.first, float) / mass
    class_covariance = np.asarray(moments.class_covariance, float) / mass
    class_spread, class_axes = np.linalg.eigh(class_covariance)
    # Adding one constant to every logit changes nothing, so that direction has no curvature.
    class_spread = np.maximum(class_spread, 1e-4) if len(class_spread) > 1 else np.ones(1)
    second = np.asarray(moments.second)
    if second.ndim == 2:
        covariance = second - mass * np.outer(mean, mean) + 1e-6 * np.diag(np.diag(second))
        spread, axes = np.linalg.eigh(covariance)
    else:
        spread, axes = second - mass * mean**2, None
    curvature = class_spread[:, None] * np.maximum(spread, 0) + penalty

    def apply(gradient: np.ndarray) -> np.ndarray:
        gradient = class_axes.T @ gradient
        # Measured from the weighted mean, the weights and the bias do not interact.
        weights = gradient[:, :-1] - gradient[:, -1:] * mean
        weights = weights / curvature if axes is None else (weights @ axes / curvature) @ axes.T
        bias = gradient[:, -1] / (mass * class_spread) - weights @ mean
        return class_axes @ np.column_stack([weights, bias])

    return apply


def downhill(
    gradient: Float[np.ndarray, "outputs inputs"], memory: Sequence[Secant], inverse: Inverse
) -> Float[np.ndarray, "outputs inputs"]:
    """The two-loop recursion. `memory` has the oldest step first."""
    amounts = []
    for step, change in reversed(memory):
        amount = np.vdot(step, gradient) / np.vdot(step, change)
        gradient = gradient - amount * change
        amounts.append(amount)
    direction = inverse(gradient)
    if memory:
        step, change = memory[-1]
        direction *= np.vdot(step, change) / np.vdot(change, inverse(change))
    for (step, change), amount in zip(memory, reversed(amounts), strict=True):
        direction += (amount - np.vdot(change, direction) / np.vdot(step, change)) * step
    return -direction
