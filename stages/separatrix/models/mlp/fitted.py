"""A fitted neural network, or the average of several."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from separatrix.models.common.scorer import Formula, on_numpy
from separatrix.records.record import Kind
from separatrix.solvers.network.layers import Layers, activate, forward
from separatrix.solvers.network.ramps import Ramps, heights

SINGLE_FROM = 2e8  # multiplications past which float32's speed matters
STACK_ROWS = 256  # every member's layers are in memory at once
RAMP_COST = 30  # multiplications that take as long as one ramp's height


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


def _mean_scores(arrays: tuple[Ramps, Any, Layers], x: Any, activation: str) -> Any:
    ramps, embeddings, layers = arrays
    members, numbers, size, pieces = embeddings.shape
    # One product for each number serves all the members.
    by_number = embeddings.transpose(1, 0, 2, 3).reshape(numbers, members * size, pieces)
    embedded = (by_number @ heights(ramps, x)).reshape(numbers, members, size, len(x))
    embedded = embedded.transpose(1, 0, 2, 3).reshape(members, numbers * size, len(x))
    (first, bias), *later = layers
    of_inputs, of_numbers = first[:, : x.shape[1]], first[:, x.shape[1] :]
    sums = x @ of_inputs + bias[:, None]
    if numbers:
        sums += embedded.transpose(0, 2, 1) @ of_numbers
    return forward(later, activate(sums, activation), activation).mean(axis=0)


class Ensemble(Kind, frozen=True):
    """Networks of one shape, whose scores are averaged.

    Each one's first layer takes the inputs, and then its own embeddings of the numbers among them.
    """

    straight: ClassVar[bool] = False
    margins: ClassVar[bool] = False

    ramps: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # the fields of `Ramps`
    embeddings: np.ndarray  # members × numbers × size × pieces
    layers: list[tuple[np.ndarray, np.ndarray]]  # as in `Network`, with the members first
    activation: str

    @classmethod
    def of_one(
        cls, ramps: Ramps, embeddings: np.ndarray, layers: Layers, activation: str
    ) -> "Ensemble":
        stacked = [(weights[None], bias[None]) for weights, bias in layers]
        return cls(ramps, embeddings[None], stacked, activation)

    @classmethod
    def joined(cls, parts: Sequence["Ensemble"]) -> "Ensemble":
        """The parts must have the same ramps."""
        layers = []
        for layer in zip(*(part.layers for part in parts), strict=True):
            weights, biases = zip(*layer, strict=True)
            layers.append((np.concatenate(weights), np.concatenate(biases)))
        embeddings = np.concatenate([part.embeddings for part in parts])
        return cls(parts[0].ramps, embeddings, layers, parts[0].activation)

    @property
    def cost(self) -> int:
        products = self.embeddings.size + sum(weights.size for weights, _ in self.layers)
        return products + RAMP_COST * Ramps(*self.ramps).starts.size

    def formula(self) -> Formula:
        arrays = Ramps(*self.ramps), self.embeddings, self.layers
        return Formula(_mean_scores, self.activation, arrays)

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        double = exact or len(x) * self.cost < SINGLE_FROM
        dtype = float if double else self.embeddings.dtype
        return on_numpy(self.formula(), x, dtype, STACK_ROWS)


Fitted = Network | Ensemble
