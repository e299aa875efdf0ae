"""The last step in placing rows on a learned surface.

The encoder's place for a row is only approximate, and near a steep boundary a few pixels turn 60%
into 95%. So each row moves to a pixel close by at which the model answers as it does for the row.
"""

import numpy as np
from scipy.spatial import KDTree

from separatrix.boundary.answers import Answers
from separatrix.boundary.grid import Window
from separatrix.records.maps import Regions

REACH = 4  # a gap of 0.01 in probability is as bad as a move of 4% of the map's side


def settle(points: np.ndarray, own: Answers, window: Window, regions: Regions) -> np.ndarray:
    """Rows whose prediction has no region stay where they are."""
    side = window.high - window.low
    nearest = window.nearest_centres(points)
    settled = points.copy()
    for c in np.intersect1d(own.predicted, regions.winner):
        rows, pixels = own.predicted == c, np.flatnonzero(regions.winner == c)
        centres = window.centres(pixels)
        offered = np.column_stack([centres / side, REACH * regions.probability.ravel()[pixels]])
        wanted = np.column_stack([nearest[rows] / side, REACH * own.probability[rows]])
        best = KDTree(offered, balanced_tree=False).query(wanted)[1]
        # Each keeps its place within a pixel, so that different rows do not merge.
        settled[rows] += centres[best] - nearest[rows]
    return settled
