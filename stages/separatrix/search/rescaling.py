"""Puts the folds' scores on the final model's scale, so that their calibration suits it.

Under a strong penalty, scores grow with the number of rows: a refit on five times the rows can
score five times as high, and would then be far too sure of itself.
"""

from typing import NamedTuple

import numpy as np


class Rescaling(NamedTuple):
    factor: float
    shifts: np.ndarray  # for each class

    @classmethod
    def matching(cls, folds: np.ndarray, final: np.ndarray) -> "Rescaling":
        """From both sides' scores for the same rows, on which both were fitted. No label is seen."""
        before, after = _spread(folds), _spread(final)
        factor = after / before if before and after else 1.0
        return cls(factor, final.mean(axis=0) - factor * folds.mean(axis=0, dtype=float))

    def apply(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(self.factor * scores + self.shifts, scores.dtype)


def _spread(scores: np.ndarray) -> float:
    """Of the differences between classes, which are all that a probability depends on."""
    relative = scores - scores.mean(axis=1, keepdims=True, dtype=float)
    return float(np.sqrt(relative.var(axis=0).sum()))
