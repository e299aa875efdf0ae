"""Scores of predictions against labels."""

import numpy as np

from separatrix.core.groups import independent_rows
from separatrix.records.findings import Guessing, Interval, ReliabilityBin, ScoreSheet
from separatrix.tasks.classification import row_shares

Z95 = 1.959963984540054
CLEARLY = 2.5  # standard errors


def confusion(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """True classes by predicted classes."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def wilson(right: float, total: float) -> Interval:
    """The score interval for a proportion."""
    middle = (right + Z95**2 / 2) / (total + Z95**2)
    half = Z95 * np.sqrt(right * (total - right) / total + Z95**2 / 4) / (total + Z95**2)
    return Interval(max(float(middle - half), 0.0), min(float(middle + half), 1.0))


def roc_auc(y: np.ndarray, probabilities: np.ndarray) -> float | None:
    """Each class against the rest, averaged over the classes present; None with only one."""
    present = np.unique(y)
    if len(present) < 2:
        return None
    areas = []
    for c in present:
        own, rest = np.sort(probabilities[y == c, c]), np.sort(probabilities[y != c, c])
        beaten = np.searchsorted(rest, own, "left") + np.searchsorted(rest, own, "right")
        areas.append(beaten.mean() / 2 / len(rest))
    return float(np.mean(areas))


def reliability(
    y: np.ndarray, probabilities: np.ndarray, watched: int | None
) -> list[ReliabilityBin]:
    """How often a class is the true one, against the probability given to it, in equal bins.

    That class is `watched`, or else each row's most probable.
    """
    named = probabilities.argmax(axis=1) if watched is None else np.full(len(y), watched)
    stated, came_true = probabilities[np.arange(len(y)), named], named == y
    count = int(np.clip(len(y) // 20, 1, 10))
    return [
        ReliabilityBin(float(stated[rows].mean()), float(came_true[rows].mean()), len(rows))
        for rows in np.array_split(np.argsort(stated, kind="stable"), count)
    ]


def accuracy_interval(right: np.ndarray, groups: np.ndarray) -> Interval:
    """A group counts as one row, since its rows may be right or wrong together."""
    evidence = independent_rows(groups)
    return wilson(right.mean() * evidence, evidence)


def _ratios(hits: np.ndarray, totals: np.ndarray) -> list[float | None]:
    return [float(hit / total) if total else None for hit, total in zip(hits, totals, strict=True)]


def score_sheet(
    y: np.ndarray,
    groups: np.ndarray,
    predicted: np.ndarray,
    log_probabilities: np.ndarray,
    watched: int | None,
) -> ScoreSheet:
    counts = confusion(y, predicted, log_probabilities.shape[1])
    hits, actual, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    involved = actual + called > 0
    return ScoreSheet(
        accuracy=float(hits.sum() / len(y)),
        interval=accuracy_interval(predicted == y, groups),
        balanced_accuracy=float(np.mean(hits[actual > 0] / actual[actual > 0])),
        macro_f1=float(np.mean(2 * hits[involved] / (actual + called)[involved])),
        roc_auc=roc_auc(y, log_probabilities),
        log_loss=float(-log_probabilities[np.arange(len(y)), y].mean()),
        precision=_ratios(hits, called),
        recall=_ratios(hits, actual),
        confusion=counts.tolist(),
        reliability=reliability(y, np.exp(log_probabilities), watched),
    )


def guessing(y: np.ndarray, groups: np.ndarray, answer: int) -> Guessing:
    right = y == answer
    return Guessing(
        answer,
        accuracy=float(right.mean()),
        interval=accuracy_interval(right, groups),
        balanced_accuracy=float(row_shares(y, True) @ right),
    )
