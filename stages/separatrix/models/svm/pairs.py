"""An SVM's pairs of classes, and how their two-class solutions join into one fit."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from separatrix.core.sampling import is_numeric
from separatrix.models.common.family import Fit, Rows
from separatrix.models.common.scorer import Scorer
from separatrix.models.svm.fitted import PairPlanes
from separatrix.records.training import FitFacts
from separatrix.solvers.kernel import dual
from separatrix.solvers.runtime import Status, bucket, worst

INTERIOR_STEPS = 500


class Pair(NamedTuple):
    """The rows of two classes, each of which should have sign × f(x) of at least `needed`."""

    first: int
    second: int
    at: np.ndarray  # row numbers
    sign: np.ndarray  # +1 for the first class
    weight: np.ndarray
    needed: np.ndarray

    @property
    def one_sided(self) -> bool:
        """A fold may lack a rare class; whichever class is present then wins everywhere."""
        return abs(self.sign.sum()) == len(self.sign)

    @property
    def winning_side(self) -> float:
        """Of a one-sided pair."""
        return float(self.sign[0]) if len(self.sign) else 0.0

    def of(self, x: np.ndarray) -> np.ndarray:
        whole = len(self.at) == len(x) and (np.diff(self.at) == 1).all()
        return x if whole else x[self.at]

    def uncontested(self) -> dual.Solution:
        return dual.Solution(
            np.zeros(len(self.at)), self.winning_side, 0.0, 0.0, 0, Status.CONVERGED
        )


def _class_pairs(rows: Rows) -> list[Pair]:
    members = [np.flatnonzero((rows.y == c) & (rows.weight > 0)) for c in range(rows.classes)]
    result = []
    for first, second in combinations(range(rows.classes), 2):
        at = np.sort(np.concatenate([members[first], members[second]]), kind="stable")
        sign = (rows.y[at] == first) * 2.0 - 1
        result.append(Pair(first, second, at, sign, rows.weight[at], np.ones(len(at))))
    return result


def tube(rows: Rows, epsilon: float) -> Pair:
    """Regression as one pair. Each row is in it twice: to hold −f(x) under y + ε, and over y − ε.

    The sign makes the second class's score the value, as it is a two-class decision value.
    """
    at = np.repeat(np.flatnonzero(rows.weight), 2)
    sign = np.resize([1.0, -1.0], len(at))
    return Pair(0, 1, at, sign, rows.weight[at], needed=-sign * rows.y[at] - epsilon)


def pairs_of(rows: Rows, epsilon: float) -> list[Pair]:
    return [tube(rows, epsilon)] if is_numeric(rows.y) else _class_pairs(rows)


def largest_pair(y: np.ndarray) -> int:
    return 2 * len(y) if is_numeric(y) else int(np.sort(np.bincount(y))[-2:].sum())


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
    return bucket(largest // 4 if largest > 8192 and rows <= largest // 4 else largest, 128)
