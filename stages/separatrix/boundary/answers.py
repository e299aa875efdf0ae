"""What a classifier says at rows and at pixels, and how closely the two match."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from separatrix.boundary.grid import Window
from separatrix.models.common.classifier import Classifier
from separatrix.records.maps import Fidelity, Regions
from separatrix.tasks.probability import softmax


class Answers(NamedTuple):
    """A model's own answers for some rows."""

    logits: np.ndarray
    predicted: np.ndarray
    probability: np.ndarray  # of the predicted class


def _probability_of(classes: np.ndarray, logits: np.ndarray) -> np.ndarray:
    return np.asarray(softmax(logits)[np.arange(len(classes)), classes])


def answers(model: Classifier[Any], x: np.ndarray) -> Answers:
    logits = model.logits(x)
    predicted = model.decision.choose(logits)
    return Answers(logits, predicted, _probability_of(predicted, logits))


def fidelity(own: Answers, there: Answers, inside: np.ndarray | bool = True) -> Fidelity:
    """`there` is for the rows' places on a map. A row outside the picture is wholly misplaced."""
    shown = inside * _probability_of(own.predicted, there.logits)
    return Fidelity(
        agreement=float(np.mean(inside & (there.predicted == own.predicted))),
        error=float(np.mean(np.abs(own.probability - shown))),
    )


def paint(model: Classifier[Any], x: np.ndarray) -> Regions:
    """The model's answers for one batch of pixels."""
    scores = model.scores(x)
    logits = model.calibration.logits(scores)
    winner = model.decision.choose(logits)
    merits = model.decision.merits(logits)
    runner_up, best = np.partition(merits, -2, axis=1)[:, -2:].T
    confidence = _probability_of(winner, merits) * -np.expm1(runner_up - best)
    return Regions(
        winner.astype(np.min_scalar_type(model.classes)),
        probability=_probability_of(winner, logits).astype(np.float32),
        confidence=confidence.astype(np.float32),
        lead=(best - runner_up).astype(np.float32),
        score=scores.max(axis=1).astype(np.float32),
    )


def join_regions(window: Window, parts: Sequence[Regions]) -> Regions:
    fields = Regions.__struct_fields__
    return Regions(*(window.image([getattr(part, name) for part in parts]) for name in fields))
