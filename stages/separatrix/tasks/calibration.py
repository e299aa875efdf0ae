"""From a model's class scores to logits that mean real frequencies."""

import numpy as np

from separatrix.records.record import Record
from separatrix.tasks.probability import log_softmax

INTERCEPT_PENALTY = (
    0.25  # moves a class's stated count by this many rows for each unit of intercept
)
USUAL_SCALE = 100  # the mean of the scale's prior, for scores of unit spread
NEWTON_STEPS = 100


class Calibration(Record, frozen=True):
    """logits = scale × scores + intercepts."""

    scale: float
    intercepts: list[float]

    @classmethod
    def none(cls, classes: int) -> "Calibration":
        return cls(1.0, [0.0] * classes)

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.scale * scores + np.array(self.intercepts)


def _targets(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """As in Platt's method, one imagined error keeps a flawless record from giving certainty."""
    rows, doubt = np.arange(len(y)), 1 / (len(y) + 2)
    targets = np.zeros(scores.shape)
    targets[rows, y] = 1 - doubt
    rival = np.where(targets > 0, -np.inf, scores).argmax(axis=1)
    targets[rows, rival] = doubt
    return targets


def fit_calibration(scores: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Calibration:
    """Minimise the log loss of out-of-fold scores by Newton's method. `weight` counts rows.

    The intercepts make each class's probabilities add up to its count, whatever weights the model
    was trained with. Weak priors keep them finite, and the scale above zero.
    """
    scores = scores - scores.mean(axis=1, keepdims=True, dtype=float)
    spread = float(scores.std()) or 1.0
    z, targets = scores / spread, _targets(scores, y)

    def log_probabilities(point: np.ndarray) -> np.ndarray:
        """`point` is the scale, then the intercepts."""
        return log_softmax(point[0] * z + point[1:])

    def objective(point: np.ndarray) -> float:
        scale, intercepts = point[0], point[1:]
        if scale <= 0:
            return np.inf
        prior = (
            scale / USUAL_SCALE - np.log(scale) + INTERCEPT_PENALTY * intercepts @ intercepts / 2
        )
        return float(prior - weight @ (targets * log_probabilities(point)).sum(axis=1))

    def newton_step(point: np.ndarray) -> np.ndarray:
        scale, intercepts = point[0], point[1:]
        p = np.exp(log_probabilities(point))
        error, mass = weight[:, None] * (p - targets), weight[:, None] * p
        deviation = z - (p * z).sum(axis=1, keepdims=True)
        gradient = np.append(
            np.sum(error * z) + 1 / USUAL_SCALE - 1 / scale,
            error.sum(axis=0) + INTERCEPT_PENALTY * intercepts,
        )
        hessian = np.empty((len(point), len(point)))
        hessian[0, 0] = np.sum(mass * deviation**2) + 1 / scale**2
        hessian[0, 1:] = hessian[1:, 0] = (mass * deviation).sum(axis=0)
        hessian[1:, 1:] = np.diag(mass.sum(axis=0) + INTERCEPT_PENALTY) - mass.T @ p
        return -np.linalg.solve(hessian, gradient)

    point = np.append(1.0, np.zeros(z.shape[1]))
    value = objective(point)
    for _ in range(NEWTON_STEPS):
        step = newton_step(point)
        if np.abs(step).max() < 1e-5:
            break
        while (lower := objective(point + step)) > value:
            step /= 2
        point, value = point + step, lower
    return Calibration(float(point[0] / spread), point[1:].tolist())
