"""The one rule that turns a row's probabilities into a prediction."""

import numpy as np

from separatrix.records.record import Record


class Decision(Record, frozen=True):
    """Predict the class whose probability, times its weight, is the largest."""

    weights: list[float]

    @classmethod
    def most_probable(cls, classes: int) -> "Decision":
        return cls([1.0] * classes)

    def threshold(self, of: int) -> float:
        """Of two classes, this one is predicted above this probability."""
        return self.weights[1 - of] / sum(self.weights)

    def merits(self, logits: np.ndarray) -> np.ndarray:
        """Rows by classes; the highest is predicted, so two are level on a boundary."""
        return np.asarray(logits + np.log(self.weights))

    def choose(self, logits: np.ndarray) -> np.ndarray:
        """`logits` are log probabilities, up to a constant for each row."""
        return np.asarray(self.merits(logits).argmax(axis=-1))
