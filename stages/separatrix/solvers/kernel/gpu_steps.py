"""A block's SMO steps as one Pallas kernel. Launched apart, they take 30 to 45 µs each on a GPU."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.experimental import pallas

from separatrix.solvers.kernel.steps import Block, BlockState, take_steps

WARPS = 4


def _pick(vector: Array, i: Array) -> Array:
    """The vectors stay in registers, which cannot be indexed."""
    return jnp.sum(jnp.where(lax.iota(jnp.int32, len(vector)) == i, vector, 0))


def _kernel(gram: Any, block: Block, end: BlockState) -> None:
    """Each array is a reference to the device's memory."""
    found = take_steps(gram, Block(*(each[...] for each in block)), _pick)
    for place, value in zip(end, found, strict=True):
        place[...] = value


def _launch(gram: Array, block: Block, **how: Any) -> BlockState:
    like = BlockState(block.slope, block.slope, block.violation, block.max_steps)
    shapes = BlockState(*(jax.ShapeDtypeStruct(each.shape, each.dtype) for each in like))  # type: ignore[arg-type]
    (end,) = pallas.pallas_call(_kernel, [shapes], **how)(gram, block)
    return BlockState(*end)


def on_gpu(gram: Array, block: Block) -> BlockState:
    from jax.experimental.pallas import triton

    return _launch(gram, block, compiler_params=triton.CompilerParams(num_warps=WARPS))


def interpreted(gram: Array, block: Block) -> BlockState:
    """The same kernel, on a device that cannot compile it."""
    return _launch(gram, block, interpret=True)
