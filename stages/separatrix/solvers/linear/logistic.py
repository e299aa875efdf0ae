"""L2-regularised logistic regression by L-BFGS, started from a Hessian that is refreshed as it goes.

Minimise Σ shareᵢ lossᵢ + ½ penalty ‖W‖², where the shares sum to 1 and the bias is free. Two classes
have one output, and more have one each under a softmax. With few weights the Hessian
is exact; with many it is modelled as (class covariance) ⊗ (weighted feature covariance).
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from separatrix.solvers.runtime import OWN_SUMS, Status, bucket, compiled, on_device, on_host, pad

MEMORY = 12
EXACT_HESSIAN_UP_TO = 128  # weights
FULL_COVARIANCE_UP_TO = 400  # features; past it the eigenvectors cost more than they save


class Path(NamedTuple):
    planes: list[np.ndarray]  # outputs × (features + 1) after each step, the bias last
    losses: list[float]
    accuracies: list[float]
    gradient: float
    status: Status


def _logits(plane: Array, x: Array) -> Array:
    plane = plane.astype(x.dtype)
    return plane[:, :-1] @ x.T + plane[:, -1:]


def _probabilities(logits: Array) -> tuple[Array, Array, Array]:
    """Each output's probability, the top logit, and the log of the softmax's sum over that top."""
    if len(logits) == 1:
        small = jnp.exp(-jnp.abs(logits))
        chance = jnp.where(logits > 0, 1, small) / (1 + small)
        return chance, jnp.maximum(logits[0], 0), jnp.log1p(small[0])
    top = logits.max(axis=0)
    raised = jnp.exp(logits - top)
    total = raised.sum(axis=0)
    return raised / total, top, jnp.log(total)


@compiled(options=OWN_SUMS)
def _measure(plane: Array, x: Array, y: Array, share: Array) -> tuple[Array, Array]:
    logits = _logits(plane, x)
    chance, top, excess = _probabilities(logits)
    truth = y == jnp.arange(len(plane), dtype=y.dtype)[:, None] + (len(plane) == 1)
    shortfall = top - jnp.where(truth, logits, 0).sum(axis=0)
    error = (chance - truth) * share
    gradient = jnp.column_stack([error @ x, error.sum(axis=1)])
    # A tie, as at the start, is right by the luck of a draw.
    tied = (logits == top).sum(axis=0, dtype=x.dtype) + ((len(plane) == 1) & (top == 0))
    return gradient, jnp.stack([shortfall + excess, (shortfall == 0) / tied]) @ share


@compiled("full", options=OWN_SUMS)
def _curvature(plane: Array, x: Array, share: Array, full: bool) -> tuple[Array, ...]:
    chance = _probabilities(_logits(plane, x))[0]
    weight = share * (chance * (1 - chance)).sum(axis=0)
    classes = jnp.diag(chance @ share) - (chance * share) @ chance.T
    spread = (x.T * weight) @ x if full else weight @ (x * x)
    return classes, weight.sum(), weight @ x, spread


@compiled(options=OWN_SUMS)
def _hessian(plane: Array, x: Array, share: Array) -> Array:
    chance = _probabilities(_logits(plane, x))[0]
    inputs = jnp.vstack([x.T, jnp.ones_like(share)])
    outputs, width = plane.shape
    # Blocks are built from weights of one sign, so that nothing cancels in float32.
    own = ((chance * (1 - chance) * share)[:, None] * inputs).reshape(plane.size, -1) @ inputs.T
    if outputs == 1:
        return own
    joint = ((chance * jnp.sqrt(share))[:, None] * inputs).reshape(plane.size, -1)
    same = np.kron(np.eye(outputs, dtype=bool), np.ones((width, width), bool))
    return jnp.where(same, jnp.tile(own, outputs), -joint @ joint.T)


def _exact_inverse(hessian: np.ndarray, shrink: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    ridge = np.resize(shrink, len(hessian)) + 1e-5 * np.diag(hessian) + 1e-12
    inverse = np.linalg.inv(hessian + np.diag(ridge))
    return lambda gradient: (inverse @ gradient.ravel()).reshape(gradient.shape)


def _modelled_inverse(
    moments: tuple[np.ndarray, ...], penalty: float
) -> Callable[[np.ndarray], np.ndarray]:
    classes, total, first, second = moments
    mass = max(float(total), 1e-12)
    mean = first.astype(float) / mass
    strength, mix = np.linalg.eigh(classes.astype(float) / mass)
    # Adding one constant to every logit changes nothing, so that direction has no curvature.
    strength = np.maximum(strength, 1e-4)[:, None] if len(classes) > 1 else np.ones((1, 1))
    if second.ndim == 2:
        covariance = second - mass * np.outer(mean, mean) + 1e-6 * np.diag(np.diag(second))
        spread, axes = np.linalg.eigh(covariance)
    else:
        spread, axes = second - mass * mean**2, None
    scale = strength * np.maximum(spread, 0) + penalty

    def apply(gradient: np.ndarray) -> np.ndarray:
        gradient = mix.T @ gradient
        # Measured from the weighted mean, the weights and the bias do not interact.
        weights = gradient[:, :-1] - gradient[:, -1:] * mean
        weights = weights / scale if axes is None else (weights @ axes / scale) @ axes.T
        bias = gradient[:, -1] / (mass * strength[:, 0]) - weights @ mean
        return mix @ np.column_stack([weights, bias])

    return apply


def _direction(
    gradient: np.ndarray,
    memory: list[tuple[np.ndarray, np.ndarray]],
    inverse: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The two-loop recursion, over pairs of (step, change of gradient)."""
    amounts = []
    for step, change in reversed(memory):
        amounts.append(np.vdot(step, gradient) / np.vdot(step, change))
        gradient = gradient - amounts[-1] * change
    direction = inverse(gradient)
    if memory:
        step, change = memory[-1]
        direction *= np.vdot(step, change) / np.vdot(change, inverse(change))
    for (step, change), amount in zip(memory, reversed(amounts), strict=True):
        direction += (amount - np.vdot(change, direction) / np.vdot(step, change)) * step
    return -direction


def solve(
    x: np.ndarray,
    y: np.ndarray,
    share: np.ndarray,
    penalty: float,
    start: np.ndarray,
    tol: float,
    max_steps: int,
    dtype: type,
) -> Path:
    """Stop when no entry of the gradient exceeds `tol`, each column taken in units of its spread."""
    rows, width = x.shape
    sample = x[:: rows // 1000 + 1]
    centre = sample.mean(axis=0, dtype=float)
    unit = np.append(np.sqrt(sample.var(axis=0, dtype=float) + penalty), 1)
    unit[:-1][np.ptp(sample, axis=0) == 0] = 1
    size = bucket(rows)
    centred = pad(x[:0], size, dtype)
    np.subtract(x, centre, out=centred[:rows], casting="unsafe")
    table, labels, shares = on_device((centred, pad(y, size, np.int32), pad(share, size, dtype)))
    shrink = np.append(np.full(width, penalty), 0)

    def shifted(plane: np.ndarray, sign: int) -> np.ndarray:
        return np.column_stack([plane[:, :-1], plane[:, -1] + sign * plane[:, :-1] @ centre])

    def measure(plane: np.ndarray) -> tuple[float, float, np.ndarray]:
        gradient, (loss, accuracy) = on_host(_measure(plane, table, labels, shares))
        if len(plane) > 1:
            gradient = gradient - gradient.mean(axis=0, dtype=float)  # zero but for rounding
        value = float(loss) + float(np.sum(shrink * plane**2)) / 2
        return value, float(accuracy), gradient + shrink * plane

    plane = shifted(start, 1)
    loss, accuracy, gradient = measure(plane)
    planes, losses, accuracies = [start], [loss], [accuracy]
    memory: list[tuple[np.ndarray, np.ndarray]] = []
    full = width <= min(FULL_COVARIANCE_UP_TO, rows)
    exact = plane.size <= EXACT_HESSIAN_UP_TO
    status, refresh = Status.OUT_OF_STEPS, 0
    for count in range(max_steps):
        if np.abs(gradient / unit).max() <= tol:
            break
        if count >= refresh:
            if exact:
                inverse = _exact_inverse(np.asarray(_hessian(plane, table, shares)), shrink)
                memory, refresh = [], count + 1 + plane.size // 24
            else:
                inverse = _modelled_inverse(
                    on_host(_curvature(plane, table, shares, full)), penalty
                )
                refresh = 2 * count + 3
        direction = _direction(gradient, memory, inverse)
        slope, length = np.vdot(gradient, direction), 1.0
        for _ in range(40):
            new_loss, accuracy, new_gradient = measure(plane + length * direction)
            new_slope = np.vdot(new_gradient, direction)
            # The objective is convex, so a slope still downhill proves a fall too small to measure.
            if new_loss <= loss + 1e-4 * length * slope or slope < new_slope <= 0:
                break
            length *= np.clip(np.nan_to_num(slope / min(slope - new_slope, slope)), 0.1, 0.5)
        else:
            status = Status.STALLED
            break
        if new_slope > slope:
            memory = [*memory[1 - MEMORY :], (length * direction, new_gradient - gradient)]
        plane, loss, gradient = plane + length * direction, new_loss, new_gradient
        planes.append(shifted(plane, -1))
        losses.append(loss)
        accuracies.append(accuracy)
    largest = float(np.abs(gradient / unit).max())
    return Path(planes, losses, accuracies, largest, Status.CONVERGED if largest <= tol else status)
