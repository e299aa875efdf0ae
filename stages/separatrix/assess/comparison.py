"""Whether one model's lead over another is more than luck."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import bdtr, stdtrit


def corrected_difference(
    first: Sequence[float], second: Sequence[float], held_rows: float, train_rows: float
) -> tuple[float, float, float]:
    """Mean of paired fold differences, and its 95% interval (Nadeau and Bengio, 2003).

    Folds share training rows, so the variance is s² (1/folds + held/train), not s²/folds.
    """
    gaps = np.subtract(first, second)
    # Small folds can tie exactly by luck; the spread is never taken as under half a row.
    variance = max(gaps.var(ddof=1), (0.5 / held_rows) ** 2)
    half = stdtrit(len(gaps) - 1, 0.975) * np.sqrt(
        variance * (1 / len(gaps) + held_rows / train_rows)
    )
    return (
        float(gaps.mean()),
        max(float(gaps.mean() - half), -1.0),
        min(float(gaps.mean() + half), 1.0),
    )


def judge(gain: float, low: float, high: float, margin: float) -> str:
    if low > 0 and gain > margin:
        return "better"
    if high < 0 and gain < -margin:
        return "worse"
    return "practically the same" if -margin <= low and high <= margin else "cannot tell"


def mcnemar(first_only: int, second_only: int) -> float:
    """Exact two-sided p from the counts of rows that just one of two models gets right."""
    total = first_only + second_only
    return min(1.0, 2 * float(bdtr(min(first_only, second_only), total, 0.5))) if total else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(map(float, np.minimum(stepped, 1)[np.argsort(order)]))


def paired_tests(right: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    """McNemar's test for each pair of models, given which rows each gets right."""
    names = list(right)
    pairs = [(a, b) for i, a in enumerate(names) for b in names[i + 1 :]]
    counts = [
        (int(np.sum(right[a] & ~right[b])), int(np.sum(right[b] & ~right[a]))) for a, b in pairs
    ]
    adjusted = holm([mcnemar(*count) for count in counts])
    return [
        {"models": m, "only": c, "p": p} for m, c, p in zip(pairs, counts, adjusted, strict=True)
    ]
