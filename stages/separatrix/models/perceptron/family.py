"""The perceptron family: one layer of weights, and so straight boundaries in its inputs."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.settings import Common
from separatrix.models.common.family import (
    TEXTBOOK_SOLVERS,
    AutoList,
    Family,
    Fit,
    FoldFits,
    Grid,
    Rows,
    Traits,
    float_type,
    frames,
    grid,
)
from separatrix.models.perceptron.fitted import Planes, with_products
from separatrix.models.perceptron.settings import PerceptronSettings
from separatrix.records.training import FitFacts, LossCurve, MistakeCurve
from separatrix.solvers.linear import logistic, ridge
from separatrix.solvers.runtime import Status
from separatrix.solvers.textbook import rosenblatt
from separatrix.solvers.textbook.descent import descend, perceptron_loss

MAX_PRODUCT_CELLS = 200_000_000
AUTO = {"C": AutoList([0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0], 10)}


class PerceptronChoice(NamedTuple):
    degree: int
    C: float = 0.0  # the textbook methods have no penalty


class Course(NamedTuple):
    """A solver's way from its start to its end."""

    steps: np.ndarray
    planes: list[np.ndarray]  # outputs × (inputs + 1) at each of those, the bias last
    curve: LossCurve
    status: Status
    facts: FitFacts


def _products(x: np.ndarray) -> np.ndarray:
    terms = x.shape[1] * (x.shape[1] + 3) // 2
    if terms * max(len(x), 2000) > MAX_PRODUCT_CELLS:
        raise InputError(
            f"perceptron.degree 2 would make {terms:,} terms for each of {len(x):,} rows, "
            "which is too large. Use degree 1, or fewer columns."
        )
    return np.asarray(with_products(x))


def _ridge(rows: Rows, cost: float, products: bool, previous: Fit | None) -> Fit:
    """There are no steps on the way: the curve goes from guessing the mean straight to the fit."""
    decomposed = previous.warm if previous else ridge.decompose(rows.x, rows.y, rows.weight)
    plane, steps = decomposed.plane(cost), np.arange(2)
    planes = np.append(np.zeros(len(plane) - 1), decomposed.mean), plane
    replay = frames(steps, lambda i: Planes(planes[i][:-1, None], planes[i][-1:], products))
    errors = np.array([decomposed.variance, decomposed.squared_error(cost)]) / rows.weight.sum()
    curve, facts = LossCurve(steps, errors / 2, 1 - errors), FitFacts(1, float(errors[-1] / 2))
    return Fit(replay[-1].scorer, Status.CONVERGED, facts, curve, replay, warm=decomposed)


@dataclass(frozen=True)
class PerceptronFamily(Family):
    name: ClassVar[str] = "perceptron"
    traits: ClassVar[Traits] = Traits(path="C")

    settings: PerceptronSettings
    common: Common

    @property
    def solver(self) -> str:
        return self.settings.solver

    def grids(self, x: np.ndarray) -> list[Grid]:
        if self.solver in TEXTBOOK_SOLVERS:
            return [grid({"degree": self.settings.degree}, AUTO)]
        return [grid({"degree": self.settings.degree, "C": self.settings.C}, AUTO)]

    def complexity(self, choice: dict[str, Any]) -> tuple[float, ...]:
        return PerceptronChoice(**choice)

    def fit(self, rows: Rows, choice: dict[str, Any], previous: Fit | None = None) -> Fit:
        chosen = PerceptronChoice(**choice)
        products = chosen.degree == 2
        if products:
            rows = rows._replace(x=_products(rows.x))
        if rows.numeric:
            return _ridge(rows, chosen.C, products, previous)
        if self.solver == "lbfgs":
            course = self._logistic(rows, chosen.C, previous)
        else:
            course = self._textbook(rows) if self.solver == "textbook" else self._rosenblatt(rows)
        planes = course.planes
        replay = frames(
            course.steps, lambda i: Planes(planes[i][:, :-1].T, planes[i][:, -1], products)
        )
        scorer = replay[-1].scorer
        return Fit(scorer, course.status, course.facts, course.curve, replay, warm=planes[-1])

    def final(self, rows: Rows, choice: dict[str, Any], folds: FoldFits) -> Fit:
        return self.fit(rows, choice)

    def _logistic(self, rows: Rows, cost: float, previous: Fit | None) -> Course:
        outputs = 1 if rows.classes == 2 else rows.classes
        total = rows.weight.sum()
        path = logistic.solve(
            rows.x,
            rows.y,
            rows.weight / total,
            1 / (cost * total),
            previous.warm if previous else np.zeros((outputs, rows.x.shape[1] + 1)),
            self.settings.tol,
            self.settings.max_steps,
            float_type(self.common, self.solver),
        )
        steps = np.arange(len(path.planes))
        curve = LossCurve(steps, np.array(path.losses), np.array(path.accuracies))
        facts = FitFacts(int(steps[-1]), float(path.losses[-1]), path.gradient)
        return Course(steps, path.planes, curve, path.status, facts)

    def _textbook(self, rows: Rows) -> Course:
        descent = descend(
            perceptron_loss,
            np.zeros((rows.x.shape[1] + 1, rows.classes)),
            rows.x,
            np.eye(rows.classes)[rows.y],
            rows.weight,
            self.settings.textbook_rate,
            self.settings.textbook_steps,
            float_type(self.common, self.solver),
        )
        curve = LossCurve(descent.steps, descent.losses, descent.accuracies)
        facts = FitFacts(int(descent.steps[-1]), float(descent.losses[-1]))
        planes = list(descent.weights.transpose(0, 2, 1))
        return Course(descent.steps, planes, curve, descent.status, facts)

    def _rosenblatt(self, rows: Rows) -> Course:
        planes, mistakes, status = rosenblatt.solve(
            rows.x,
            rows.y,
            rows.weight,
            rows.classes,
            self.settings.textbook_epochs,
            float_type(self.common, self.solver),
        )
        if rows.classes == 2:
            planes = [mirrored[1:] for mirrored in planes]
        epochs = np.arange(len(planes))
        curve = MistakeCurve(epochs[1:], mistakes, 1 - mistakes / np.count_nonzero(rows.weight))
        facts = FitFacts(len(mistakes), mistakes=int(mistakes[-1]))
        return Course(epochs, planes, curve, status, facts)
