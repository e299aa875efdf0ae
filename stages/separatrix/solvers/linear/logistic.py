"""L2-regularised logistic regression by L-BFGS, started from a Hessian that is refreshed as it goes.

Minimise Σ shareᵢ lossᵢ + ½ penalty ‖W‖², where the shares sum to 1 and the bias is free. With few
weights the Hessian is exact, and with many it is modelled. The axis `inputs` is the features, then
the bias.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from separatrix.solvers.linear import log_loss
from separatrix.solvers.linear.quasi_newton import Secant, downhill, exact_inverse, modelled_inverse
from separatrix.solvers.runtime import OWN_SUMS, Status, bucket, compiled, on_device, on_host, pad
from separatrix.solvers.shapes import Float, Int

MEMORY = 12
BACKTRACKS = 40
FIRST_STRETCH, MOST_STRETCH = 1.5, 2.0  # of a Newton step
EXACT_HESSIAN_UP_TO = 128  # weights
FULL_COVARIANCE_UP_TO = 400  # features; past it the eigenvectors cost more than they save

_gradient_and_scores = compiled(options=OWN_SUMS)(log_loss.gradient_and_scores)
_moments = compiled("full", options=OWN_SUMS)(log_loss.moments)
_hessian = compiled(options=OWN_SUMS)(log_loss.hessian)


class Point(NamedTuple):
    plane: Float[np.ndarray, "outputs inputs"]
    loss: float  # with the penalty
    accuracy: float
    gradient: Float[np.ndarray, "outputs inputs"]


class Path(NamedTuple):
    planes: list[Float[np.ndarray, "outputs inputs"]]  # the start, and then after each step
    losses: list[float]
    accuracies: list[float]
    gradient: float
    status: Status


def _centre_and_units(
    x: Float[np.ndarray, "rows features"], penalty: float
) -> tuple[Float[np.ndarray, " features"], Float[np.ndarray, " inputs"]]:
    """Each column's mean and spread, from a sample. The bias and constant columns have unit 1."""
    sample = x[:: len(x) // 1000 + 1]
    spread = np.sqrt(sample.var(axis=0, dtype=float) + penalty)
    spread[np.ptp(sample, axis=0) == 0] = 1
    return sample.mean(axis=0, dtype=float), np.append(spread, 1)


def _with_origin_at(
    plane: Float[np.ndarray, "outputs inputs"], origin: Float[np.ndarray, " features"]
) -> Float[np.ndarray, "outputs inputs"]:
    """The same plane, for rows that are measured from `origin`."""
    weights, bias = plane[:, :-1], plane[:, -1]
    return np.column_stack([weights, bias + weights @ origin])


def _line_search(
    measure: Callable[[np.ndarray], Point],
    start: Point,
    direction: Float[np.ndarray, "outputs inputs"],
) -> tuple[Point, Secant | None] | None:
    """A lower point, with its secant if that shows curvature. None if no length gives a fall."""
    slope = np.vdot(start.gradient, direction)
    length = 1.0
    for _ in range(BACKTRACKS):
        step = length * direction
        end = measure(start.plane + step)
        end_slope = np.vdot(end.gradient, direction)
        fell = end.loss <= start.loss + 1e-4 * length * slope
        # The objective is convex, so a slope still downhill proves a fall too small to measure.
        if fell or slope < end_slope <= 0:
            return end, Secant(step, end.gradient - start.gradient) if end_slope > slope else None
        level_at = np.nan_to_num(slope / min(slope - end_slope, slope))
        length *= np.clip(level_at, 0.1, 0.5)
    return None


def _next_stretch(stretch: float, direction: np.ndarray, start: Point, end: Point) -> float:
    """Far from the optimum the loss flattens as it falls, so Newton's step is too short."""
    if end.loss > 0.97 * start.loss:
        return 1.0
    slope_left = np.vdot(end.gradient, direction) / np.vdot(start.gradient, direction)
    return float(np.clip(stretch / max(1 - slope_left, 0.1), 1, MOST_STRETCH))


def solve(
    x: Float[np.ndarray, "rows features"],
    y: Int[np.ndarray, " rows"],
    share: Float[np.ndarray, " rows"],
    penalty: float,
    start: Float[np.ndarray, "outputs inputs"],
    tol: float,
    max_steps: int,
    dtype: type,
) -> Path:
    """Stop when no entry of the gradient exceeds `tol`, each column taken in units of its spread."""
    rows, features = x.shape
    centre, units = _centre_and_units(x, penalty)
    size = bucket(rows)
    centred = pad(x[:0], size, dtype)
    np.subtract(x, centre, out=centred[:rows], casting="unsafe")
    table, labels, shares = on_device((centred, pad(y, size, np.int32), pad(share, size, dtype)))
    penalties = np.append(np.full(features, penalty), 0)

    def measure(plane: np.ndarray) -> Point:
        gradient, (loss, accuracy) = on_host(_gradient_and_scores(plane, table, labels, shares))
        if len(plane) > 1:
            gradient = gradient - gradient.mean(axis=0, dtype=float)  # zero but for rounding
        penalised = float(loss) + float(np.sum(penalties * plane**2)) / 2
        return Point(plane, penalised, float(accuracy), gradient + penalties * plane)

    def steepest(point: Point) -> float:
        return float(np.abs(point.gradient / units).max())

    point = measure(_with_origin_at(start, centre))
    planes, losses, accuracies = [start], [point.loss], [point.accuracy]
    memory: list[Secant] = []
    status = Status.OUT_OF_STEPS
    refresh_at = 0
    stretch = 1.0 if start.any() else FIRST_STRETCH
    for steps in range(max_steps):
        if steepest(point) <= tol:
            break
        if steps >= refresh_at and start.size <= EXACT_HESSIAN_UP_TO:
            inverse = exact_inverse(np.asarray(_hessian(point.plane, table, shares)), penalties)
            memory = []
            refresh_at = steps + 1 + start.size // 24
        elif steps >= refresh_at:
            full = features <= min(FULL_COVARIANCE_UP_TO, rows)
            inverse = modelled_inverse(_moments(point.plane, table, shares, full), penalty)
            refresh_at = 2 * steps + 3
        direction = downhill(point.gradient, memory, inverse) * (1 if memory else stretch)
        found = _line_search(measure, point, direction)
        if found is None:
            status = Status.STALLED
            break
        stretch = 1.0 if memory else _next_stretch(stretch, direction, point, found[0])
        point, secant = found
        if secant is not None:
            memory = [*memory, secant][-MEMORY:]
        planes.append(_with_origin_at(point.plane, -centre))
        losses.append(point.loss)
        accuracies.append(point.accuracy)
    if steepest(point) <= tol:
        status = Status.CONVERGED
    return Path(planes, losses, accuracies, steepest(point), status)
