"""Which columns, and which class, are not as they were in the training rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, kolmogorov

from separatrix.core.groups import independent_rows
from separatrix.records.dataset import Part
from separatrix.records.features import Feature, spans
from separatrix.records.findings import ClassShift

LEVEL = 0.02  # the chance of any false alarm among the columns, and again for the classes
WORTH_NAMING = 0.1  # the share of rows that would have to move to close the difference
COMPARED_ROWS = 20_000
RARE_BELOW = 5  # expected rows, under which values are pooled


class Shift(NamedTuple):
    size: float  # from 0 to 1
    p: float


def _number_shift(before: np.ndarray, after: np.ndarray, evidence: float) -> Shift:
    """Kolmogorov and Smirnov's test. Missing values sort last, and so count as a value."""
    before, after = np.sort(before), np.sort(after)
    points = np.concatenate([before, after])
    below = [np.searchsorted(side, points, "right") / len(side) for side in (before, after)]
    distance = float(np.abs(below[0] - below[1]).max())
    return Shift(distance, float(kolmogorov(distance * np.sqrt(evidence))))


def _category_shift(before: np.ndarray, after: np.ndarray, evidence: float) -> Shift:
    """Pearson's test on values numbered from 0."""
    width = max(before.max(), after.max()) + 1
    counts = np.array([np.bincount(side, minlength=width) for side in (before, after)])
    rare = counts.sum(axis=0) / counts.sum() * evidence < RARE_BELOW
    counts = np.column_stack([counts[:, ~rare], counts[:, rare].sum(axis=1)])
    counts = counts[:, counts.any(axis=0)]
    gaps = counts[0] / len(before) - counts[1] / len(after)
    statistic = evidence * np.sum(gaps**2 / (counts.sum(axis=0) / counts.sum()))
    p = float(chdtrc(len(gaps) - 1, statistic)) if len(gaps) > 1 else 1.0
    return Shift(float(np.abs(gaps).sum() / 2), p)


def _evidence(before: np.ndarray, after: np.ndarray) -> float:
    """nm / (n + m) for the two sets' groups."""
    return 1 / (1 / independent_rows(before) + 1 / independent_rows(after))


def _some_rows(part: Part) -> np.ndarray:
    return np.random.default_rng(0).permutation(len(part.x))[:COMPARED_ROWS]


def moved_columns(before: Part, after: Part, features: Sequence[Feature]) -> list[str]:
    """The largest change first. Dates are passed over: later rows always have later ones."""
    first, second = _some_rows(before), _some_rows(after)
    evidence = _evidence(before.groups[first], after.groups[second])
    dates = {feature.column for feature in features if feature.kind == "date"}
    shifts = []
    for feature, span in zip(features, spans(features), strict=True):
        if feature.column in dates:
            continue
        # In one precision, so that equal values in the two sets stay equal.
        old = feature.decode(before.x[first, span].astype(np.float32))
        new = feature.decode(after.x[second, span].astype(np.float32))
        if feature.numeric:
            shifts.append((_number_shift(old, new, evidence), feature.column))
        else:
            shifts.append((_category_shift(old + 1, new + 1, evidence), feature.column))
    moved = (
        column
        for shift, column in sorted(shifts, reverse=True)
        if shift.p < LEVEL / len(shifts) and shift.size >= WORTH_NAMING
    )
    return list(dict.fromkeys(moved))


def class_shift(before: Part, after: Part, classes: int) -> ClassShift | None:
    shift = _category_shift(before.y, after.y, _evidence(before.groups, after.groups))
    if shift.p >= LEVEL or shift.size < WORTH_NAMING:
        return None
    old, new = (np.bincount(part.y, minlength=classes) / len(part.y) for part in (before, after))
    grown = int(np.argmax(new - old))
    return ClassShift(grown, float(old[grown]), float(new[grown]))
