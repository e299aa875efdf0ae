"""Whether a row is like the training rows, so that the models are not merely extrapolating."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from separatrix.core import files
from separatrix.models.model import Form, Model

FORM = Form(2, duels=True, kernel_degree=0)


class Familiarity(NamedTuple):
    model: Model  # a one-class SVM, scaled so that it scores 1 at the edge of the familiar
    low: np.ndarray  # an input outside these is far out, however ordinary the others are
    high: np.ndarray

    def degree(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        """Under 1 for an unfamiliar row, and near 0 for one far outside."""
        inside = ((x >= self.low) & (x <= self.high)).all(axis=1)
        return np.asarray(self.model.scores(x, exact)[:, 0] * inside)

    def save(self, path: Path) -> None:
        files.save(
            path,
            {},
            files.nested("model", self.model.arrays) | {"low": self.low, "high": self.high},
        )


def load_familiarity(path: Path) -> Familiarity:
    _, arrays = files.load(path)
    return Familiarity(Model(FORM, files.under("model", arrays)), arrays["low"], arrays["high"])
