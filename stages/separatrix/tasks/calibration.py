"""From a model's class scores to logits that mean what they say."""

import numpy as np

from separatrix.records.record import Record
from separatrix.tasks.probability import softmax


class Calibration(Record, frozen=True):
    scale: float

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.scale * scores


def fit_calibration(scores: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Calibration:
    """The factor that minimises the log loss of out-of-fold scores.

    As in Platt's method, one imagined error keeps a flawless record from giving certainty.
    """
    scores = scores - scores.max(axis=1, keepdims=True).astype(float)
    runner_up = np.partition(scores, -2, axis=1)[:, -2]
    doubt = 1 / (len(y) + 2)
    target = (1 - doubt) * scores[np.arange(len(y)), y] + doubt * runner_up
    scale = float(np.median(-runner_up)) or 1.0
    # The loss is convex in the factor, so its slope changes sign once.
    low, high = np.log(0.01), np.log(100)
    for _ in range(16):
        middle = (low + high) / 2
        slope = weight @ ((softmax(np.exp(middle) / scale * scores) * scores).sum(axis=1) - target)
        low, high = (low, middle) if slope > 0 else (middle, high)
    return Calibration(float(np.exp((low + high) / 2) / scale))
