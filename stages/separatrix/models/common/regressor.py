"""A fitted model of a number, as users meet it: in the target's unit, and with an interval."""

from collections.abc import Sequence
from typing import Generic

import numpy as np

from separatrix.models.common.classifier import Classifier
from separatrix.models.common.scorer import Form
from separatrix.records.record import Kind
from separatrix.tasks.calibration import Calibration
from separatrix.tasks.decision import Decision
from separatrix.tasks.regression import Line, Regression
from separatrix.tasks.spread import Spread


class Regressor(Kind, Generic[Form], frozen=True):
    scorer: Form
    calibration: Line
    spread: Spread
    task: Regression

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return self.scorer.scores(x, exact)

    def answers(self, scores: np.ndarray) -> np.ndarray:
        """The predictions that these scores stand for."""
        return self.calibration.values(scores)

    def predict(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return self.answers(self.scores(x, exact))

    def details(
        self, x: np.ndarray, scores: np.ndarray, classes: Sequence[str]
    ) -> dict[str, np.ndarray]:
        """The columns that go with each prediction."""
        return self.spread.around(x, self.answers(scores))._asdict()

    def losses(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.task.losses(y, self.answers(scores))

    def misses(self, x: np.ndarray, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """The rows that lie outside their intervals."""
        bounds = self.spread.around(x, predicted)
        return np.asarray((y < bounds.lower) | (y > bounds.upper))

    @property
    def as_classifier(self) -> Classifier[Form]:
        """Whether a row is above the mean, with the standardised prediction as its log-odds.

        So the surfaces, directions and reasons that are written for classes serve a number too.
        """
        line, task = self.calibration, self.task
        intercept = (line.intercept - task.mean) / task.deviation
        calibration = Calibration(line.slope / task.deviation, [0.0, intercept])
        return Classifier(self.scorer, [0, 1], calibration, Decision.most_probable(2))
