"""How good a candidate's held-out scores are, row by row, so that two can be compared in pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.tasks.calibration import fit_calibration
from separatrix.tasks.classification import Classification
from separatrix.tasks.probability import log_softmax
from separatrix.tasks.regression import Regression, fit_line

CALIBRATION_CELLS = 50_000  # enough for a scale and the intercepts
FLAWLESS = 3.0  # a summed log loss under this is less than one confident mistake would add


def _auc_credit(y: np.ndarray, log_probabilities: np.ndarray) -> np.ndarray:
    """Each row's share of the area under the ROC curve, of each class against the rest.

    A row earns the share of the other side's rows that it is in the right order with. Half of the
    area is given to each side.
    """
    present = np.unique(y)
    if len(present) < 2:
        return np.full(len(y), 0.5 / len(y))
    credit = np.zeros(len(y))
    for c in present:
        for side, sign in ((y == c, 1), (y != c, -1)):
            merit = sign * log_probabilities[:, c]
            others = np.sort(merit[~side])
            beaten = sum(np.searchsorted(others, merit[side], end) for end in ("left", "right")) / 2
            credit[side] += beaten / len(others) / side.sum()
    return credit / (2 * len(present))


class ClassMeasure(NamedTuple):
    """Credit is higher for the better candidate, so that of the log loss is negative."""

    name: str  # log_loss, roc_auc, accuracy or balanced_accuracy
    task: Classification

    def credit(self, truth: Sequence[np.ndarray], scores: Sequence[np.ndarray]) -> np.ndarray:
        """For the rows of some folds, in turn. It adds up to the mean over those folds.

        The scores are first calibrated and decided as the final model's will be, so that margins
        and logits compete on equal terms, with or without class weights.
        """
        y, pooled = np.concatenate(truth), np.concatenate(scores)
        some = slice(None, None, pooled.size // CALIBRATION_CELLS + 1)
        calibration = fit_calibration(pooled[some], y[some], np.ones(len(y[some])))
        by_fold = [
            self._of_fold(own, calibration.logits(each), y)
            for own, each in zip(truth, scores, strict=True)
        ]
        return np.concatenate(by_fold) / len(by_fold)

    def _of_fold(self, y: np.ndarray, logits: np.ndarray, all_y: np.ndarray) -> np.ndarray:
        if self.name == "log_loss":
            return -self.task.losses(y, logits) / len(y)
        if self.name == "roc_auc":
            return _auc_credit(y, log_softmax(logits))
        return self.task.credit(y, self.task.decision(all_y).choose(logits))

    def level(self, best: float, rows: int) -> float:
        """The lowest total that ties with the best one, on this many rows."""
        if self.name == "log_loss":
            return min(best - max(0.25 / rows, 0.0001), -FLAWLESS / rows)
        if self.name == "roc_auc":
            return best - max(0.25 / rows, 0.0001)
        return best - max(1.5 / rows, 0.001)

    def shown(self, total: float) -> float:
        return -total if self.name == "log_loss" else total


class SquaredError(NamedTuple):
    """Credit adds up to R²."""

    task: Regression

    def credit(self, truth: Sequence[np.ndarray], scores: Sequence[np.ndarray]) -> np.ndarray:
        """As `ClassMeasure.credit`."""
        line = fit_line(np.concatenate(scores), np.concatenate(truth))
        pairs = zip(truth, scores, strict=True)
        by_fold = [(1 - self.task.losses(y, line.values(each))) / len(y) for y, each in pairs]
        return np.concatenate(by_fold) / len(by_fold)

    def level(self, best: float, rows: int) -> float:
        """Totals from here up count as equal to the best: a quarter of an average row's error."""
        return best - 0.25 * (1 - best) / rows

    def shown(self, total: float) -> float:
        return total


Measure = ClassMeasure | SquaredError
