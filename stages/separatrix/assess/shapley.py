"""Shapley values by column: how much each moves an answer, from an average row's to this row's."""

from collections.abc import Callable, Sequence
from itertools import permutations
from math import factorial

import numpy as np

WORK = 2.5e7  # multiplications for one row
FEWEST_ORDERS, MOST_ORDERS = 2, 32
BATCH_CELLS = 2**21


def column_orders(columns: int, cost: int) -> np.ndarray:
    """Orders × columns: all of them if they are few, or else a fixed sample.

    Each is followed by its reverse, which makes the values exact wherever columns interact only in
    pairs. `cost` is the multiplications in one answer.
    """
    allowed = int(np.clip(WORK / (cost * columns), FEWEST_ORDERS, MOST_ORDERS))
    if factorial(min(columns, 10)) <= allowed:
        return np.array(list(permutations(range(columns))))
    rng = np.random.default_rng(0)
    drawn = np.array([rng.permutation(columns) for _ in range(allowed // 2)])
    return np.concatenate([drawn, drawn[:, ::-1]])


def shapley(
    answers: Callable[[np.ndarray], np.ndarray],
    x: np.ndarray,
    baseline: np.ndarray,
    inputs: Sequence[Sequence[int]],
    orders: np.ndarray,
    contrast: np.ndarray | None = None,
) -> np.ndarray:
    """Rows × columns. A row's values add up to its answer less the baseline's.

    `inputs` lists each column's places in a row. `answers` gives rows × outputs, and `contrast`,
    rows × outputs, weighs those into the one answer that is explained.
    """
    column_of = np.empty(x.shape[1], int)
    for column, places in enumerate(inputs):
        column_of[list(places)] = column

    def answer(tables: np.ndarray) -> np.ndarray:
        """From tables × rows × inputs to tables × rows."""
        outputs = answers(tables.reshape(-1, x.shape[1])).reshape(*tables.shape[:2], -1)
        return np.asarray(
            outputs.sum(axis=2) if contrast is None else (outputs * contrast).sum(axis=2)
        )

    values = np.zeros((len(inputs), len(x)))
    if not len(x):
        return values.T
    start, end = answer(np.stack([np.broadcast_to(baseline, x.shape), x]))
    together = max(BATCH_CELLS // x.size, 1)
    for order in orders:
        turn = np.argsort(order)[column_of]
        path = [start[None]]
        for first in range(1, len(order), together):
            taken = np.arange(first, min(first + together, len(order)))
            path.append(answer(np.where(turn < taken[:, None, None], x, baseline)))
        values[order] += np.diff(np.concatenate([*path, end[None]]), axis=0)
    return values.T / len(orders)
