"""Many small kernel duals in one compiled call, each with its whole kernel matrix.

Up to a couple of thousand rows, that matrix costs less than the bookkeeping of working sets.
"""

from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from separatrix.solvers.kernel import dual
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.smo import extreme_slopes, solve_block
from separatrix.solvers.runtime import TIGHT_LOOPS, compiled, on_host, pad

BATCH = 16
MAX_ROWS = 2048


def size_for(rows: int, width: int) -> int | None:
    """The padded size for problems of up to `rows` rows; None if working sets are the faster way."""
    size = -(-max(rows, 1) // 256) * 256
    return size if size <= 512 or (size <= MAX_ROWS and size * width <= 64 * MAX_ROWS) else None


@compiled(options=TIGHT_LOOPS)
def _solve(
    kernel: Kernel, xs: Array, vectors: Array, count: Array, tol: Array, limit: Array
) -> Array:
    """`vectors` is problems × (β, p, lower, upper) × rows; returns β, slope and steps in its place."""

    def one(i: Array, results: Array) -> Array:
        gram, (start, linear, lower, upper) = kernel.matrix(xs[i], xs[i]), vectors[i]

        def unfinished(state: tuple) -> Array:
            beta, slope, steps, passes = state
            top, bottom = extreme_slopes(beta, slope, lower, upper)
            return (top - bottom > 0.8 * tol) & (steps < limit) & (passes < 50)

        def descend(state: tuple) -> tuple:
            beta, slope, steps, passes = state
            middle = sum(extreme_slopes(beta, slope, lower, upper)) / 2
            beta, slope, taken = solve_block(
                gram, beta, slope - middle, lower, upper, tol, limit - steps
            )
            return beta, slope + middle, steps + taken, passes + 1

        def from_scratch(beta: Array) -> Array:
            return linear - beta.astype(gram.dtype) @ gram

        slope = lax.cond(start.any(), from_scratch, lambda _: linear, start)
        beta, _, steps, _ = lax.while_loop(unfinished, descend, (start, slope, limit * 0, 0))
        return results.at[i].set(jnp.stack([beta, from_scratch(beta), jnp.full_like(beta, steps)]))

    return lax.fori_loop(0, count, one, jnp.zeros((len(xs), 3, xs.shape[1])))


def solve_all(
    problems: Sequence[dual.Dual],
    kernel: Kernel,
    starts: Sequence[np.ndarray],
    tol: float,
    max_steps: int,
    size: int,
) -> list[dual.Solution]:
    """Up to BATCH float32 problems. Any that float32 cannot settle goes on to the general solver."""
    xs = pad(np.empty((0, size, problems[0].x.shape[1]), np.float32), BATCH)
    vectors = pad(np.empty((0, 4, size)), BATCH)
    for i, (problem, start) in enumerate(zip(problems, starts, strict=True)):
        xs[i, : len(start)], vectors[i, :, : len(start)] = problem.x, (start, *problem[1:])
    results = on_host(_solve(kernel, xs, vectors, len(problems), tol, max_steps))
    rounding, solutions = kernel.rounding(problems[0].x), []
    for problem, result in zip(problems, results, strict=False):
        beta, slope, steps = result[:, : len(problem.x)]
        solution = dual.assess(problem, beta.copy(), slope, tol, int(steps[0]), max_steps)
        if solution.status != dual.Status.CONVERGED or dual.too_coarse(rounding, beta, tol):
            more = dual.solve(
                problem, kernel, beta, tol, max_steps - solution.steps, dual.capacity_for(size)
            )
            solution = more._replace(steps=more.steps + solution.steps)
        solutions.append(solution)
    return solutions
