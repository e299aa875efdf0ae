"""Whether a row is like the training rows, so that the models are not merely extrapolating."""

import numpy as np

from separatrix.models.svm.fitted import KernelMachine
from separatrix.records.record import Record


class Familiarity(Record, frozen=True):
    machine: (
        KernelMachine  # a one-class SVM, scaled so that it scores 1 at the edge of the familiar
    )
    low: np.ndarray  # an input outside these is far out, however ordinary the others are
    high: np.ndarray
    made_of_rows: bool = False  # only in format 1; now its vectors are means of several rows

    def degree(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        """Under 1 for an unfamiliar row, and near 0 for one far outside."""
        inside = ((x >= self.low) & (x <= self.high)).all(axis=1)
        return np.asarray(self.machine.scores(x, exact)[:, 0] * inside)
