"""The kernel dual, solved exactly: shrinking and verification around the compiled SMO rounds.

Maximise p·β − ½ βᵀKβ over lower ≤ β ≤ upper, with Σβ held at its starting value. A two-class SVM
has p = y and β = yα; a one-class SVM has p = 0 and 0 ≤ β ≤ 1.
"""

from typing import NamedTuple

import numpy as np

from separatrix.solvers.kernel.expansion import expansion
from separatrix.solvers.kernel.kernels import TILE_ROWS, Kernel
from separatrix.solvers.kernel.smo import run_rounds
from separatrix.solvers.runtime import Status, bucket, pad

ROUNDS_BETWEEN_SHRINKS = 12


class Dual(NamedTuple):
    x: np.ndarray
    linear: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


class Solution(NamedTuple):
    beta: np.ndarray
    bias: float  # the decision value is Σ βⱼ k(xⱼ, ·) + bias
    objective: float  # the dual's value, a lower bound on the optimum
    gap: float  # primal minus dual, from scratch
    steps: int
    status: Status


def capacity_for(rows: int) -> int:
    return bucket(rows, TILE_ROWS) if rows > 512 else 512


def step_limit(rows: int) -> int:
    return 1_000_000 + 100 * rows


def edges(problem: Dual, beta: np.ndarray, slope: np.ndarray) -> tuple[float, float]:
    """The largest slope that may rise and the smallest that may fall; they meet at the optimum."""
    top = np.where(beta < problem.upper, slope, -np.inf).max()
    return top, np.where(beta > problem.lower, slope, np.inf).min()


def bias_and_gap(problem: Dual, beta: np.ndarray, slope: np.ndarray) -> tuple[float, float]:
    """The bias, and primal minus dual, at a feasible β with slope = p − Kβ."""
    free = (beta > problem.lower) & (beta < problem.upper)
    if free.any():
        bias = slope[free].mean()
    else:
        bias = np.mean([end for end in edges(problem, beta, slope) if not np.isinf(end)])
    residual = slope - bias
    room = np.where(residual > 0, problem.upper, problem.lower) - beta
    return float(bias), float(np.sum(room * residual))


def assess(
    problem: Dual, beta: np.ndarray, slope: np.ndarray, tol: float, steps: int, max_steps: int
) -> Solution:
    """Converged means that no pair of rows violates optimality by more than `tol` (LIBSVM's rule),
    or that the duality gap is under tol / 10 of the objective.

    `slope` must be rebuilt from β and the kernel, and not be SMO's running one.
    """
    top, bottom = edges(problem, beta, slope)
    bias, gap = bias_and_gap(problem, beta, slope)
    objective = float(np.sum(beta * (problem.linear + slope))) / 2
    status = Status.OUT_OF_STEPS if steps >= max_steps else Status.STALLED
    if top - bottom <= tol or gap <= tol / 10 * abs(objective):
        status = Status.CONVERGED
    return Solution(beta, bias, objective, gap, steps, status)


def too_coarse(rounding: float, beta: np.ndarray, tol: float) -> bool:
    """Whether float32's rounding, added up over the support vectors, comes near the tolerance."""
    return bool(rounding * np.sqrt(np.sum(beta**2)) > tol / 8)


def solve(
    problem: Dual, kernel: Kernel, start: np.ndarray, tol: float, max_steps: int, capacity: int
) -> Solution:
    """Kernel values are computed in the type of `problem.x`, or in float64 once that falls short."""
    beta, steps, best, setbacks = start.copy(), 0, np.inf, 0
    slope, counted = problem.linear.copy(), np.zeros(len(beta))
    rounding, dtype = kernel.rounding(problem.x), problem.x.dtype.type
    while True:
        moved = np.flatnonzero(beta != counted)
        if len(moved):
            change = (beta - counted)[moved]
            exact = np.float64 if too_coarse(rounding, change, tol) else dtype
            slope -= expansion(kernel, problem.x[moved], change, problem.x, capacity, exact)
            counted = beta.copy()
        solution = assess(problem, beta, slope, tol, steps, max_steps)
        violation = np.subtract(*edges(problem, beta, slope))
        setbacks += violation >= best
        best = min(best, violation)
        if solution.status != Status.STALLED or setbacks > 8 or not np.isfinite(solution.gap):
            return solution
        if setbacks > 4:
            dtype = np.float64
        steps += _descend(problem, kernel, beta, slope, tol, max_steps - steps, capacity, dtype)


def _descend(
    problem: Dual,
    kernel: Kernel,
    beta: np.ndarray,
    slope: np.ndarray,
    tol: float,
    max_steps: int,
    capacity: int,
    dtype: type,
) -> int:
    """Improve `beta` in place on an ever smaller set of rows; return the steps taken."""
    active, steps, part = np.arange(len(beta)), 0, problem
    objective = np.sum(beta * (problem.linear + slope)) / 2
    while steps < max_steps:
        old = beta[active]
        top, bottom = edges(part, old, slope)
        # A row at a bound that no partner could move now is unlikely to move later.
        keep = ((old < part.upper) & (slope >= bottom)) | ((old > part.lower) & (slope <= top))
        active, old, old_slope = active[keep], old[keep], slope[keep]
        part = Dual(*(a[keep] for a in part))
        result, counts = run_rounds(
            kernel,
            pad(part.x, capacity, dtype),
            len(active),
            pad(np.column_stack([old, old_slope, part.lower, part.upper]), capacity),
            0.9 * tol,
            ROUNDS_BETWEEN_SHRINKS,
            max_steps - steps,
            size=256 if capacity <= 2048 else 512,
        )
        new, slope = np.asarray(result)[:, : len(active)]
        rounds, taken = np.asarray(counts)
        beta[active] = new
        steps += int(taken)
        if rounds < ROUNDS_BETWEEN_SHRINKS or not taken:
            break
        objective += np.sum((new - old) * (old_slope + slope)) / 2
        if bias_and_gap(part, new, slope)[1] <= tol / 15 * abs(objective):
            break
    return steps
