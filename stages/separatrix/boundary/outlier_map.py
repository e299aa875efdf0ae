"""The outlier score and the groups over a surface through the table, as arrays."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from separatrix.assess.outliers import Outliers
from separatrix.boundary.axes import describe_axes
from separatrix.boundary.grid import BATCH_CELLS, window_around
from separatrix.boundary.surfaces import Surface, planes, through_columns
from separatrix.records.features import Feature
from separatrix.records.outlier_map import GroupLayer, OutlierMap

RESOLUTION = 151
PADDING = 0.08
PLANE_ROWS = 5000
DRAWN_ROWS = 4000
DRAWN_OUTLIERS = 150  # beside those; more would hide them


class Groups(NamedTuple):
    of_rows: np.ndarray
    of_points: Callable[[np.ndarray], np.ndarray]


def _surface(features: Sequence[Feature], x: np.ndarray) -> Surface:
    if len(features) <= 2 and all(feature.numeric for feature in features):
        return through_columns(features, range(len(features)), x)
    return planes(features, x[:: len(x) // PLANE_ROWS + 1].astype(float), [])[0]


def _rows_to_draw(found: Outliers) -> np.ndarray:
    """A sample of the usual rows, and the oddest of the outliers."""
    usual = np.random.default_rng(0).permutation(np.flatnonzero(~found.flagged))[:DRAWN_ROWS]
    oddest = np.argsort(-found.scores, kind="stable")[: min(found.flagged.sum(), DRAWN_OUTLIERS)]
    return np.concatenate([usual, oddest])


def outlier_map(
    features: Sequence[Feature], x: np.ndarray, found: Outliers, groups: Groups | None
) -> OutlierMap:
    surface = _surface(features, x)
    drawn = _rows_to_draw(found)
    points = surface.place(x[drawn])
    window = window_around(surface, points, PADDING, RESOLUTION)

    def answers(function: Callable[[np.ndarray], np.ndarray], at: np.ndarray) -> np.ndarray:
        batches = np.array_split(at, len(at) * x.shape[1] // BATCH_CELLS + 1)
        return np.concatenate([function(surface.inputs(batch)) for batch in batches])

    def image(function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return window.image([answers(function, window.centres(np.arange(RESOLUTION**2)))])

    flagged = found.flagged[drawn]
    flagged_there = answers(found.committee.scores, points) > 1
    if surface.kind == "columns" and len(features) == 1:
        points[:, 1] = np.random.default_rng(0).uniform(-1, 1, len(points)) * surface.scatter[1]
    return OutlierMap(
        axes=describe_axes(surface, features, x),
        on_columns=surface.kind == "columns",
        low=window.low,
        high=window.high,
        table_rows=len(x),
        points=points,
        flagged=flagged,
        hidden_outliers=int(np.sum(flagged & ~flagged_there)),
        scores=image(found.committee.scores),
        groups=GroupLayer(groups.of_rows[drawn], image(groups.of_points)) if groups else None,
    )
