"""The support vector machine family: one two-class machine for each pair of classes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from msgspec import structs

from separatrix.core.memory import Memory
from separatrix.core.settings import Common
from separatrix.core.threads import in_threads
from separatrix.models.common.family import (
    Attempt,
    AutoList,
    Family,
    Fit,
    FoldFits,
    Grid,
    Rows,
    Traits,
    as_list,
    float_type,
    grid,
)
from separatrix.models.svm import matrix_path
from separatrix.models.svm.column_weights import column_weights
from separatrix.models.svm.fitted import KernelMachine, WeightedMachine, Weighting
from separatrix.models.svm.kernel_fit import (
    LINEAR,
    KernelJob,
    centred_rows,
    exceeded_limit,
    fit_kernel,
)
from separatrix.models.svm.pairs import (
    INTERIOR_STEPS,
    Pair,
    interior_room,
    joined,
    largest_pair,
    pairs_of,
    planes,
)
from separatrix.models.svm.settings import SvmSettings
from separatrix.records.training import CountCurve, FitFacts
from separatrix.solvers.kernel import dual, matrix_duals
from separatrix.solvers.kernel.kernels import Kernel, natural_gamma
from separatrix.solvers.linear import screening
from separatrix.solvers.runtime import Status
from separatrix.solvers.textbook.hinge import hinge_descent

SEARCHED = {
    "linear": ["C"],
    "rbf": ["column_weights", "gamma", "C"],
    "poly": ["degree", "gamma", "coef0", "C"],
}
AUTO_C = {
    "linear": AutoList([0.01, 0.1, 1.0, 10.0], 10),
    "rbf": AutoList([0.1, 1.0, 10.0, 100.0], 10),
    "poly": AutoList([0.1, 1.0, 10.0], 10),
}
GAMMA_HALF_DECADES = {"rbf": range(-2, 3), "poly": range(-1, 1)}  # from the natural gamma


class SvmChoice(NamedTuple):
    kernel: str
    C: float
    gamma: float = 0.0
    column_weights: str = "equal"  # only the RBF kernel learns them
    degree: int = 0  # only the polynomial kernel has these two
    coef0: float = 0.0


def _auto_gamma(kernel: str, x: np.ndarray) -> AutoList:
    base = natural_gamma(x)
    gammas = [float(f"{base * 10 ** (half / 2):.2g}") for half in GAMMA_HALF_DECADES[kernel]]
    return AutoList(gammas, 10**0.5)


def _is_narrow(rows: Rows) -> bool:
    """Whether a linear machine is found sooner from its weights than through its kernel."""
    return bool(rows.x.shape[1] <= np.clip(largest_pair(rows.y) / 12, 60, 1000))


@dataclass(frozen=True)
class SvmFamily(Family):
    name: ClassVar[str] = "svm"
    traits: ClassVar[Traits] = Traits(path="C", hinge=True)

    settings: SvmSettings
    common: Common

    @property
    def solver(self) -> str:
        return self.settings.solver

    @cached_property
    def _known_weights(self) -> Memory:
        return Memory(256)

    @cached_property
    def _known_tables(self) -> Memory:
        return Memory(4)

    def grids(self, x: np.ndarray) -> list[Grid]:
        if self.solver == "textbook":
            return [Grid({}, {})]
        return [self._grid(kernel, x) for kernel in as_list(self.settings.kernel)]

    def _grid(self, kernel: str, x: np.ndarray) -> Grid:
        axes = {"kernel": kernel} | {key: getattr(self.settings, key) for key in SEARCHED[kernel]}
        # A gamma that the user gives is meant for the columns as they are.
        learnable = x.shape[1] > 1 and self.settings.gamma == "auto"
        weightings = ["equal", "learned"] if learnable else ["equal"]
        auto = {"C": AUTO_C[kernel], "column_weights": AutoList(weightings)}
        if axes.get("gamma") == "auto":
            auto["gamma"] = _auto_gamma(kernel, x)
        return grid(axes, auto)

    def complexity(self, choice: dict[str, Any]) -> tuple[float, ...]:
        if self.solver == "textbook":
            return ()
        chosen = SvmChoice(**choice)
        if chosen.kernel == "linear":
            return 0, chosen.C
        # A wide kernel needs a large C to bend at all, so the product measures flexibility.
        learned = chosen.column_weights == "learned"
        return max(chosen.degree, 1), learned, chosen.C * chosen.gamma**2, chosen.C

    def _kernel_job(self, chosen: SvmChoice) -> KernelJob:
        linear = chosen.kernel == "linear"
        kernel = LINEAR if linear else Kernel(chosen.gamma, chosen.coef0, chosen.degree)
        dtype = float_type(self.common, self.solver)
        return KernelJob(kernel, chosen.C, linear, dtype, self.common.seed, self.settings)

    def _weighting(self, rows: Rows) -> Weighting:
        return column_weights(rows, self.common.seed, self._known_weights)

    def fit(self, rows: Rows, choice: dict[str, Any], previous: Fit | None = None) -> Fit:
        pairs = pairs_of(rows, self.settings.epsilon)
        if self.solver == "textbook":
            return self._textbook(rows, pairs)
        chosen = SvmChoice(**choice)
        if chosen.kernel == "linear" and _is_narrow(rows):
            return self._interior(rows, pairs, chosen.C)
        job = self._kernel_job(chosen)
        if chosen.column_weights == "equal":
            return fit_kernel(rows, pairs, job, previous)
        weighting = self._weighting(rows)
        fit = fit_kernel(rows._replace(x=weighting.of(rows.x)), pairs, job, previous)
        return replace(fit, scorer=WeightedMachine(*weighting, cast(KernelMachine, fit.scorer)))

    def _by_matrix(
        self, rows: Rows, chosen: SvmChoice, scored: np.ndarray
    ) -> matrix_path.MatrixPath | None:
        job = self._kernel_job(chosen)
        if job.linear and _is_narrow(rows) and rows.classes < matrix_path.MANY_CLASSES:
            return None
        x = rows.x if chosen.column_weights == "equal" else self._weighting(rows).of(rows.x)
        centred, _ = centred_rows(x, job)
        table = self._known_tables.recall(matrix_duals.table_of, centred)
        rows = rows._replace(x=centred)
        return matrix_path.MatrixPath(rows, table, job.kernel, scored, self.settings)

    def path(self, rows: Rows, scored: np.ndarray) -> Callable[[dict[str, Any]], Attempt]:
        by_fitting = super().path(rows, scored)
        exact = not exceeded_limit(len(rows.x), self.settings)
        if self.solver == "textbook" or not exact or not matrix_path.suits(rows):
            return by_fitting
        by_matrix = cache(lambda chosen: self._by_matrix(rows, chosen, scored))

        def attempt(choice: dict[str, Any]) -> Attempt:
            chosen = SvmChoice(**choice)
            path = by_matrix(chosen._replace(C=1.0))
            if path is None or (scores := path.scores(chosen.C)) is None:
                return by_fitting(choice)
            return Attempt(scores, chosen.kernel == "linear", Status.CONVERGED)

        return attempt

    def final(self, rows: Rows, choice: dict[str, Any], folds: FoldFits) -> Fit:
        fit = self.fit(rows, choice)
        if not rows.numeric:
            return fit
        return replace(fit, facts=structs.replace(fit.facts, tube=self.settings.epsilon))

    def _interior(self, rows: Rows, pairs: list[Pair], cost: float) -> Fit:
        largest = largest_pair(rows.y)
        tol, steps = self.settings.tol / 100, self.settings.max_steps or INTERIOR_STEPS

        def solve(pair: Pair) -> tuple[np.ndarray, dual.Solution]:
            if pair.one_sided:
                return np.zeros(rows.x.shape[1]), pair.uncontested()
            room = interior_room(len(pair.at), largest)
            problem = screening.Problem(pair.of(rows.x), pair.sign, cost * pair.weight, pair.needed)
            plane = screening.solve(problem, tol, steps, room)
            beta = plane.alpha * pair.sign
            return plane.weights, dual.Solution(
                beta, plane.bias, plane.objective, plane.gap, plane.steps, plane.status
            )

        weights, solutions = map(list, zip(*in_threads(solve, pairs), strict=True))
        biases = [solution.bias for solution in solutions]
        return joined(planes(rows.classes, weights, biases), pairs, solutions)

    def _textbook(self, rows: Rows, pairs: list[Pair]) -> Fit:
        rate, epochs = self.settings.textbook_rate, self.settings.textbook_epochs
        room, dtype = largest_pair(rows.y), float_type(self.common, self.solver)

        def descend(pair: Pair) -> tuple[np.ndarray, np.ndarray]:
            return hinge_descent(rows.x[pair.at], pair.sign, pair.weight, rate, epochs, room, dtype)

        found, violations = zip(*in_threads(descend, pairs), strict=True)
        scorer = planes(rows.classes, [w[:-1] for w in found], [-w[-1] for w in found])
        curve = CountCurve(np.arange(1, epochs + 1), np.sum(violations, axis=0))
        # The method has no test of optimality: it ends when its epochs do.
        return Fit(scorer, Status.COMPLETED, FitFacts(epochs), curve)
