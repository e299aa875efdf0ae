"""Which columns make a row odd."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors

from separatrix.assess.outliers import Outliers
from separatrix.assess.shapley import column_orders, shapley

EXPLAINED_ROWS = 2000
ORDINARY_ROWS = 2000
PEERS = 5


class Oddness(NamedTuple):
    rows: np.ndarray
    values: np.ndarray  # those rows × columns, in the score's units


def _ordinary_peers(x: np.ndarray, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each of `rows`, the mean of its nearest rows in the less odd half of the table.

    The whole table's mean would not do: between two groups, or inside a ring, it is odd itself.
    """
    half = np.argsort(scores, kind="stable")[: len(x) // 2]
    ordinary = x[half[:: len(half) // ORDINARY_ROWS + 1]]
    search = NearestNeighbors(n_neighbors=min(PEERS, len(ordinary))).fit(ordinary)
    return np.asarray(ordinary[search.kneighbors(x[rows], return_distance=False)].mean(axis=1))


def oddness(x: np.ndarray, found: Outliers, inputs: Sequence[Sequence[int]]) -> Oddness:
    """Shapley values of the score, for every outlier and for the next oddest rows."""
    count = max(EXPLAINED_ROWS, int(found.flagged.sum()))
    rows = np.argsort(-found.scores, kind="stable")[:count]
    peers = _ordinary_peers(x, found.scores, rows)
    orders = column_orders(len(inputs), found.committee.cost)
    return Oddness(rows, shapley(found.committee.scores, x[rows], peers, inputs, orders))
