"""An SVM's pairs of classes, and how their two-class solutions join into one fit."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from separatrix.models.common.family import Fit, Rows
from separatrix.models.common.scorer import Scorer
from separatrix.models.svm.fitted import PairPlanes
from separatrix.records.training import FitFacts
from separatrix.solvers.kernel import dual
from separatrix.solvers.runtime import Status, worst

INTERIOR_STEPS = 500


class Pair(NamedTuple):
    """The rows of two classes."""

    first: int
    second: int
    at: np.ndarray  # row numbers
    sign: np.ndarray  # +1 for the first class
    weight: np.ndarray

    @property
    def one_sided(self) -> bool:
        """A fold may lack a rare class; whichever class is present then wins everywhere."""
        return abs(self.sign.sum()) == len(self.sign)

    def of(self, x: np.ndarray) -> np.ndarray:
        return x if len(self.at) == len(x) else x[self.at]

    def uncontested(self) -> dual.Solution:
        bias = float(np.sign(self.sign.sum()))
        return dual.Solution(np.zeros(len(self.at)), bias, 0.0, 0.0, 0, Status.CONVERGED)


def class_pairs(rows: Rows) -> list[Pair]:
    members = [np.flatnonzero((rows.y == c) & (rows.weight > 0)) for c in range(rows.classes)]
    result = []
    for first, second in combinations(range(rows.classes), 2):
        at = np.sort(np.concatenate([members[first], members[second]]), kind="stable")
        result.append(Pair(first, second, at, (rows.y[at] == first) * 2.0 - 1, rows.weight[at]))
    return result


def largest_pair(y: np.ndarray) -> int:
    return int(np.sort(np.bincount(y))[-2:].sum())


def joined(
    scorer: Scorer, pairs: list[Pair], solutions: list[dual.Solution], rank: int | None = None
) -> Fit:
    supports = [pair.at[s.beta != 0] for pair, s in zip(pairs, solutions, strict=True)]
    support = np.flatnonzero(np.bincount(np.concatenate(supports)))
    facts = FitFacts(
        steps=sum(solution.steps for solution in solutions),
        objective=sum(solution.objective for solution in solutions),
        gap=sum(solution.gap for solution in solutions),
        support_vectors=len(support),
        rank=rank,
    )
    return Fit(scorer, worst(solution.status for solution in solutions), facts, support=support)


def planes(classes: int, weights: list[np.ndarray], biases: list[float]) -> PairPlanes:
    return PairPlanes(np.array(weights).T, np.array(biases), classes)


def interior_room(rows: int, largest: int) -> int:
    """The interior-point solver works on its padding too, so much smaller pairs get a second size."""
    return dual.capacity_for(largest // 4 if largest > 8192 and rows <= largest // 4 else largest)
