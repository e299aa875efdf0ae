"""How solver code is compiled and run, without touching the caller's JAX settings.

Each solver has a core, a pure function that `jit` and `vmap` take like any other, and a driver that
pads NumPy arrays and calls the core through `compiled`. Only the outermost `jit` may carry compiler
options, so a core is never decorated.
"""

import functools
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

import jax
import numpy as np

WIDE_VECTORS = {"xla_cpu_prefer_vector_width": 512}
# XLA splits a reduction into a tree of small kernels. In a loop of sub-microsecond steps the
# extra launches cost four times the arithmetic.
TIGHT_LOOPS = WIDE_VECTORS | {"xla_disable_hlo_passes": "tree_reduction_rewriter"}
# XLA's library kernels are fast at products, but take six times as long over a narrow softmax.
OWN_SUMS = TIGHT_LOOPS | {
    "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT"
}


class Status(StrEnum):
    """Why a solver stopped, from best to worst."""

    CONVERGED = "converged"
    COMPLETED = "ran its set length"  # as a textbook method is meant to
    STALLED = "stalled"
    OUT_OF_STEPS = "out of steps"


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=list(Status).index)


def ending(converged: bool, steps: int, max_steps: int) -> Status:
    if converged:
        return Status.CONVERGED
    return Status.OUT_OF_STEPS if steps >= max_steps else Status.STALLED


def compiled(
    *static: str, options: dict[str, Any] = WIDE_VECTORS
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`jax.jit` with float64 allowed and full-precision products, for that call only."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        program = jax.jit(function, static_argnames=static, compiler_options=options)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            with (
                jax.enable_x64(True),
                jax.default_matmul_precision("highest"),
                jax.numpy_dtype_promotion("standard"),
                jax.numpy_rank_promotion("allow"),
            ):
                return program(*args, **kwargs)

        return call

    return decorate


def on_device(tree: Any) -> Any:
    """Copy arrays to the device once, for many calls to share."""
    with jax.enable_x64(True):
        return jax.device_put(tree)


def on_host(tree: Any) -> Any:
    return jax.tree.map(np.asarray, tree)


def ceil_div(count: Any, size: int) -> Any:
    """How many parts of `size` hold `count`, which may be a traced integer."""
    return -(-count // size)


def bucket(count: int, unit: int = 64) -> int:
    """Round up to one of four sizes per doubling, so that similar inputs share a program."""
    step = max(unit, 1 << max(count.bit_length() - 3, 0))
    return max(ceil_div(count, step), 1) * step


def pad(array: np.ndarray, rows: int, dtype: Any = None) -> np.ndarray:
    """Extend with zero rows, at the alignment that lets XLA use the memory without a copy."""
    dtype = np.dtype(dtype or array.dtype)
    shape = (rows, *array.shape[1:])
    size = int(np.prod(shape)) * dtype.itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    padded = raw[start : start + size].view(dtype).reshape(shape)
    padded[: len(array)] = array
    return padded
