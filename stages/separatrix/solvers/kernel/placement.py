"""Which device a kernel dual is solved on, and in pieces of what size."""

from importlib.util import find_spec
from typing import Any, NamedTuple

from separatrix.solvers import runtime
from separatrix.solvers.kernel import steps
from separatrix.solvers.kernel.kernels import TILE_ROWS, TILE_SUPPORT

GPU_FROM = 8192  # rows; a CPU solves fewer in the time that a GPU spends on launches


class Placement(NamedTuple):
    """By default a CPU, with tiles that stay in a core's cache."""

    block: int = 512  # rows in a working set
    tile_support: int = TILE_SUPPORT
    tile_rows: int = TILE_ROWS
    stepper: steps.Stepper = steps.on_cpu
    gpu: Any = None


def solving_gpu() -> Any:
    """None without a GPU, or without Pallas's Triton back end, which JAX 0.12 dropped."""
    gpu = runtime.gpu()
    return gpu if gpu and find_spec("jax.experimental.pallas.triton") else None


def on_cpu(capacity: int) -> Placement:
    return Placement(block=256 if capacity <= 2048 else 512)


def best_for(capacity: int) -> Placement:
    if capacity < GPU_FROM or not (gpu := solving_gpu()):
        return on_cpu(capacity)
    from separatrix.solvers.kernel import gpu_steps

    # One launch covers a whole working set against all the rows.
    return Placement(tile_support=512, tile_rows=capacity, stepper=gpu_steps.on_gpu, gpu=gpu)
