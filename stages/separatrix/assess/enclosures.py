"""Support vector clustering at one kernel width (Ben-Hur, Horn, Siegelmann and Vapnik, 2001).

Two rows are together if the segment between them stays inside the one-class SVM's boundary. Only
the segments between neighbours are tried, with those of the shortest tree that spans all rows.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from separatrix.assess.one_class import one_class_svm
from separatrix.solvers.kernel.expansion import expansion
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.small_duals import MAX_ROWS

NONE = -1  # the group of a row that is in none
NEIGHBOURS = 8
STOPS = (0.5, 0.25, 0.75)  # where a segment is tested
# Support vectors lie on the boundary itself, and the kernel sum sags a little between them.
INSIDE_FROM = 0.98


class Graph(NamedTuple):
    x: np.ndarray  # centred
    segments: np.ndarray  # pairs of rows


class Enclosures(NamedTuple):
    group: np.ndarray  # for each row, from 0; NONE outside the boundary, or in too small a piece
    enclosed: int  # rows inside the boundary

    @property
    def group_count(self) -> int:
        return int(self.group.max() + 1)

    @property
    def grouped(self) -> int:
        return int(np.sum(self.group != NONE))


def neighbour_graph(x: np.ndarray) -> Graph:
    distances = squareform(pdist(x))
    neighbours = min(NEIGHBOURS, len(x) - 1)
    nearest = np.argpartition(distances, neighbours, axis=1)[:, : neighbours + 1]
    near = np.column_stack([np.repeat(np.arange(len(x)), neighbours + 1), nearest.ravel()])
    # SciPy takes a distance of zero for no link. A constant added to all leaves the same tree.
    lengths = np.triu(distances / (distances.max() or 1) + 1, k=1)
    tree = np.column_stack(minimum_spanning_tree(lengths).nonzero())
    pairs = np.unique(np.sort(np.vstack([near, tree]), axis=1), axis=0)
    return Graph(x - x.mean(axis=0), pairs[pairs[:, 0] != pairs[:, 1]])


def enclosures(graph: Graph, gamma: float, nu: float, least_rows: int) -> Enclosures:
    """The graph may have up to MAX_ROWS rows."""
    x = graph.x
    solution = one_class_svm(x, gamma, nu)
    support = np.flatnonzero(solution.beta)

    def inside(points: np.ndarray) -> np.ndarray:
        beta = solution.beta[support]
        sums = expansion(Kernel(gamma), x[support], beta, points, MAX_ROWS, np.float32)
        return np.asarray(sums >= -solution.bias * INSIDE_FROM)

    enclosed = inside(x)
    links = graph.segments[enclosed[graph.segments].all(axis=1)]
    for stop in STOPS:
        links = links[inside((1 - stop) * x[links[:, 0]] + stop * x[links[:, 1]])]
    linked = coo_array((np.ones(len(links)), links.T), shape=(len(x), len(x)))
    piece = connected_components(linked, directed=False)[1]
    counted = enclosed & (np.bincount(piece)[piece] >= least_rows)
    group = np.full(len(x), NONE)
    group[counted] = np.unique(piece[counted], return_inverse=True)[1]
    return Enclosures(group, int(enclosed.sum()))
