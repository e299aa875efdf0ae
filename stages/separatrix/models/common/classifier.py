"""A fitted model as users meet it: with calibrated probabilities, and one rule for predicting."""

from typing import Generic, TypeVar

import numpy as np

from separatrix.models.common.scorer import Scorer
from separatrix.records.record import Record
from separatrix.records.training import Curve, OutOfFold, Search
from separatrix.tasks.calibration import Calibration
from separatrix.tasks.classification import Classification
from separatrix.tasks.decision import Decision
from separatrix.tasks.probability import softmax

Form = TypeVar("Form", bound=Scorer)


class Classifier(Record, Generic[Form], frozen=True):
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

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.decision.choose(self.logits(x))


class Frame(Record, Generic[Form], frozen=True):
    """The model at one step of its training."""

    step: int
    scorer: Form


class Stored(Record, Generic[Form], frozen=True):
    """The part of a model's file that predictions need."""

    fingerprint: str  # of the schema that it was trained on
    stamp: str  # tells it from the same model of another run
    model: Classifier[Form]
    overstates_rare: bool  # only in format 1, whose calibration had no intercepts


class Trained(Stored[Form], frozen=True):
    task: Classification
    search: Search
    out_of_fold: OutOfFold
    curve: Curve | None
    frames: list[Frame[Form]]
    support: np.ndarray  # places among the training rows of any support vectors
