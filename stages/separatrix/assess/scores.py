"""Scores of predictions against labels."""

from math import erfc
from typing import Any

import numpy as np

Z95 = 1.959963984540054


def row_shares(y: np.ndarray, balanced: bool) -> np.ndarray:
    """Weights that sum to 1: equal for each row, or equal for each class present."""
    if not balanced:
        return np.full(len(y), 1 / len(y))
    counts = np.bincount(y)
    return np.asarray(1 / (counts[y] * np.count_nonzero(counts)))


def confusion(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """True classes by predicted classes."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def wilson(right: int, total: int) -> tuple[float, float]:
    """The 95% score interval for a proportion."""
    middle = (right + Z95**2 / 2) / (total + Z95**2)
    half = Z95 * np.sqrt(right * (total - right) / total + Z95**2 / 4) / (total + Z95**2)
    return max(float(middle - half), 0.0), min(float(middle + half), 1.0)


def roc_auc(y: np.ndarray, probabilities: np.ndarray) -> float | None:
    """Each class against the rest, averaged over the classes present; None with only one."""
    present, areas = np.unique(y), []
    for c in present if len(present) > 1 else ():
        own, rest = probabilities[y == c, c], np.sort(probabilities[y != c, c])
        own.sort()
        beaten = np.searchsorted(rest, own, "left") + np.searchsorted(rest, own, "right")
        areas.append(beaten.mean() / 2 / len(rest))
    return float(np.mean(areas)) if areas else None


def reliability(confidence: np.ndarray, right: np.ndarray, shares: np.ndarray) -> list[list[float]]:
    """Mean confidence, share right and rows, in bins of about equal size."""
    count = int(np.clip(len(right) // 20, 1, 10))
    bins = np.array_split(np.argsort(confidence, kind="stable"), count)
    return [
        [*(float(np.average(a[at], weights=shares[at])) for a in (confidence, right)), len(at)]
        for at in bins
    ]


def score_sheet(y: np.ndarray, log_probabilities: np.ndarray, balanced: bool) -> dict[str, Any]:
    """Everything reported on the test rows. An undefined score is None."""
    predicted, classes = log_probabilities.argmax(axis=1), log_probabilities.shape[1]
    counts = confusion(y, predicted, classes)
    hits, actual, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    involved = actual + called > 0
    confidence = np.exp(log_probabilities.max(axis=1))
    return {
        "accuracy": float(hits.sum() / len(y)),
        "interval": wilson(int(hits.sum()), len(y)),
        "balanced_accuracy": float(np.mean(hits[actual > 0] / actual[actual > 0])),
        "macro_f1": float(np.mean(2 * hits[involved] / (actual + called)[involved])),
        "roc_auc": roc_auc(y, log_probabilities),
        "log_loss": float(-log_probabilities[np.arange(len(y)), y].mean()),
        "precision": [float(h / n) if n else None for h, n in zip(hits, called, strict=True)],
        "recall": [float(h / n) if n else None for h, n in zip(hits, actual, strict=True)],
        "confusion": counts.tolist(),
        "reliability": reliability(confidence, predicted == y, row_shares(y, balanced)),
    }


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def chance_p(y: np.ndarray, predicted: np.ndarray, classes: int) -> float:
    """One-sided p that cross-validated predictions of random labels agree with them this often.

    It is the test of kappa at twice the variance: two close rows in different folds each predict
    the other, so one lucky pair of labels counts twice.
    """
    actual, called = (np.bincount(a, minlength=classes) / len(y) for a in (y, predicted))
    expected = actual @ called
    variance = 2 * (expected + expected**2 - (actual * called) @ (actual + called)) / len(y)
    excess = np.mean(y == predicted) - expected - 0.5 / len(y)
    return erfc(excess / np.sqrt(2 * variance)) / 2 if variance > 1e-15 else 1.0
