"""Working-set decomposition with second-order SMO (Fan, Chen and Lin, 2005), as one program.

The problem: maximise p·β − ½ βᵀKβ over lower ≤ β ≤ upper with Σβ fixed. `slope` is p − Kβ.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from separatrix.solvers.kernel.expansion import tiled_sum
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.runtime import TIGHT_LOOPS, compiled

FAR = 1e30


class Progress(NamedTuple):
    beta: Array
    slope: Array
    recent: Array  # the rows that joined the working set last round
    rounds: Array
    steps: Array


def near_argmax(values: Array) -> Array:
    """Argmax along the first axis, ignoring the last few bits of each value.

    The index rides in those bits, which makes it an integer maximum. That vectorises, and
    `jnp.argmax` does not.
    """
    mask = (1 << (len(values) - 1).bit_length()) - 1
    bits = lax.bitcast_convert_type(values.astype(jnp.float32), jnp.int32)
    ordered = bits ^ ((bits >> 31) & 0x7FFFFFFF)
    return (
        jnp.max((ordered & ~mask) | lax.broadcasted_iota(jnp.int32, bits.shape, 0), axis=0) & mask
    )


def extreme_slopes(beta: Array, slope: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
    """The largest slope that may rise and the smallest that may fall."""
    return jnp.max(jnp.where(beta < upper, slope, -FAR)), jnp.min(
        jnp.where(beta > lower, slope, FAR)
    )


def solve_block(
    gram: Array, beta: Array, slope: Array, low: Array, high: Array, tol: Array, max_steps: Array
) -> tuple[Array, Array, Array]:
    """Cut a small block's worst violation tenfold. Returns its β and slope, and the steps taken.

    The steps work on the change of β in the kernel's precision, where small changes stay exact.
    """
    lower, upper, slope = (a.astype(gram.dtype) for a in (low - beta, high - beta, slope))
    diagonal, index = jnp.diag(gram), jnp.arange(len(slope), dtype=jnp.int32)

    def step(state: tuple) -> tuple:
        change, slope, _, count = state
        rising = jnp.where(change < upper, slope, -FAR)
        i = near_argmax(rising)
        gain = jnp.where(change > lower, jnp.maximum(rising[i] - slope, 0), 0)
        # Duplicate rows have zero curvature; the floor leaves the box to limit their step.
        curvature = jnp.maximum(diagonal[i] + diagonal - 2 * gram[i], floor)
        j = near_argmax(gain * gain * floor / curvature)
        rise, fall = upper[i] - change[i], change[j] - lower[j]
        length = jnp.minimum(gain[j] / curvature[j], jnp.minimum(rise, fall))
        new_i = jnp.where(length == rise, upper[i], change[i] + length)
        new_j = jnp.where(length == fall, lower[j], change[j] - length)
        change = jnp.where(index == i, new_i, jnp.where(index == j, new_j, change))
        return change, slope - length * (gram[i] - gram[j]), gain[near_argmax(gain)], count + 1

    floor = jnp.maximum(jnp.max(diagonal), 1e-20) * jnp.finfo(gram.dtype).eps
    zero = jnp.zeros_like(slope)
    violation = jnp.subtract(*extreme_slopes(zero, slope, lower, upper))
    goal = jnp.maximum(0.1 * violation, 0.5 * tol).astype(slope.dtype)
    change, slope, _, count = lax.while_loop(
        lambda state: (state[2] > goal) & (state[3] < jnp.minimum(4 * len(slope), max_steps)),
        step,
        (zero, slope, violation, jnp.int32(0)),
    )
    moved = jnp.where(change >= upper, high, jnp.where(change <= lower, low, beta + change))
    return jnp.where(change == 0, beta, moved), slope, count


def best_of_groups(merit: Array, groups: int) -> Array:
    """The best row of each interleaved group, or len(merit) where none qualifies.

    Nearly as good a working set as a true top-k, at a fraction of the cost of sorting.
    """
    rows = near_argmax(merit.reshape(-1, groups)) * groups + jnp.arange(groups, dtype=jnp.int32)
    return jnp.where(merit[rows] > -FAR, rows, len(merit))


@compiled("size", options=TIGHT_LOOPS)
def run_rounds(
    kernel: Kernel,
    x: Array,
    count: Array,
    vectors: Array,
    tol: Array,
    limit: Array,
    max_steps: Array,
    size: int,
) -> tuple[Array, Array]:
    """Up to `limit` rounds on the first `count` rows, with working sets of `size` rows.

    `vectors` has the columns β, slope, lower and upper. Returns the first two, updated, and the
    rounds and SMO steps taken.
    """
    beta, slope, lower, upper = vectors.T

    def edges(state: Progress) -> tuple[Array, Array]:
        return extreme_slopes(state.beta, state.slope, lower, upper)

    def unfinished(state: Progress) -> Array:
        top, bottom = edges(state)
        return (top - bottom > tol) & (state.rounds < limit) & (state.steps < max_steps)

    def one_round(state: Progress) -> Progress:
        beta, slope = state.beta, state.slope - sum(edges(state)) / 2
        taken = jnp.zeros(len(x), bool).at[state.recent].set(True, mode="drop")
        rising = best_of_groups(jnp.where((beta < upper) & ~taken, slope, -FAR), size // 4)
        taken = taken.at[rising].set(True, mode="drop")
        falling = best_of_groups(jnp.where((beta > lower) & ~taken, -slope, -FAR), size // 4)
        rows = jnp.concatenate([rising, falling, state.recent])

        z, old, block_slope, low, high = (
            a.at[rows].get(mode="fill", fill_value=0) for a in (x, beta, slope, lower, upper)
        )
        gram, allowed = kernel.matrix(z, z), max_steps - state.steps
        new, _, steps = solve_block(gram, old, block_slope, low, high, tol, allowed)

        moved = new != old
        order = jnp.argsort(~moved)
        drop = tiled_sum(kernel, z[order], (new - old)[order], moved.sum(), x, count)
        return Progress(
            beta.at[rows].set(new, mode="drop"),
            state.slope - drop,
            rows[: size // 2],
            state.rounds + 1,
            state.steps + steps,
        )

    nobody = jnp.full(size // 2, len(x), jnp.int32)
    end = lax.while_loop(unfinished, one_round, Progress(beta, slope, nobody, *jnp.zeros(2, int)))
    return jnp.stack([end.beta, end.slope]), jnp.stack([end.rounds, end.steps])
