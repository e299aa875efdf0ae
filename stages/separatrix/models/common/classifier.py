"""A fitted model as users meet it: with calibrated probabilities, and one rule for predicting."""

from collections.abc import Sequence
from typing import Generic

import numpy as np

from separatrix.models.common.scorer import Form
from separatrix.records.record import Kind
from separatrix.tasks.calibration import Calibration
from separatrix.tasks.decision import Decision
from separatrix.tasks.probability import log_softmax, softmax


class Classifier(Kind, Generic[Form], frozen=True):
    scorer: Form
    order: list[int]  # for each class as shown, its place among the scorer's outputs
    calibration: Calibration
    decision: Decision

    @classmethod
    def plain(cls, scorer: Form, classes: int) -> "Classifier[Form]":
        """Takes the scores for logits, and predicts the most probable class."""
        order = list(range(classes))
        return cls(scorer, order, Calibration.none(classes), Decision.most_probable(classes))

    @property
    def classes(self) -> int:
        return len(self.order)

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return self.scorer.scores(x, exact)[:, self.order]

    def logits(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return self.calibration.logits(self.scores(x, exact))

    def probabilities(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return np.asarray(softmax(self.logits(x, exact)))

    def answers(self, scores: np.ndarray) -> np.ndarray:
        """The predictions that these scores stand for."""
        return self.decision.choose(self.calibration.logits(scores))

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.answers(self.scores(x))

    def details(
        self, x: np.ndarray, scores: np.ndarray, classes: Sequence[str]
    ) -> dict[str, np.ndarray]:
        """The columns that go with each prediction."""
        probabilities = softmax(self.calibration.logits(scores))
        return {f"p_{name}": p for name, p in zip(classes, probabilities.T, strict=True)}

    def losses(self, scores: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each row's log loss."""
        return np.asarray(-log_softmax(self.calibration.logits(scores))[np.arange(len(y)), y])

    def misses(self, x: np.ndarray, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        return np.asarray(predicted != y)

    @property
    def as_classifier(self) -> "Classifier[Form]":
        return self
