"""A fitted neural network."""

from typing import ClassVar

import numpy as np

from separatrix.models.common.scorer import Formula, on_numpy
from separatrix.records.record import Kind
from separatrix.solvers.network.layers import forward


class Network(Kind, frozen=True):
    straight: ClassVar[bool] = False
    margins: ClassVar[bool] = False

    layers: list[tuple[np.ndarray, np.ndarray]]  # inputs × outputs weights, and biases
    activation: str

    @property
    def cost(self) -> int:
        return sum(weights.size + bias.size for weights, bias in self.layers)

    def formula(self) -> Formula:
        return Formula(forward, self.activation, self.layers)

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return on_numpy(self.formula(), x)


Fitted = Network
