"""Working-set decomposition with second-order SMO (Fan, Chen and Lin, 2005), as pure functions.

The problem: maximise p·β − ½ βᵀKβ over lower ≤ β ≤ upper with Σβ fixed. `slope` is p − Kβ.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from separatrix.solvers.kernel.expansion import tiled_sum
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.one_kernel import one_kernel
from separatrix.solvers.shapes import Float, Int

FAR = 1e30


class Variables(NamedTuple):
    """The dual's variables, with their slopes and limits. Padding has lower = upper = 0."""

    beta: Float[Array, " rows"]
    slope: Float[Array, " rows"]
    lower: Float[Array, " rows"]
    upper: Float[Array, " rows"]


class BlockState(NamedTuple):
    change: Float[Array, " rows"]  # of β, since the block began
    slope: Float[Array, " rows"]
    violation: Float[Array, ""]  # as it stood before the last step
    steps: Int[Array, ""]


class Progress(NamedTuple):
    beta: Float[Array, " rows"]
    slope: Float[Array, " rows"]
    recent: Int[Array, " half_block"]  # the rows that joined the working set last round
    rounds: Int[Array, ""]
    steps: Int[Array, ""]


def near_argmax(values: Array) -> Array:
    """Argmax along the first axis, ignoring the last few bits of each value.

    The index rides in those bits, which makes it an integer maximum. That vectorises, and
    `jnp.argmax` does not.
    """
    index_bits = (1 << (len(values) - 1).bit_length()) - 1
    bits = lax.bitcast_convert_type(values.astype(jnp.float32), jnp.int32)
    # With a negative float's other bits flipped, the integers sort as the floats do.
    ordered = bits ^ ((bits >> 31) & 0x7FFFFFFF)
    tagged = (ordered & ~index_bits) | lax.broadcasted_iota(jnp.int32, bits.shape, 0)
    return jnp.max(tagged, axis=0) & index_bits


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
) -> tuple[Float[Array, " rows"], Float[Array, " rows"], Int[Array, ""]]:
    """Cut a small block's worst violation tenfold. Returns its β and slope, and the steps taken.

    The steps work on the change of β in the kernel's precision, where small changes stay exact.
    """
    lower = (block.lower - block.beta).astype(gram.dtype)
    upper = (block.upper - block.beta).astype(gram.dtype)
    slope = block.slope.astype(gram.dtype)
    diagonal = jnp.diag(gram)
    index = jnp.arange(len(gram), dtype=jnp.int32)
    # Duplicate rows have zero curvature; the floor leaves the box to limit their step.
    floor = jnp.maximum(jnp.max(diagonal), 1e-20) * jnp.finfo(gram.dtype).eps
    unchanged = jnp.zeros_like(slope)
    top, bottom = extreme_slopes(Variables(unchanged, slope, lower, upper))
    violation = top - bottom
    goal = jnp.maximum(0.1 * violation, 0.5 * tol).astype(gram.dtype)

    def unfinished(state: BlockState) -> Array:
        return (state.violation > goal) & (state.steps < jnp.minimum(4 * len(gram), max_steps))

    def step(state: BlockState) -> BlockState:
        """Raise the row i with the top slope, and lower the partner j that gains the most."""
        change = state.change
        rising = jnp.where(change < upper, state.slope, -FAR)
        i = near_argmax(rising)
        pair_slope = jnp.where(change > lower, jnp.maximum(rising[i] - state.slope, 0), 0)
        curvature = jnp.maximum(diagonal[i] + diagonal - 2 * gram[i], floor)
        j = near_argmax(pair_slope * pair_slope * floor / curvature)
        room_i, room_j = upper[i] - change[i], change[j] - lower[j]
        length = jnp.minimum(pair_slope[j] / curvature[j], jnp.minimum(room_i, room_j))
        # A row that reaches its limit is put exactly on it.
        change_i = jnp.where(length == room_i, upper[i], change[i] + length)
        change_j = jnp.where(length == room_j, lower[j], change[j] - length)
        return BlockState(
            change=jnp.where(index == i, change_i, jnp.where(index == j, change_j, change)),
            slope=state.slope - length * (gram[i] - gram[j]),
            violation=pair_slope[near_argmax(pair_slope)],
            steps=state.steps + 1,
        )

    end = one_kernel(lambda s: lax.while_loop(unfinished, step, s))(
        BlockState(unchanged, slope, violation, jnp.int32(0))
    )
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
    size: int,
) -> Progress:
    """Improve the first `count` rows by working sets of `size`, until no pair violates by `tol`."""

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
        beta, _, steps = solve_block(kernel.matrix(z, z), block, tol, max_steps - state.steps)

        moved = beta != block.beta
        moved_first = jnp.argsort(~moved)
        change = (beta - block.beta)[moved_first]
        return Progress(
            beta=state.beta.at[rows].set(beta, mode="drop"),
            slope=state.slope - tiled_sum(kernel, z[moved_first], change, moved.sum(), x, count),
            recent=rows[: size // 2],
            rounds=state.rounds + 1,
            steps=state.steps + steps,
        )

    nobody = jnp.full(size // 2, len(x), jnp.int32)
    zero = jnp.zeros((), int)
    return lax.while_loop(
        unfinished, one_round, Progress(start.beta, start.slope, nobody, zero, zero)
    )
