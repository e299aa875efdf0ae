"""How solver code is compiled and run, without touching the caller's JAX settings.

Each solver has a core, a pure function that `jit` and `vmap` take like any other, and a driver that
pads NumPy arrays and calls the core through `compiled`. Only the outermost `jit` may carry compiler
options, so a core is never decorated.
"""

import functools
import os
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

import jax
import numpy as np

# Each program holds memory and about a hundred mappings, of which Linux allows a process 65,530.
MAX_PROGRAMS = 200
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


class _Programs:
    """What this process has compiled."""

    def __init__(self) -> None:
        self.count = 0
        self.process: int | None = None

    def require_own_process(self) -> None:
        self.process = self.process or os.getpid()
        if self.process != os.getpid():
            raise RuntimeError(
                "This process was forked after a fit had started JAX's threads, so a fit here would "
                'hang. Start workers with multiprocessing.get_context("spawn"), or with joblib.'
            )

    def forget_if_many(self) -> None:
        if self.count >= MAX_PROGRAMS:
            self.count = 0
            jax.clear_caches()


_programs = _Programs()


@functools.cache
def _first_device(platform: str) -> Any:
    try:
        return jax.devices(platform)[0]
    except RuntimeError:
        return None


def gpu() -> Any:
    """None if JAX has none. Work goes there only with arrays that `on_device` has put there."""
    return _first_device("cuda")


def compiled(
    *static: str, options: dict[str, Any] = WIDE_VECTORS
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`jax.jit` on the CPU, with float64 allowed and full-precision products, for that call only."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def traced(*args: Any, **kwargs: Any) -> Any:
            _programs.count += 1
            return function(*args, **kwargs)

        program = jax.jit(traced, static_argnames=static, compiler_options=options)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            _programs.require_own_process()
            _programs.forget_if_many()
            with (
                jax.default_device(_first_device("cpu")),
                jax.enable_x64(True),
                jax.default_matmul_precision("highest"),
                jax.numpy_dtype_promotion("standard"),
                jax.numpy_rank_promotion("allow"),
            ):
                return program(*args, **kwargs)

        return call

    return decorate


def on_device(tree: Any, device: Any = None) -> Any:
    """Copy arrays once, for many calls to share: to the CPU, or to where those calls should run."""
    _programs.require_own_process()
    with jax.default_device(_first_device("cpu")), jax.enable_x64(True):
        return jax.device_put(tree, device)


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
