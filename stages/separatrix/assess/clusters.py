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
LASTING = 7  # narrowings in a row
BRIEF = 3  # so many are enough for a division that parts next to no neighbours
CLEAN_CUT = 0.03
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


def _completed(x: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Rows outside the boundary join the nearest group, as Ben-Hur et al. have it."""
    members = group != NONE
    search = NearestNeighbors(n_neighbors=1).fit(x[members])
    return np.asarray(group[members][search.kneighbors(x, return_distance=False)[:, 0]])


def _leak(graph: Graph, part: np.ndarray) -> float:
    """Of a part's segments, the share that lead out of it; for the worst part."""
    ends = part[graph.segments]
    crossing = ends[:, 0] != ends[:, 1]
    leaving = np.bincount(ends[crossing].ravel(), minlength=part.max() + 1)
    staying = np.bincount(ends[~crossing, 0], minlength=part.max() + 1)
    return float(np.max(leaving / (leaving + staying)))


def _division(x: np.ndarray, least_rows: int, whole_table: bool) -> np.ndarray | None:
    """Each row's part, in the credible division whose number of parts holds over the most widths."""
    if len(x) < 2 * least_rows or not np.ptp(x, axis=0).any():
        return None
    graph = neighbour_graph(x)
    ladders = (_while_intact(graph, nu, least_rows) for nu in NUS)
    runs = [
        list(run)
        for ladder in ladders
        for count, run in groupby(ladder, lambda found: found.group_count)
        if count > 1
    ]
    for run in sorted(runs, key=len, reverse=True):
        part = _completed(x, max(run, key=lambda found: found.grouped).group)
        if len(run) >= LASTING:
            return part
        # Every part is another chance to be fooled, so only the whole table gets this allowance.
        if whole_table and len(run) >= BRIEF and _leak(graph, part) <= CLEAN_CUT:
            return part
    return None


def _divided(x: np.ndarray, least_rows: int) -> np.ndarray:
    group = np.zeros(len(x), int)
    pending = [np.arange(len(x))]
    while pending:
        rows = pending.pop()
        part = _division(x[rows], least_rows, whole_table=len(rows) == len(x))
        if part is not None:
            group[rows] = group.max() + 1 + part
            pending += [rows[part == each] for each in range(part.max() + 1)]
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
