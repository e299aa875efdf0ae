"""A fitted SVM: one machine for each pair of classes, positive for the first of the two."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from separatrix.models.common.scorer import MAY_COMPILE, Formula, on_numpy
from separatrix.records.record import Kind
from separatrix.solvers.kernel.kernels import TILE_SUPPORT, Kernel

# Multiplications past which compiling repays its time, and that of importing JAX.
COMPILED_FROM = 5e7
EXACT_COMPILED_FROM = 2e9
EXP_COST = 40  # multiplications that take as long as one exponential


def worst_margins(margins: Any, classes: int) -> Any:
    """From pairs × rows to rows × classes: a class scores its worst margin against the others.

    That agrees with voting whenever one class wins all its pairs, and unlike a vote count it is
    continuous, so that one rule serves prediction, probability and picture.
    """
    xp = margins.__array_namespace__()
    both_ways = xp.concatenate([margins, -margins])
    place = np.zeros((classes, classes), int)
    first, second = np.triu_indices(classes, 1)
    place[first, second], place[second, first] = np.arange(len(both_ways)).reshape(2, -1)
    against_others = place[~np.eye(classes, dtype=bool)].reshape(classes, -1)
    return xp.min(both_ways[against_others], axis=1).T


def _plane_scores(arrays: tuple[Any, Any], x: Any, classes: int) -> Any:
    weights, bias = arrays
    return worst_margins((x @ weights + bias).T, classes)


class PairPlanes(Kind, frozen=True):
    straight: ClassVar[bool] = True
    margins: ClassVar[bool] = True

    weights: np.ndarray  # inputs × pairs
    bias: np.ndarray
    classes: int

    @property
    def cost(self) -> int:
        return self.weights.size + self.bias.size

    def formula(self) -> Formula:
        return Formula(_plane_scores, self.classes, (self.weights, self.bias))

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return on_numpy(self.formula(), x)


class Tiles(NamedTuple):
    """A kernel machine's arrays, with its support vectors in equal tiles of one class each."""

    support: Any  # tiles × vectors × inputs
    coef: Any  # tiles × other classes × vectors
    owner: Any  # tiles
    bias: Any  # pairs
    centre: Any
    gamma: Any
    coef0: Any
    used: Any = None  # how many tiles count, if there is padding after them


class TileShape(NamedTuple):
    classes: int
    degree: int
    # (part, slots, count, total) -> total, adding the product of part(i) to total[slots[i]]
    add_up: Callable[..., Any]


def _add_up(part: Callable[[int], Any], slots: Any, count: int, total: Any) -> Any:
    for i in range(count):
        total[slots[i]] += np.matmul(*part(i))
    return total


def tile_scores(tiles: Tiles, x: Any, shape: TileShape) -> Any:
    kernel, classes = Kernel(tiles.gamma, tiles.coef0, shape.degree), shape.classes
    x = x - tiles.centre
    # Classes × other classes × rows: what each class's vectors add to each of its pairs.
    sums = shape.add_up(
        lambda i: (tiles.coef[i], kernel.matrix(tiles.support[i], x)),
        tiles.owner,
        len(tiles.owner) if tiles.used is None else tiles.used,
        x.__array_namespace__().zeros((classes, classes - 1, len(x)), dtype=x.dtype),
    )
    first, second = np.triu_indices(classes, 1)
    margins = sums[first, second - 1] + sums[second, first] + tiles.bias[:, None]
    return worst_margins(margins, classes)


class KernelMachine(Kind, frozen=True, dict=True):
    straight: ClassVar[bool] = False
    margins: ClassVar[bool] = True

    support: np.ndarray  # vectors × inputs: training rows, less `centre`
    coef: np.ndarray  # vectors × other classes
    owner: np.ndarray  # each vector's class
    bias: np.ndarray  # pairs
    centre: np.ndarray
    gamma: float
    coef0: float = 0.0
    degree: int = 0  # as in `Kernel`

    @property
    def classes(self) -> int:
        return int(self.coef.shape[1] + 1)

    @property
    def cost(self) -> int:
        arrays = self.support, self.coef, self.bias, self.centre
        return sum(array.size for array in arrays) + EXP_COST * len(self.owner)

    @cached_property
    def tiles(self) -> Tiles:
        size = TILE_SUPPORT if len(self.owner) > 64 * self.classes else TILE_SUPPORT // 4
        groups = [np.flatnonzero(self.owner == c) for c in range(self.classes)]
        padded = [np.pad(group, (0, -len(group) % size), constant_values=-1) for group in groups]
        slots = np.concatenate(padded).reshape(-1, size)
        coef = self.coef[slots] * (slots >= 0)[..., None]
        return Tiles(
            self.support[slots],
            coef.transpose(0, 2, 1).copy(),
            self.owner[slots[:, 0]],
            self.bias,
            self.centre,
            self.gamma,
            self.coef0,
        )

    def formula(self) -> Formula:
        from separatrix.models.svm.compiled import add_up

        shape = TileShape(self.classes, self.degree, add_up)
        return Formula(tile_scores, shape, self.tiles)

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        def plainly(rows: np.ndarray) -> np.ndarray:
            shape = TileShape(self.classes, self.degree, _add_up)
            return on_numpy(Formula(tile_scores, shape, self.tiles), rows)

        small = len(x) * self.cost <= (EXACT_COMPILED_FROM if exact else COMPILED_FROM)
        if small or not MAY_COMPILE.get():
            return plainly(x)
        from separatrix.models.svm.compiled import compiled_scores

        return compiled_scores(self.formula(), x, exact, plainly)


class Weighting(NamedTuple):
    inputs: np.ndarray  # those that the kernel sees
    weights: np.ndarray

    def of(self, x: Any) -> Any:
        return x.take(self.inputs, axis=1) * self.weights


def _weighted_scores(arrays: tuple[Weighting, Tiles], x: Any, shape: TileShape) -> Any:
    weighting, tiles = arrays
    return tile_scores(tiles, weighting.of(x), shape)


class WeightedMachine(Kind, frozen=True):
    """A kernel machine on some of the inputs, each multiplied by a weight."""

    straight: ClassVar[bool] = False
    margins: ClassVar[bool] = True

    inputs: np.ndarray
    weights: np.ndarray
    machine: KernelMachine

    @property
    def cost(self) -> int:
        return self.weights.size + self.machine.cost

    def formula(self) -> Formula:
        plain = self.machine.formula()
        arrays = Weighting(self.inputs, self.weights), plain.arrays
        return plain._replace(function=_weighted_scores, arrays=arrays)

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return self.machine.scores(Weighting(self.inputs, self.weights).of(x), exact)


Fitted = PairPlanes | KernelMachine | WeightedMachine
