"""The kernel dual, solved exactly: shrinking and verification around the compiled SMO rounds.

Maximise p·β − ½ βᵀKβ over lower ≤ β ≤ upper, with Σβ held at its starting value. A two-class SVM
has p = y and β = yα; a one-class SVM has p = 0 and 0 ≤ β ≤ 1. `slope` is p − Kβ.
"""

import warnings
from functools import partial
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.errors import JaxRuntimeError

from separatrix.solvers.kernel import smo
from separatrix.solvers.kernel.expansion import expansion
from separatrix.solvers.kernel.kernels import TILE_ROWS, Kernel
from separatrix.solvers.kernel.placement import Placement, best_for, on_cpu
from separatrix.solvers.runtime import OWN_SUMS, Status, bucket, compiled, ending, on_device, pad
from separatrix.solvers.shapes import Float, Int

ROUNDS_BETWEEN_SHRINKS = 12
# A setback is a descent after which the true violation is no lower than it has been.
SETBACKS_IN_FLOAT32 = 4
MAX_SETBACKS = 8

PerRow = Float[np.ndarray, " rows"]


class Dual(NamedTuple):
    x: Float[np.ndarray, "rows features"]
    linear: PerRow  # p
    lower: PerRow
    upper: PerRow

    def only(self, chosen: np.ndarray) -> "Dual":
        return Dual(*(array[chosen] for array in self))


class Solution(NamedTuple):
    beta: PerRow
    bias: float  # the decision value is Σ βⱼ k(xⱼ, ·) + bias
    objective: float  # the dual's value, a lower bound on the optimum
    gap: float  # primal minus dual, from scratch
    steps: int
    status: Status


def capacity_for(rows: int) -> int:
    return bucket(rows, TILE_ROWS) if rows > 512 else 512


def step_limit(rows: int) -> int:
    return 1_000_000 + 100 * rows


def _extreme_slopes(problem: Dual, beta: np.ndarray, slope: np.ndarray) -> tuple[Any, Any]:
    """The largest slope that may rise and the smallest that may fall; they meet at the optimum.

    Here and in the next four functions, a first axis on every array stacks several problems.
    """
    top = np.where(beta < problem.upper, slope, -np.inf).max(axis=-1)
    bottom = np.where(beta > problem.lower, slope, np.inf).min(axis=-1)
    return top, bottom


def _violation(problem: Dual, beta: np.ndarray, slope: np.ndarray) -> Any:
    top, bottom = _extreme_slopes(problem, beta, slope)
    return top - bottom


def _objective(problem: Dual, beta: np.ndarray, slope: np.ndarray) -> Any:
    return (beta * (problem.linear + slope)).sum(axis=-1) / 2


def bias_and_gap(problem: Dual, beta: np.ndarray, slope: np.ndarray) -> tuple[Any, Any]:
    """The bias, and primal minus dual, at a feasible β."""
    free = (beta > problem.lower) & (beta < problem.upper)
    count = free.sum(axis=-1)
    bias = (slope * free).sum(axis=-1) / np.maximum(count, 1)
    if not count.all():
        ends = np.array(_extreme_slopes(problem, beta, slope))
        between = np.where(np.isinf(ends), ends[::-1], ends).mean(axis=0)
        bias = np.where(count, bias, between)
    residual = slope - bias[..., None]
    room = np.where(residual > 0, problem.upper, problem.lower) - beta
    return bias, (room * residual).sum(axis=-1)


def is_optimal(problem: Dual, beta: np.ndarray, slope: np.ndarray, tol: float) -> Any:
    """Whether no pair of rows violates optimality by more than `tol` (LIBSVM's rule), or the
    duality gap is under tol / 10 of the objective.
    """
    level = _violation(problem, beta, slope) <= tol
    if level.all():
        return level
    _, gap = bias_and_gap(problem, beta, slope)
    return level | (gap <= tol / 10 * np.abs(_objective(problem, beta, slope)))


def assess(
    problem: Dual, beta: PerRow, slope: PerRow, tol: float, steps: int, max_steps: int
) -> Solution:
    """`slope` must be rebuilt from β and the kernel, and not be SMO's running one."""
    bias, gap = map(float, bias_and_gap(problem, beta, slope))
    status = ending(is_optimal(problem, beta, slope, tol), steps, max_steps)
    return Solution(beta, bias, float(_objective(problem, beta, slope)), gap, steps, status)


def too_coarse(rounding: float, beta: Float[np.ndarray, " support"], tol: float) -> bool:
    """Whether float32's rounding, added up over the support vectors, comes near the tolerance."""
    return bool(rounding * np.sqrt(np.sum(beta**2)) > tol / 8)


def solve(
    problem: Dual, kernel: Kernel, start: PerRow, tol: float, max_steps: int, capacity: int
) -> Solution:
    """Kernel values are computed in the type of `problem.x`, or in float64 once that falls short."""
    attempt = partial(_solve, problem, kernel, start, tol, max_steps, capacity)
    if (placement := best_for(capacity)).gpu:
        try:
            return attempt(placement)
        except JaxRuntimeError as error:
            warnings.warn(f"The GPU failed, so this fit uses the CPU: {error}", stacklevel=2)
    return attempt(on_cpu(capacity))


def _solve(
    problem: Dual,
    kernel: Kernel,
    start: PerRow,
    tol: float,
    max_steps: int,
    capacity: int,
    placement: Placement,
) -> Solution:
    beta = start.copy()
    slope = problem.linear.copy()
    beta_in_slope = np.zeros(len(beta))  # the β that `slope` accounts for
    rounding = kernel.rounding(problem.x)
    dtype = problem.x.dtype.type
    steps = setbacks = 0
    least_violation = np.inf
    while True:
        moved = np.flatnonzero(beta != beta_in_slope)
        if len(moved):
            change = (beta - beta_in_slope)[moved]
            precision = np.float64 if too_coarse(rounding, change, tol) else dtype
            slope -= expansion(
                kernel, problem.x[moved], change, problem.x, capacity, precision, placement
            )
            beta_in_slope = beta.copy()
        solution = assess(problem, beta, slope, tol, steps, max_steps)
        violation = _violation(problem, beta, slope)
        setbacks += violation >= least_violation
        least_violation = min(least_violation, violation)
        hopeless = setbacks > MAX_SETBACKS or not np.isfinite(solution.gap)
        if solution.status != Status.STALLED or hopeless:
            return solution
        if setbacks > SETBACKS_IN_FLOAT32:
            dtype = np.float64
        steps += _descend(
            problem, kernel, beta, slope, tol, max_steps - steps, capacity, dtype, placement
        )


@compiled("placement", options=OWN_SUMS)
def _run_rounds(
    kernel: Kernel,
    x: Float[Array, "rows features"],
    count: Int[Array, ""],
    variables: Float[Array, "rows 4"],
    tol: Float[Array, ""],
    max_steps: Int[Array, ""],
    placement: Placement,
) -> tuple[Float[Array, "2 rows"], Int[Array, " 2"]]:
    """Gives (β, slope) and (rounds, steps). Arrays cross stacked, since each crossing costs time."""
    start = smo.Variables(*variables.T)
    max_rounds = jnp.array(ROUNDS_BETWEEN_SHRINKS)
    end = smo.run_rounds(kernel, x, count, start, tol, max_rounds, max_steps, placement)
    return jnp.stack([end.beta, end.slope]), jnp.stack([end.rounds, end.steps])


def _descend(
    problem: Dual,
    kernel: Kernel,
    beta: PerRow,
    slope: PerRow,
    tol: float,
    max_steps: int,
    capacity: int,
    dtype: type,
    placement: Placement,
) -> int:
    """Improve `beta` in place on an ever smaller set of rows; return the steps taken."""
    objective = _objective(problem, beta, slope)
    active = np.arange(len(beta))
    part = problem
    steps = 0
    while steps < max_steps:
        top, bottom = _extreme_slopes(part, beta[active], slope)
        may_rise = (beta[active] < part.upper) & (slope >= bottom)
        may_fall = (beta[active] > part.lower) & (slope <= top)
        # A row at a bound that no partner could move now is unlikely to move later.
        keep = may_rise | may_fall
        active, part = active[keep], part.only(keep)
        old_beta, old_slope = beta[active], slope[keep]
        result, counts = _run_rounds(
            kernel,
            on_device(pad(part.x, capacity, dtype), placement.gpu),
            len(active),
            pad(np.column_stack([old_beta, old_slope, part.lower, part.upper]), capacity),
            0.9 * tol,
            max_steps - steps,
            placement,
        )
        new_beta, slope = np.asarray(result)[:, : len(active)]
        rounds, taken = np.asarray(counts)
        beta[active] = new_beta
        steps += int(taken)
        if rounds < ROUNDS_BETWEEN_SHRINKS or not taken:
            break
        objective += np.sum((new_beta - old_beta) * (old_slope + slope)) / 2
        _, gap = bias_and_gap(part, new_beta, slope)
        if gap <= tol / 15 * abs(objective):
            break
    return steps
