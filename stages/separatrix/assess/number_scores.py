"""Scores of predicted numbers against the true ones."""

import numpy as np

from separatrix.assess.scores import Z95, confusion
from separatrix.core.groups import independent_rows
from separatrix.records.dataset import Part
from separatrix.records.findings import ErrorSheet, Interval, range_of
from separatrix.tasks.spread import Bounds

RANGES = 8


def range_edges(y: np.ndarray) -> list[float]:
    """Round numbers that cut the values into ranges of about equal counts."""
    cuts = np.unique(np.quantile(y, np.arange(1, RANGES) / RANGES))
    steps = np.diff(np.unique([y.min(), *cuts, y.max()]))
    return [*map(float, np.unique(cuts.round(-int(np.floor(np.log10(steps.min()))))))]


def error_sheet(
    part: Part, predicted: np.ndarray, edges: list[float], bounds: Bounds | None = None
) -> ErrorSheet:
    y, sizes = part.y, np.abs(part.y - predicted)
    mae, squared = float(sizes.mean()), float(np.mean(sizes**2))
    doubt = Z95 * float(sizes.std() / np.sqrt(independent_rows(part.groups)))
    return ErrorSheet(
        mae=mae,
        interval=Interval(max(mae - doubt, 0.0), mae + doubt),
        rmse=squared**0.5,
        r2=1 - squared / float(y.var()) if np.ptp(y) else None,
        coverage=float(np.mean((bounds.lower <= y) & (y <= bounds.upper))) if bounds else None,
        width=float(np.median(bounds.upper - bounds.lower)) if bounds else None,
        confusion=confusion(
            range_of(y, edges), range_of(predicted, edges), len(edges) + 1
        ).tolist(),
    )


def last_values(train: Part, test: Part) -> np.ndarray:
    """For each test row, the target at the latest time before its own; of several rows, the mean."""
    (column,) = test.times
    times = np.concatenate([train.times[column], test.times[column]])
    moment = np.unique(times, return_inverse=True)[1]
    means = np.bincount(moment, np.concatenate([train.y, test.y])) / np.bincount(moment)
    return np.asarray(means[moment[len(train.y) :] - 1])
