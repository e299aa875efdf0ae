"""A separating plane as a rule in the table's own units, short enough to print and true as printed."""

from collections.abc import Sequence

import numpy as np

from separatrix.records.dataset import Part
from separatrix.records.features import Feature
from separatrix.records.findings import Rule, SeparatingPlanes

MAX_COLUMNS = 6
DIGITS = range(2, 18)


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _shortest_between(low: float, high: float) -> float:
    """A number with few digits, well inside the gap."""
    middle = (low + high) / 2
    roundings = (0.0, *(_rounded(middle, digits) for digits in DIGITS))
    return next(value for value in roundings if abs(value - middle) <= (high - low) / 4)


def short_rule(proof: SeparatingPlanes, train: Part, features: Sequence[Feature]) -> Rule | None:
    """For two classes and a few numbers, none of them missing."""
    plain = all(feature.kind == "number" and not feature.flagged for feature in features)
    if len(proof.planes) > 1 or len(features) > MAX_COLUMNS or not plain:
        return None
    table = np.column_stack([f.decode(train.x[:, [i]]) for i, f in enumerate(features)])
    spreads = np.array([feature.spread for feature in features])
    answer = int(proof.pairs[0, 0])
    exact = proof.planes[0, :-1] / spreads
    exact /= np.abs(exact).max()
    # Values rebuilt from the inputs are a little off those in the file.
    dust = np.finfo(train.x.dtype).eps * np.ptp(table, axis=0) + 1e-15 * np.abs(table).max(axis=0)
    for digits in DIGITS:
        weights = [_rounded(weight, digits) for weight in exact]
        heights = table @ weights
        low, high = heights[train.y != answer].max(), heights[train.y == answer].min()
        if high - low > 16 * np.abs(weights) @ dust:
            names = [feature.name for feature in features]
            return Rule(
                answer, dict(zip(names, weights, strict=True)), _shortest_between(low, high)
            )
    return None
