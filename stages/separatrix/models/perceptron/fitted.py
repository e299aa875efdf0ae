"""A fitted perceptron."""

from typing import Any, ClassVar

import numpy as np

from separatrix.models.common.scorer import Formula, on_numpy
from separatrix.records.record import Kind


def with_products(x: Any) -> Any:
    """The inputs, then their squares and products."""
    first, second = np.triu_indices(x.shape[1])
    return x.__array_namespace__().concatenate([x, x[:, first] * x[:, second]], axis=1)


def _scores(arrays: tuple[Any, Any], x: Any, products: bool) -> Any:
    weights, bias = arrays
    outputs = ((with_products(x) if products else x) @ weights + bias).T
    if len(outputs) == 1:
        outputs = x.__array_namespace__().concatenate([-outputs, outputs]) / 2
    return outputs.T


class Planes(Kind, frozen=True):
    """A plane for each class; or for two classes one, positive for the second."""

    margins: ClassVar[bool] = False

    weights: np.ndarray  # inputs × planes
    bias: np.ndarray
    products: bool  # whether the inputs are extended with their degree-2 terms

    @property
    def straight(self) -> bool:
        return not self.products

    @property
    def cost(self) -> int:
        return self.weights.size + self.bias.size

    def class_weights(self) -> np.ndarray:
        """Inputs by classes."""
        if self.weights.shape[1] == 1:
            return np.hstack([-self.weights, self.weights]) / 2
        return self.weights

    def formula(self) -> Formula:
        return Formula(_scores, self.products, (self.weights, self.bias))

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return on_numpy(self.formula(), x)


Fitted = Planes
