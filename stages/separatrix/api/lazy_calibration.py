"""Probabilities for an estimator whose scores are margins, worked out only if they are asked for."""

from typing import Any

import numpy as np

from separatrix.core.sampling import deal
from separatrix.core.threads import in_threads
from separatrix.models.common.family import Family, Rows
from separatrix.tasks.calibration import Calibration, fit_calibration

FOLDS = 5


class LazyCalibration:
    """Holds a copy of the training rows until it has cross-validated on them, and no longer."""

    def __init__(
        self, family: Family, choice: dict[str, Any], rows: Rows, class_weights: np.ndarray
    ) -> None:
        self._family, self._choice, self._class_weights = family, choice, class_weights
        self._state: Rows | Calibration = rows._replace(x=rows.x.copy())

    def get(self) -> Calibration:
        state = self._state
        if isinstance(state, Rows):
            state = self._state = self._cross_validate(state.take(np.flatnonzero(state.weight)))
        return state

    def _cross_validate(self, rows: Rows) -> Calibration:
        fold = deal(rows.y, None, np.random.default_rng(0)).place % FOLDS
        scores = np.zeros((len(rows.y), rows.classes))

        def score(held: np.ndarray) -> None:
            fit = self._family.fit(rows._replace(weight=rows.weight * ~held), self._choice)
            scores[held] = fit.scorer.scores(rows.x[held])

        in_threads(score, [fold == number for number in np.unique(fold)])
        return fit_calibration(scores, rows.y, rows.weight / self._class_weights[rows.y])


def never_against(logits: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Where another class would be more probable than the predicted one, level the two."""
    rows = np.arange(len(logits))
    level = (logits[rows, predicted] + logits.max(axis=1)) / 2
    levelled = np.minimum(logits, level[:, None] - 1e-9)
    levelled[rows, predicted] = level
    return np.asarray(levelled)
