"""The rows that a network trains on, and the order in which it meets them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from jax import Array

from separatrix.solvers.runtime import bucket, ceil_div, gpu, on_device, pad
from separatrix.solvers.shapes import Float, Int

ROUND = 100  # steps in one compiled call
GPU_FROM = 2e8  # multiplications, which take a CPU far longer than a step's launches take a GPU


class Table(NamedTuple):
    x: Float[Array, "rows features"]
    y: Int[Array, " rows"]
    weight: Float[Array, " rows"]

    def take(self, rows: Int[Array, " batch"]) -> "Table":
        return Table(*(column.at[rows].get(mode="promise_in_bounds") for column in self))


def device_table(
    x: np.ndarray, y: np.ndarray, weight: np.ndarray, dtype: Any, step_work: int = 0
) -> Table:
    """Padded to a shared size, with a mean weight of 1 among the rows that have any.

    Training runs where its table is. `step_work` is a batch's rows times the network's weights.
    """
    size = bucket(len(x))
    weight = weight / weight[weight > 0].mean()
    padded = (
        pad(x, size, dtype),
        pad(y, size, dtype if y.dtype.kind == "f" else np.int32),
        pad(weight, size, dtype),
    )
    return Table(*on_device(padded, gpu() if step_work >= GPU_FROM else None))


def minibatches(
    rows: Int[np.ndarray, " rows"], batch: int, rng: np.random.Generator
) -> Iterator[Int[np.ndarray, "steps batch"]]:
    """Rounds of batches that pass over `rows` in a new order each epoch."""
    size = ROUND * batch
    waiting = rows[:0]
    while True:
        if len(waiting) < size:
            epochs = np.tile(rows, (ceil_div(size, len(rows)), 1))
            waiting = np.concatenate([waiting, rng.permuted(epochs, axis=1).ravel()])
        yield waiting[:size].reshape(ROUND, batch).astype(np.uint32)
        waiting = waiting[size:]
