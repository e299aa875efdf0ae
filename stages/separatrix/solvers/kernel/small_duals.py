"""Many small kernel duals in one compiled call, each with its whole kernel matrix.

Up to a couple of thousand rows, that matrix costs less than the bookkeeping of working sets.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.kernel import dual
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.smo import Variables, extreme_slopes, solve_block
from separatrix.solvers.one_kernel import one_kernel
from separatrix.solvers.runtime import OWN_SUMS, Status, ceil_div, compiled, on_host, pad
from separatrix.solvers.shapes import Float, Int

BATCH = 16
MAX_ROWS = 2048
MAX_PASSES = 50


class State(NamedTuple):
    beta: Float[Array, " rows"]
    slope: Float[Array, " rows"]
    steps: Int[Array, ""]
    passes: Int[Array, ""]


def size_for(rows: int, width: int) -> int | None:
    """The padded size for problems of up to `rows` rows; None if working sets are the faster way."""
    size = ceil_div(max(rows, 1), 256) * 256
    narrow = size <= MAX_ROWS and size * width <= 64 * MAX_ROWS
    return size if size <= 512 or narrow else None


def maximise(
    gram: Float[Array, "rows rows"],
    start: Float[Array, " rows"],
    linear: Float[Array, " rows"],
    lower: Float[Array, " rows"],
    upper: Float[Array, " rows"],
    tol: Float[Array, ""],
    max_steps: Int[Array, ""],
) -> State:
    """One dual, as dual.py states it. The slope that comes back is rebuilt from β."""

    @one_kernel
    def slope_at(beta: Array) -> Array:
        """Added up in the precision of β, since the terms nearly cancel."""
        return lax.fori_loop(0, len(gram), lambda i, slope: slope - beta[i] * gram[i], linear)

    def unfinished(share: float, state: State) -> Array:
        top, bottom = extreme_slopes(Variables(state.beta, state.slope, lower, upper))
        return (
            (top - bottom > share * tol) & (state.steps < max_steps) & (state.passes < MAX_PASSES)
        )

    def one_pass(state: State) -> State:
        top, bottom = extreme_slopes(Variables(state.beta, state.slope, lower, upper))
        middle = (top + bottom) / 2
        centred = Variables(state.beta, state.slope - middle, lower, upper)
        beta, slope, steps = solve_block(gram, centred, tol, max_steps - state.steps)
        return State(beta, slope + middle, state.steps + steps, state.passes + 1)

    def descend(state: State) -> State:
        end = lax.while_loop(partial(unfinished, 0.8), one_pass, state)
        return end._replace(slope=slope_at(end.beta))

    slope = lax.cond(start.any(), slope_at, lambda _: linear, start)
    zero = jnp.zeros((), int)
    return lax.while_loop(partial(unfinished, 1.0), descend, State(start, slope, zero, zero))


def maximise_in_turn(
    gram: Callable[[Array], Array],
    vectors: Float[Array, "problems 4 rows"],
    count: Int[Array, ""],
    tol: Float[Array, ""],
    max_steps: Int[Array, ""],
) -> Float[Array, "problems 3 rows"]:
    """From (start, linear, lower, upper) to (β, slope, steps), for the first `count` problems.

    In turn, since under `vmap` each would take as many steps as the slowest.
    """

    def solve_next(i: Array, results: Array) -> Array:
        start, linear, lower, upper = vectors[i]
        end = maximise(gram(i), start, linear, lower, upper, tol, max_steps)
        steps = jnp.full_like(end.beta, end.steps)
        return results.at[i].set(jnp.stack([end.beta, end.slope, steps]))

    problems, _, rows = vectors.shape
    return lax.fori_loop(0, count, solve_next, jnp.zeros((problems, 3, rows)))


@compiled(options=OWN_SUMS)
def _maximise_each(
    kernel: Kernel, tables: Float[Array, "problems rows features"], *rest: Array
) -> Array:
    return maximise_in_turn(lambda i: kernel.matrix(tables[i], tables[i]), *rest)


def solve_all(
    problems: Sequence[dual.Dual],
    kernel: Kernel,
    starts: Sequence[np.ndarray],
    tol: float,
    max_steps: int,
    size: int,
) -> list[dual.Solution]:
    """Up to BATCH float32 problems. Any that float32 cannot settle goes on to the general solver."""
    tables = pad(np.empty((0, size, problems[0].x.shape[1]), np.float32), BATCH)
    vectors = pad(np.empty((0, 4, size)), BATCH)
    for i, (problem, start) in enumerate(zip(problems, starts, strict=True)):
        tables[i, : len(start)] = problem.x
        vectors[i, :, : len(start)] = start, problem.linear, problem.lower, problem.upper
    results = on_host(_maximise_each(kernel, tables, vectors, len(problems), tol, max_steps))
    rounding = kernel.rounding(problems[0].x)
    solutions = []
    for problem, result in zip(problems, results, strict=False):
        beta, slope, steps = result[:, : len(problem.x)]
        solution = dual.assess(problem, beta.copy(), slope, tol, int(steps[0]), max_steps)
        if solution.status != Status.CONVERGED or dual.too_coarse(rounding, beta, tol):
            steps_left = max_steps - solution.steps
            more = dual.solve(problem, kernel, beta, tol, steps_left, dual.capacity_for(size))
            solution = more._replace(steps=more.steps + solution.steps)
        solutions.append(solution)
    return solutions
