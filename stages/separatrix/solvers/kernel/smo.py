"""Working-set decomposition around SMO's steps, as pure functions.

The problem: maximise p·β − ½ βᵀKβ over lower ≤ β ≤ upper with Σβ fixed. `slope` is p − Kβ.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from separatrix.solvers.kernel.expansion import tiled_sum
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.placement import Placement
from separatrix.solvers.kernel.steps import FAR, Block, Stepper, near_argmax, on_cpu
from separatrix.solvers.shapes import Float, Int


class Variables(NamedTuple):
    """The dual's variables, with their slopes and limits. Padding has lower = upper = 0."""

    beta: Float[Array, " rows"]
    slope: Float[Array, " rows"]
    lower: Float[Array, " rows"]
    upper: Float[Array, " rows"]


class Progress(NamedTuple):
    beta: Float[Array, " rows"]
    slope: Float[Array, " rows"]
    recent: Int[Array, " half_block"]  # the rows that joined the working set last round
    rounds: Int[Array, ""]
    steps: Int[Array, ""]


def extreme_slopes(variables: Variables) -> tuple[Float[Array, ""], Float[Array, ""]]:
    """The largest slope that may rise and the smallest that may fall."""
    beta, slope, lower, upper = variables
    top = jnp.max(jnp.where(beta < upper, slope, -FAR))
    bottom = jnp.min(jnp.where(beta > lower, slope, FAR))
    return top, bottom


def solve_block(
    gram: Float[Array, "rows rows"],
    block: Variables,
    tol: Float[Array, ""],
    max_steps: Int[Array, ""],
    stepper: Stepper = on_cpu,
) -> tuple[Float[Array, " rows"], Float[Array, " rows"], Int[Array, ""]]:
    """Cut a small block's worst violation tenfold. Returns its β and slope, and the steps taken.

    The steps work on the change of β in the kernel's precision, where small changes stay exact.
    """
    lower = (block.lower - block.beta).astype(gram.dtype)
    upper = (block.upper - block.beta).astype(gram.dtype)
    slope = block.slope.astype(gram.dtype)
    diagonal = jnp.diag(gram)
    # Duplicate rows have zero curvature; the floor leaves the box to limit their step.
    floor = jnp.maximum(jnp.max(diagonal), 1e-20) * jnp.finfo(gram.dtype).eps
    top, bottom = extreme_slopes(Variables(jnp.zeros_like(slope), slope, lower, upper))
    violation = top - bottom
    goal = jnp.maximum(0.1 * violation, 0.5 * tol).astype(gram.dtype)
    allowed = jnp.minimum(4 * len(gram), max_steps).astype(jnp.int32)
    end = stepper(gram, Block(diagonal, slope, lower, upper, floor, violation, goal, allowed))
    beta = jnp.where(end.change <= lower, block.lower, block.beta + end.change)
    beta = jnp.where(end.change >= upper, block.upper, beta)
    return jnp.where(end.change == 0, block.beta, beta), end.slope, end.steps


def _best_of_groups(merit: Float[Array, " rows"], groups: int) -> Int[Array, " groups"]:
    """The best row of each interleaved group, or len(merit) where none qualifies.

    Nearly as good a working set as a true top-k, at a fraction of the cost of sorting.
    """
    rows = near_argmax(merit.reshape(-1, groups)) * groups + jnp.arange(groups, dtype=jnp.int32)
    return jnp.where(merit[rows] > -FAR, rows, len(merit))


def _working_set(variables: Variables, recent: Int[Array, " half_block"]) -> Int[Array, " block"]:
    """A quarter that would rise, a quarter that would fall, and the last round's newcomers."""
    beta, slope, lower, upper = variables
    quarter = len(recent) // 2
    taken = jnp.zeros(len(beta), bool).at[recent].set(True, mode="drop")
    rising = _best_of_groups(jnp.where((beta < upper) & ~taken, slope, -FAR), quarter)
    taken = taken.at[rising].set(True, mode="drop")
    falling = _best_of_groups(jnp.where((beta > lower) & ~taken, -slope, -FAR), quarter)
    return jnp.concatenate([rising, falling, recent])


def run_rounds(
    kernel: Kernel,
    x: Float[Array, "rows features"],
    count: Int[Array, ""],
    start: Variables,
    tol: Float[Array, ""],
    max_rounds: Int[Array, ""],
    max_steps: Int[Array, ""],
    placement: Placement,
) -> Progress:
    """Improve the first `count` rows by working sets, until no pair violates by `tol`."""
    size = placement.block

    def variables_at(state: Progress) -> Variables:
        return start._replace(beta=state.beta, slope=state.slope)

    def unfinished(state: Progress) -> Array:
        top, bottom = extreme_slopes(variables_at(state))
        return (top - bottom > tol) & (state.rounds < max_rounds) & (state.steps < max_steps)

    def one_round(state: Progress) -> Progress:
        top, bottom = extreme_slopes(variables_at(state))
        # Only differences of slope matter, and near zero they survive rounding to float32.
        centred = variables_at(state)._replace(slope=state.slope - (top + bottom) / 2)
        rows = _working_set(centred, state.recent)

        def gather(array: Array) -> Array:
            return array.at[rows].get(mode="fill", fill_value=0)

        z = gather(x)
        block = Variables(*map(gather, centred))
        steps_left = max_steps - state.steps
        beta, _, steps = solve_block(kernel.matrix(z, z), block, tol, steps_left, placement.stepper)

        moved = beta != block.beta
        moved_first = jnp.argsort(~moved)
        change = (beta - block.beta)[moved_first]
        pull = tiled_sum(kernel, z[moved_first], change, moved.sum(), x, count, placement)
        return Progress(
            beta=state.beta.at[rows].set(beta, mode="drop"),
            slope=state.slope - pull,
            recent=rows[: size // 2],
            rounds=state.rounds + 1,
            steps=state.steps + steps,
        )

    nobody = jnp.full(size // 2, len(x), jnp.int32)
    zero = jnp.zeros((), int)
    return lax.while_loop(
        unfinished, one_round, Progress(start.beta, start.slope, nobody, zero, zero)
    )
