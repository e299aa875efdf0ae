"""Regression as a task: its target, loss, metric, baseline, calibration and intervals.

The families fit the standardised target as they would two classes' decision value: a model gives
two scores, and the prediction is a straight function of the second less the first.
"""

from collections.abc import Sequence
from math import erfc

import numpy as np

from separatrix.core.groups import independent_rows, likeness
from separatrix.records.record import Kind, Record
from separatrix.records.training import Folds
from separatrix.tasks.decision import Decision


class Line(Record, frozen=True):
    """From a model's two scores to the target's own unit."""

    slope: float
    intercept: float

    def values(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(self.slope * (scores[:, 1].astype(float) - scores[:, 0]) + self.intercept)


def fit_line(scores: np.ndarray, y: np.ndarray) -> Line:
    """Least squares, which undoes a penalty's shrinking and an SVM's lean toward the median.

    The slope never goes under a little above zero: a model that is wrong is not turned around.
    """
    value = Line(1.0, 0.0).values(scores)
    deviation = value - value.mean()
    spread = float(deviation @ deviation)
    if not spread > 1e-20 * (value @ value):
        return Line(0.0, float(y.mean()))
    least = 0.01 * y.std() / value.std()
    slope = max(float(deviation @ (y - y.mean())) / spread, float(least))
    return Line(slope, float(y.mean() - slope * value.mean()))


def _ranks(values: np.ndarray) -> np.ndarray:
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[place])


class Regression(Kind, frozen=True):
    """The target `y` holds numbers. The metric is R², against the training rows' variance."""

    mean: float
    deviation: float

    @classmethod
    def for_target(cls, y: np.ndarray) -> "Regression":
        return cls(float(y.mean()), float(y.std()))

    @property
    def metric(self) -> str:
        return "r2"

    def standardised(self, y: np.ndarray) -> np.ndarray:
        return (y - self.mean) / self.deviation

    def values(self, log_odds: np.ndarray) -> np.ndarray:
        """The inverse of `standardised`."""
        return self.mean + self.deviation * log_odds

    def losses(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """Each row's squared error, as a share of the variance."""
        return np.asarray(((y - predicted) / self.deviation) ** 2)

    def shares(self, y: np.ndarray) -> np.ndarray:
        return np.full(len(y), 1 / len(y))

    def score(self, y: np.ndarray, predicted: np.ndarray | float) -> float:
        return 1 - float(self.losses(y, np.asarray(predicted)).mean())

    def fold_scores(self, y: Sequence[np.ndarray], predicted: Sequence[np.ndarray]) -> list[float]:
        return list(map(self.score, y, predicted))

    def measured(
        self, y: np.ndarray, logits: np.ndarray, decision: Decision
    ) -> tuple[float, float]:
        """The score and the mean loss, from a model's `as_classifier`."""
        score = self.score(y, self.values(logits[:, 1] - logits[:, 0]))
        return score, 1 - score

    def score_error(self, y: np.ndarray, predicted: np.ndarray, usual: float) -> float:
        """The standard error of the score on these rows, were they independent."""
        return float(self.losses(y, predicted).std() / np.sqrt(len(y)))

    def baseline(self, y: np.ndarray) -> float:
        return float(y.mean())

    def chance_p(self, y: np.ndarray, predicted: np.ndarray, groups: np.ndarray) -> float:
        """One-sided p of Spearman's correlation, its variance widened as for classes."""
        truth, guess = _ranks(y), _ranks(predicted)
        if not truth.std() or not guess.std():
            return 1.0
        companions = len(y) / independent_rows(groups) - 1
        halves = [(ranks > len(y) / 2).astype(int) for ranks in (truth, guess)]
        # Sheppard's formula, from how often two rows lie in the same half to their correlation.
        alike = np.prod([np.sin(np.pi / 2 * likeness(half, groups)) for half in halves])
        variance = 2 * (1 + companions * alike) / (len(y) - 1)
        return erfc(np.corrcoef(truth, guess)[0, 1] / np.sqrt(2 * variance)) / 2

    def calibration(self, scores: Sequence[np.ndarray], folds: Folds, y: np.ndarray) -> Line:
        """From each fold's held-out scores. `y` is for all the training rows."""
        return fit_line(np.concatenate(scores), y[np.concatenate(folds.held_rows())])

    def held_out_answers(
        self, scores: Sequence[np.ndarray], folds: Folds, y: np.ndarray
    ) -> list[np.ndarray]:
        """Each fold's predictions, from scores that have no calibration yet."""
        return list(map(self.calibration(scores, folds, y).values, scores))
