"""The linear SVM on a long table, solved on the rows near its margin.

The other rows are merged into their means: one for each class on each side of the margin, as
Portnoy and Koenker (1997) do for quantile regression. A mean's hinge is at most the mean of the
hinges, and equal to it while the rows keep to one side. So the small problem's dual bounds the
whole one's optimum, and the gap that is reported is measured on every row.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from separatrix.solvers.linear import interior, rough_plane
from separatrix.solvers.runtime import Status, bucket, ending
from separatrix.solvers.shapes import Float

SCREENED_FROM = 3000  # rows
MEANS = 4
FILLED = 0.85  # of a program's room at first, which leaves some for rows that change sides
GROWTH = 4
ON_THE_MARGIN = 0.01
BLOCK_ROWS = 16_384

PerRow = Float[np.ndarray, " rows"]


class Problem(NamedTuple):
    """As interior.py states it."""

    x: Float[np.ndarray, "rows features"]
    y: PerRow
    cost: PerRow
    needed: PerRow

    def blocks(self) -> list[slice]:
        """A float32 table is widened to float64 one of these at a time."""
        return [slice(at, at + BLOCK_ROWS) for at in range(0, len(self.x), BLOCK_ROWS)]

    def shortfalls(self, plane: interior.Plane) -> PerRow:
        heights = np.concatenate([self.x[rows] @ plane.weights for rows in self.blocks()])
        return np.asarray(self.needed - self.y * (heights + plane.bias))


def _solve_near(
    problem: Problem, near: np.ndarray, inside: np.ndarray, tol: float, max_steps: int, room: int
) -> interior.Plane:
    """`near` and `inside` are masks. A mean's α is dealt back to its rows by their costs."""
    x, y, cost, needed = problem
    kind = np.where(near, MEANS, 2 * inside + (y > 0))
    totals = np.bincount(kind, cost, MEANS)[:MEANS]
    kinds = np.flatnonzero(totals)
    shares = (kind == kinds[:, None]) * cost / totals[kinds, None]
    means = sum(shares[:, rows] @ x[rows] for rows in problem.blocks())
    plane = interior.solve(
        np.vstack([x[near], means]),
        np.append(y[near], 2.0 * (kinds % 2) - 1),
        np.append(cost[near], totals[kinds]),
        tol,
        max_steps,
        room,
        np.append(needed[near], shares @ needed),
    )
    of_near, of_means = np.split(plane.alpha, [np.count_nonzero(near)])
    alpha = of_means @ shares
    alpha[near] = of_near
    return plane._replace(alpha=alpha)


def _least(values: PerRow, count: int) -> np.ndarray:
    chosen = np.zeros(len(values), bool)
    chosen[np.argpartition(values, count)[:count]] = True
    return chosen


def _guessed_shortfalls(problem: Problem) -> PerRow:
    """Zeros, which put every row on the margin, where float32 cannot hold the table."""
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        return np.nan_to_num(rough_plane.shortfalls(*problem))
    return np.zeros(len(problem.y))


def solve(problem: Problem, tol: float, max_steps: int, capacity: int) -> interior.Plane:
    """As `interior.solve`. Problems of one `capacity` share the same few programs."""
    x, y, cost, needed = problem
    room, steps = bucket(7 * x.shape[1] + capacity // 25, 128), 0
    if len(x) >= max(SCREENED_FROM, GROWTH * room):
        guess = _guessed_shortfalls(problem)
        inside, distance = guess > 0, np.abs(guess)
        wanted = distance < ON_THE_MARGIN
        while 2 * room <= len(x):
            if np.count_nonzero(wanted) + MEANS > room:
                room *= GROWTH
                continue
            near = wanted | _least(np.where(wanted, 0, distance), int(FILLED * room))
            plane = _solve_near(problem, near, inside, tol / 2, max_steps - steps, room)
            steps += plane.steps
            shortfall = problem.shortfalls(plane)
            primal = plane.weights @ plane.weights / 2 + cost @ np.maximum(shortfall, 0)
            gap = float(primal - plane.objective)
            status = ending(gap <= tol * plane.objective, steps, max_steps)
            if status != Status.STALLED:
                return plane._replace(gap=gap, steps=steps, status=status)
            wanted = near | ((shortfall > 0) != inside)
            if np.array_equal(wanted, near):
                break
    plane = interior.solve(x, y, cost, tol, max_steps - steps, capacity, needed)
    return plane._replace(steps=steps + plane.steps)
