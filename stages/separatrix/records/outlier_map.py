"""The map of a table with no label. Images are up × across."""

import numpy as np

from separatrix.records.maps import Axis
from separatrix.records.record import Record


class GroupLayer(Record, frozen=True):
    """−1 is no group."""

    of_points: np.ndarray
    image: np.ndarray


class OutlierMap(Record, frozen=True):
    axes: list[Axis]
    on_columns: bool  # the table's own, or else a plane through them
    low: np.ndarray  # the centres of the first and last pixels
    high: np.ndarray
    table_rows: int
    points: np.ndarray  # of the rows that are drawn
    flagged: np.ndarray  # which of those are outliers
    hidden_outliers: int  # those whose place on the map is inside the boundary
    scores: np.ndarray  # an image; the boundary is at 1
    groups: GroupLayer | None
