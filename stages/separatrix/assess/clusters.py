"""Groups of rows, with neither their number nor the kernel's width given.

As the kernel narrows, the boundary falls into more and more pieces. A real division lasts over many
widths, and one that comes of chance does not. Each part is then divided again on its own scale, so
groups may differ in density.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors

from separatrix.assess.enclosures import NONE, Enclosures, Graph, enclosures, neighbour_graph
from separatrix.core.errors import InputError
from separatrix.solvers.kernel.kernels import natural_gamma

FIT_ROWS = 2000
LEAST_ROWS = 8  # in a group
LEAST_SHARE = 0.01
# Few rows left outside keeps a sparse group; many cuts the bridge between groups that touch.
NUS = (0.05, 0.4)
NARROWINGS = 2 ** np.arange(0, 12, 0.5)  # times the natural gamma
# Narrowings in a row. Every part is another chance to be fooled, so dividing one takes more.
LASTING = 3
LASTING_IN_A_PART = 7
INTACT_SHARE = 0.5  # of the enclosed rows; with fewer in groups, the boundary has crumbled
COMPANY = 5  # a row's isolation is its distance to this many fitted rows
REACH = 3.0  # times the isolation at its group's last decile


class Grouping(NamedTuple):
    """A row takes the group of the nearest fitted row, unless it is too isolated for that group."""

    fitted: NearestNeighbors
    group: np.ndarray  # of each fitted row; 0 is the largest
    reach: np.ndarray  # for each group

    def groups(self, x: np.ndarray) -> np.ndarray:
        distances, nearest = self.fitted.kneighbors(x.astype(float))
        group = self.group[nearest[:, 0]]
        return np.where(distances[:, -1] <= self.reach[group], group, NONE)


def _while_intact(graph: Graph, nu: float, least_rows: int) -> Iterator[Enclosures]:
    for gamma in natural_gamma(graph.x) * NARROWINGS:
        found = enclosures(graph, gamma, nu, least_rows)
        if found.grouped < INTACT_SHARE * found.enclosed:
            return
        yield found


def _lasting_division(x: np.ndarray, least_rows: int, lasting: int) -> Enclosures | None:
    """The division whose number of groups holds over the most widths, if that is enough."""
    if len(x) < 2 * least_rows or not np.ptp(x, axis=0).any():
        return None
    graph = neighbour_graph(x)
    runs = [
        list(run)
        for nu in NUS
        for count, run in groupby(
            _while_intact(graph, nu, least_rows), lambda found: found.group_count
        )
        if count > 1
    ]
    longest = max(runs, key=len, default=[])
    return max(longest, key=lambda found: found.grouped) if len(longest) >= lasting else None


def _completed(x: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Rows outside the boundary join the nearest group, as Ben-Hur et al. have it."""
    members = group != NONE
    search = NearestNeighbors(n_neighbors=1).fit(x[members])
    return np.asarray(group[members][search.kneighbors(x, return_distance=False)[:, 0]])


def _divided(x: np.ndarray, least_rows: int) -> np.ndarray:
    group = np.zeros(len(x), int)
    pending = [np.arange(len(x))]
    while pending:
        rows = pending.pop()
        lasting = LASTING if len(rows) == len(x) else LASTING_IN_A_PART
        if division := _lasting_division(x[rows], least_rows, lasting):
            part = _completed(x[rows], division.group)
            group[rows] = group.max() + 1 + part
            pending += [rows[part == each] for each in range(division.group_count)]
    return group


def _grouping(x: np.ndarray, group: np.ndarray) -> Grouping:
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    group = np.argsort(np.argsort(-sizes, kind="stable"))[group]
    fitted = NearestNeighbors(n_neighbors=min(COMPANY, len(x))).fit(x)
    isolation = fitted.kneighbors(x)[0][:, -1]
    usual = np.array([np.quantile(isolation[group == each], 0.9) for each in range(len(sizes))])
    rounding = 1e-6 * np.abs(x).max()  # in a distance between copies
    return Grouping(fitted, group, REACH * usual + rounding)


def _fitted_rows(x: np.ndarray, seed: int) -> np.ndarray:
    """Sorted first, so that the table's order does not matter."""
    drawn = np.random.default_rng(seed).permutation(len(x))[:FIT_ROWS]
    return np.asarray(x[np.lexsort(x.T)[drawn]], float)


def _least_rows(x: np.ndarray) -> int:
    return max(LEAST_ROWS, round(LEAST_SHARE * len(x)))


def find_groups(x: np.ndarray, seed: int = 0) -> Grouping:
    x = _fitted_rows(x, seed)
    return _grouping(x, _divided(x, _least_rows(x)))


def groups_at(x: np.ndarray, gamma: float, nu: float, seed: int = 0) -> Grouping:
    """The groups of one given boundary."""
    x = _fitted_rows(x, seed)
    found = enclosures(neighbour_graph(x), gamma, nu, _least_rows(x))
    if not found.group_count:
        raise InputError(
            f"With gamma {gamma:g}, the boundary encloses no {_least_rows(x)} rows together. "
            "Lower gamma or nu, or give more rows."
        )
    return _grouping(x, _completed(x, found.group))
