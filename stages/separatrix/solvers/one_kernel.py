"""A loop of tiny steps as one piece of machine code.

XLA launches a kernel for each few operations. A launch takes about 50 ns on a CPU, which is several
times the arithmetic of one step on a few hundred numbers.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import jax
from jax.experimental.xla_metadata import set_xla_metadata

Function = TypeVar("Function", bound=Callable[..., Any])


def one_kernel(function: Function) -> Function:
    """It takes and gives arrays, and may not sort, scatter or call a linear-algebra library."""

    def call(*args: Any) -> Any:
        results = jax.jit(function)(*args)
        # XLA marks the smallest loops so by itself. Without the mark the results are the same.
        return set_xla_metadata(results, xla_cpu_small_call="true", inlineable="false")

    return cast(Function, call)
