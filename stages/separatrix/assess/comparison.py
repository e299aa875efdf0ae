"""Whether one model's lead over another is more than luck."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import bdtr, stdtrit

from separatrix.records.findings import Comparison, FoldFacts, Interval, Outcome, PairedTest


def _outcome(gain: float, interval: Interval, margin: float) -> Outcome:
    if interval.low > 0 and gain > margin:
        return "better"
    if interval.high < 0 and gain < -margin:
        return "worse"
    if -margin <= interval.low and interval.high <= margin:
        return "practically the same"
    return "cannot tell"


def _doubt(gaps: np.ndarray, folds: FoldFacts, level: float) -> float:
    """How far the mean gap may overstate the truth, at this one-sided level.

    Shuffled folds train on each other's rows, so Nadeau and Bengio (2003) take the variance as
    s² (1/folds + held/train). Forward folds score only rows that no earlier fold has seen.
    """
    # Small folds can tie exactly by luck; the spread is never taken as under half a row.
    spread = max(gaps.var(ddof=1), (0.5 / folds.held_rows) ** 2)
    overlap = 0 if folds.forward else folds.held_rows / folds.train_rows
    return float(stdtrit(len(gaps) - 1, level) * np.sqrt(spread * (1 / len(gaps) + overlap)))


def steadily_ahead(first: Sequence[float], second: Sequence[float], folds: FoldFacts) -> bool:
    gaps = np.subtract(first, second)
    return bool(gaps.mean() > _doubt(gaps, folds, 0.95))


def compare(
    first: Sequence[float], second: Sequence[float], folds: FoldFacts, margin: float
) -> Comparison:
    """The mean of paired fold differences, with its interval."""
    gaps = np.subtract(first, second)
    half = _doubt(gaps, folds, 0.975)
    gain = float(gaps.mean())
    # A share cannot gain more than all; R², which has no floor, can.
    limit = 1.0 if abs(gain) <= 1 else np.inf
    interval = Interval(max(gain - half, -limit), min(gain + half, limit))
    return Comparison(gain, interval, _outcome(gain, interval, margin))


def mcnemar(first_only: int, second_only: int) -> float:
    """Exact two-sided p from the counts of rows that just one of two models gets right."""
    total = first_only + second_only
    return min(1.0, 2 * float(bdtr(min(first_only, second_only), total, 0.5))) if total else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(map(float, np.minimum(stepped, 1)[np.argsort(order)]))


def paired_tests(right: Mapping[str, np.ndarray], groups: np.ndarray) -> list[PairedTest]:
    """McNemar's test for each pair of models, given which rows each gets right.

    A group has one vote, for the model that gets more of its rows right.
    """
    hits = {name: np.bincount(groups, mask) for name, mask in right.items()}

    def alone(name: str, other: str) -> int:
        return int(np.sum(hits[name] > hits[other]))

    pairs = list(combinations(right, 2))
    adjusted = holm([mcnemar(alone(a, b), alone(b, a)) for a, b in pairs])
    return [
        PairedTest(a, b, alone(a, b), alone(b, a), p)
        for (a, b), p in zip(pairs, adjusted, strict=True)
    ]
