"""A quick guess at the linear SVM: Newton's method on a hinge whose corner is rounded off.

Only rows within the rounded part have curvature, so a step's matrix is made from few of them. The
guess only says which rows are near the margin; no result rests on its accuracy.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from separatrix.solvers.shapes import Float

CORNERS = 2.0, 0.5, 0.12  # half-widths of the rounded part, in margins, taken in turn
STEPS = 6  # at most, for each of those
ROWS_FOR_AN_INPUT = 30  # in a step's matrix
RIDGE = 0.1  # rows' worth of curvature, for a direction that a sample of them misses

PerRow = Float[np.ndarray, " rows"]


def _pull(shortfall: PerRow, corner: float) -> PerRow:
    """The slope of the rounded hinge."""
    return np.asarray((shortfall * (0.5 / corner) + 0.5).clip(0, 1))


def _step_length(slope_at: Callable[[float], float], first_slope: float) -> float:
    """Roughly where a rising slope, negative at 0, crosses zero."""
    low, low_slope, high, high_slope = 0.0, first_slope, 1.0, slope_at(1.0)
    while high_slope < 0 and high < 8:
        low, low_slope, high = high, high_slope, 2 * high
        high_slope = slope_at(high)
    length = high
    for _ in range(3 if high_slope > 0 else 0):
        length = low + (high - low) * min(max(low_slope / (low_slope - high_slope), 0.1), 0.9)
        slope = slope_at(length)
        if abs(slope) < -0.2 * first_slope:
            break
        if slope < 0:
            low, low_slope = length, slope
        else:
            high, high_slope = length, slope
    return length


def shortfalls(
    x: Float[np.ndarray, "rows features"], y: PerRow, cost: PerRow, needed: PerRow
) -> PerRow:
    """How far each row falls short of the margin that it needs, at about the optimum."""
    rows, inputs = len(x), x.shape[1] + 1
    table = np.ones((rows, inputs), np.float32)
    np.subtract(x, x[:: rows // 500 + 1].mean(axis=0), out=table[:, :-1], casting="unsafe")
    y, cost, shortfall = (each.astype(np.float32) for each in (y, cost, needed))
    signed_cost, usual_cost = y * cost, float(cost.mean())
    penalised = np.append(np.ones(inputs - 1), 0)
    plane = np.zeros(inputs)

    def curvature(corner: float) -> np.ndarray:
        bent = np.flatnonzero(np.abs(shortfall) < corner)
        every = len(bent) // (ROWS_FOR_AN_INPUT * inputs) + 1
        scaled = table[bent[::every]] * np.sqrt(cost[bent[::every], None])
        sampled = scaled.T @ scaled + RIDGE * usual_cost * (every > 1) * np.eye(inputs)
        return np.asarray(sampled * every / (2 * corner) + np.eye(inputs))

    def slope_at(direction: np.ndarray, gain: PerRow, corner: float, length: float) -> float:
        of_penalty = penalised * (plane + length * direction) @ direction
        return float(of_penalty - (cost * gain) @ _pull(shortfall - length * gain, corner))

    for corner in CORNERS:
        for _ in range(STEPS):
            gradient = penalised * plane - (signed_cost * _pull(shortfall, corner)) @ table
            direction = -np.linalg.solve(curvature(corner), gradient)
            gain = y * (table @ direction.astype(np.float32))
            first_slope = float(gradient @ direction)
            if not first_slope < 0:
                break
            length = _step_length(partial(slope_at, direction, gain, corner), first_slope)
            plane += length * direction
            shortfall -= length * gain
            if length * np.sqrt(gain @ gain / rows) < 0.3 * corner:
                break
    return shortfall
