"""What a training stage stores."""

from typing import Any, Generic

import numpy as np

from separatrix.models.common.classifier import Classifier
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.scorer import Form
from separatrix.records.record import Record
from separatrix.records.training import Curve, OutOfFold, Search
from separatrix.tasks.task import Task

Model = Classifier[Any] | Regressor[Any]


class Frame(Record, Generic[Form], frozen=True):
    """The model at one step of its training."""

    step: int
    scorer: Form


class Stored(Record, Generic[Form], frozen=True):
    """The part of a model's file that predictions need."""

    fingerprint: str  # of the schema that it was trained on
    stamp: str  # tells it from the same model of another run
    model: Classifier[Form] | Regressor[Form]
    overstates_rare: bool  # only in format 1, whose calibration had no intercepts


class Trained(Stored[Form], frozen=True):
    task: Task
    search: Search
    out_of_fold: OutOfFold
    curve: Curve | None
    frames: list[Frame[Form]]
    support: np.ndarray  # places among the training rows of any support vectors
