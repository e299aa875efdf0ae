"""Classification as a task: its target, loss, metric, baseline, calibration and decision."""

from math import erfc

import numpy as np

from separatrix.records.record import Kind
from separatrix.tasks.calibration import Calibration, fit_calibration
from separatrix.tasks.decision import Decision
from separatrix.tasks.probability import log_softmax

IMBALANCED_FROM = 0.85  # the largest class's share of the rows


def row_shares(y: np.ndarray, balanced: bool) -> np.ndarray:
    """Weights that sum to 1: equal for each row, or equal for each class present."""
    if not balanced:
        return np.full(len(y), 1 / len(y))
    counts = np.bincount(y)
    return np.asarray(1 / (counts[y] * np.count_nonzero(counts)))


class Classification(Kind, frozen=True):
    """The target `y` holds class numbers, and a model gives a score for each class."""

    classes: int
    metric: str  # accuracy or balanced_accuracy
    weighted: bool  # whether each class counts equally in the training loss

    @classmethod
    def for_labels(
        cls, y: np.ndarray, classes: int, metric: str, class_weight: str
    ) -> "Classification":
        """Settles what `search.metric` and `search.class_weight` leave on auto."""
        if metric == "auto":
            imbalanced = np.bincount(y).max() >= IMBALANCED_FROM * len(y)
            metric = "balanced_accuracy" if imbalanced else "accuracy"
        if class_weight == "auto":
            return cls(classes, metric, weighted=metric == "balanced_accuracy")
        return cls(classes, metric, weighted=class_weight == "balanced")

    @property
    def balanced(self) -> bool:
        """Whether each class counts equally in the metric."""
        return self.metric == "balanced_accuracy"

    def training_weights(self, y: np.ndarray) -> np.ndarray:
        return row_shares(y, True) * len(y) if self.weighted else np.ones(len(y))

    def losses(self, y: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """Each row's log loss."""
        return -log_softmax(logits)[np.arange(len(y)), y]

    def shares(self, y: np.ndarray) -> np.ndarray:
        """How much each row counts in the metric."""
        return row_shares(y, self.balanced)

    def credit(self, y: np.ndarray, predicted: np.ndarray | int) -> np.ndarray:
        """Each row's contribution to the metric."""
        return np.asarray(self.shares(y) * (predicted == y))

    def score(self, y: np.ndarray, predicted: np.ndarray | int) -> float:
        return float(self.credit(y, predicted).sum())

    def baseline(self, y: np.ndarray) -> int:
        """The class to guess. Of equally large ones, the first seen, whatever it is called."""
        return int(y[np.bincount(y)[y].argmax()])

    def chance_p(self, y: np.ndarray, predicted: np.ndarray) -> float:
        """One-sided p that cross-validated predictions of random labels agree with them this often.

        It is the test of kappa at twice the variance: two close rows in different folds each
        predict the other, so one lucky pair of labels counts twice.
        """
        actual = np.bincount(y, minlength=self.classes) / len(y)
        called = np.bincount(predicted, minlength=self.classes) / len(y)
        expected = actual @ called
        variance = 2 * (expected + expected**2 - (actual * called) @ (actual + called)) / len(y)
        excess = np.mean(y == predicted) - expected - 0.5 / len(y)
        return erfc(excess / np.sqrt(2 * variance)) / 2 if variance > 1e-15 else 1.0

    def calibration(self, scores: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Calibration:
        """From out-of-fold scores."""
        return fit_calibration(scores, y, weight)

    def decision(self) -> Decision:
        return Decision.most_probable(self.classes)
