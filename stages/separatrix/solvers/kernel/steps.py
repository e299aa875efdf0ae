"""Second-order SMO steps (Fan, Chen and Lin, 2005) on one small block, for either device."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from separatrix.solvers.one_kernel import one_kernel
from separatrix.solvers.shapes import Float, Int

FAR = 1e30


class Block(NamedTuple):
    """The limits are on the change of β, which starts at zero."""

    diagonal: Float[Array, " rows"]
    slope: Float[Array, " rows"]
    lower: Float[Array, " rows"]
    upper: Float[Array, " rows"]
    floor: Float[Array, ""]  # of the curvature
    violation: Float[Array, ""]
    goal: Float[Array, ""]  # for the violation
    max_steps: Int[Array, ""]


class BlockState(NamedTuple):
    change: Float[Array, " rows"]
    slope: Float[Array, " rows"]
    violation: Float[Array, ""]  # as it stood before the last step
    steps: Int[Array, ""]


Stepper = Callable[[Array, Block], BlockState]  # its first argument is the block's kernel matrix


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


def take_steps(gram: Array, block: Block, pick: Callable[[Array, Array], Array]) -> BlockState:
    """`gram` is only ever asked for whole rows. `pick` takes one entry of a vector."""
    diagonal, _, lower, upper, floor, _, goal, max_steps = block

    def unfinished(state: BlockState) -> Array:
        return (state.violation > goal) & (state.steps < max_steps)

    def step(state: BlockState) -> BlockState:
        """Raise the row i with the top slope, and lower the partner j that gains the most."""
        change = state.change
        rising = jnp.where(change < upper, state.slope, -FAR)
        i = near_argmax(rising)
        pair_slope = jnp.where(change > lower, jnp.maximum(pick(rising, i) - state.slope, 0), 0)
        curvature = jnp.maximum(pick(diagonal, i) + diagonal - 2 * gram[i], floor)
        j = near_argmax(pair_slope * pair_slope * floor / curvature)
        old_i, old_j = pick(change, i), pick(change, j)
        limit_i, limit_j = pick(upper, i), pick(lower, j)
        room_i, room_j = limit_i - old_i, old_j - limit_j
        length = jnp.minimum(pick(pair_slope, j) / pick(curvature, j), jnp.minimum(room_i, room_j))
        # A row that reaches its limit is put exactly on it.
        new_i = jnp.where(length == room_i, limit_i, old_i + length)
        new_j = jnp.where(length == room_j, limit_j, old_j - length)
        index = lax.iota(jnp.int32, len(change))
        return BlockState(
            change=jnp.where(index == i, new_i, jnp.where(index == j, new_j, change)),
            slope=state.slope - length * (gram[i] - gram[j]),
            violation=pick(pair_slope, near_argmax(pair_slope)),
            steps=state.steps + 1,
        )

    start = BlockState(jnp.zeros_like(block.slope), block.slope, block.violation, jnp.int32(0))
    return lax.while_loop(unfinished, step, start)


@one_kernel
def on_cpu(gram: Float[Array, "rows rows"], block: Block) -> BlockState:
    return take_steps(gram, block, lambda vector, i: vector[i])
