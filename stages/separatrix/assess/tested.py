"""One model's answers for the rows that are scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.models.common.trained import Model


class Tested(NamedTuple):
    scores: np.ndarray
    predicted: np.ndarray
    details: dict[str, np.ndarray]  # the probabilities, or the interval's ends

    @classmethod
    def of(cls, model: Model, x: np.ndarray, classes: Sequence[str]) -> "Tested":
        scores = model.scores(x)
        return cls(scores, model.answers(scores), model.details(x, scores, classes))
