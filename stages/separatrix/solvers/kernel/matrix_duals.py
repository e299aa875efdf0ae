"""Kernel duals on parts of one table, which stays on the device.

A wide table is given as its rows' inner products, after which its columns no longer matter.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.small_duals import maximise_in_turn
from separatrix.solvers.runtime import OWN_SUMS, bucket, compiled, on_device, pad
from separatrix.solvers.shapes import Float, Int

WIDE = 200  # features
ROWS_IN_A_CALL = 2**15


class Solved(NamedTuple):
    beta: Float[np.ndarray, "problems size"]
    slope: Float[np.ndarray, "problems size"]


@dataclass(frozen=True)
class Table:
    values: Any  # rows × features, or if `multiplied` rows × rows
    multiplied: bool

    def between(self, kernel: Kernel, some: Any, others: Any) -> Any:
        """The kernel's values for two choices of rows, in NumPy or JAX."""
        if not self.multiplied:
            return kernel.matrix(self.values[some], self.values[others])
        squares = self.values.diagonal()
        inner = self.values[some][:, others]
        return kernel.of_products(inner, squares[some], squares[others])


jax.tree_util.register_dataclass(Table, ["values"], ["multiplied"])


@compiled()
def _products(x: Float[Array, "rows features"]) -> Float[Array, "rows rows"]:
    return x @ x.T


def table_of(x: Float[np.ndarray, "rows features"]) -> Table:
    wide = x.shape[1] >= WIDE
    return Table(_products(x) if wide else on_device(x), wide)


def size_for(rows: int) -> int:
    """Few sizes, since each is a program to compile."""
    return bucket(rows) if rows > 512 else max(1 << (rows - 1).bit_length(), 64)


@compiled(options=OWN_SUMS)
def _maximise_each(
    kernel: Kernel,
    table: Table,
    members: Int[Array, "problems size"],
    vectors: Float[Array, "problems 4 size"],
    count: Int[Array, ""],
    tol: Float[Array, ""],
    max_steps: Int[Array, ""],
) -> Float[Array, "problems 3 size"]:
    def gram(problem: Array) -> Array:
        return jnp.asarray(table.between(kernel, members[problem], members[problem]))

    return maximise_in_turn(gram, vectors, count, tol, max_steps)


def solve_all(
    kernel: Kernel,
    table: Table,
    members: Int[np.ndarray, "problems size"],
    vectors: Float[np.ndarray, "problems 4 size"],
    tol: float,
    max_steps: int,
) -> Solved:
    """`members` has each problem's row numbers, and `vectors` its start, p, lower and upper."""
    room, parts = max(ROWS_IN_A_CALL // members.shape[1], 1), []
    for first in range(0, len(members), room):
        some = slice(first, first + room)
        count = len(members[some])
        padded = pad(members[some], room, np.uint32), pad(vectors[some], room)
        results = _maximise_each(kernel, table, *padded, count, tol, max_steps)
        parts.append(np.asarray(results)[:count])
    beta, slope, _ = np.concatenate(parts).transpose(1, 0, 2)
    return Solved(beta, slope)
