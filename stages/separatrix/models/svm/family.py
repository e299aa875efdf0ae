"""The support vector machine family: one two-class machine for each pair of classes."""

import numpy as np

from separatrix.core.threads import in_threads
from separatrix.models.duels import (
    INTERIOR_STEPS,
    Duel,
    duels,
    interior_room,
    largest_pair,
    planes,
    summary,
)
from separatrix.models.family import Family, Fit, Grid, Rows, Setting, float_type, grid
from separatrix.models.kernel_svm import fit_kernel
from separatrix.solvers.kernel import dual
from separatrix.solvers.kernel.kernels import natural_gamma
from separatrix.solvers.linear import interior
from separatrix.solvers.runtime import Status
from separatrix.solvers.textbook.hinge import hinge_descent


def fit(rows: Rows, setting: Setting, previous: Fit | None = None) -> Fit:
    pairs = duels(rows)
    if setting["solver"] == "textbook":
        return _textbook(rows, pairs, setting)
    width, largest = rows.x.shape[1], largest_pair(rows.y)
    if setting["kernel"] == "linear" and (width <= 60 or width <= min(largest / 12, 1000)):
        return _interior(rows, pairs, setting)
    return fit_kernel(rows, pairs, setting, previous)


def _interior(rows: Rows, pairs: list[Duel], setting: Setting) -> Fit:
    largest, limit = largest_pair(rows.y), setting["max_steps"] or INTERIOR_STEPS

    def solve(pair: Duel) -> tuple[np.ndarray, dual.Solution]:
        if pair.one_sided:
            return np.zeros(rows.x.shape[1]), pair.walkover()
        x = pair.of(rows.x)
        cost, room = setting["C"] * pair.weight, interior_room(len(x), largest)
        plane = interior.solve(x, pair.sign, cost, setting["tol"] / 100, limit, room)
        return plane.weights, dual.Solution(plane.alpha * pair.sign, plane.bias, *plane[3:])

    weights, solutions = map(list, zip(*in_threads(solve, pairs), strict=True))
    return summary(planes(rows.classes, weights, [s.bias for s in solutions]), pairs, solutions)


def _textbook(rows: Rows, pairs: list[Duel], setting: Setting) -> Fit:
    rate, epochs = setting["textbook_rate"], setting["textbook_epochs"]
    room, dtype = largest_pair(rows.y), float_type(setting)
    results = in_threads(
        lambda p: hinge_descent(rows.x[p.at], p.sign, p.weight, rate, epochs, room, dtype), pairs
    )
    model = planes(rows.classes, [w[:-1] for w, _ in results], [-w[-1] for w, _ in results])
    violations = np.sum([counts for _, counts in results], axis=0)
    # The method has no test of optimality: it ends when its epochs do.
    curve = {"step": np.arange(1, epochs + 1), "violations": violations}
    return Fit(model, Status.OUT_OF_STEPS, {"steps": epochs}, curve)


def grids(section: Setting, x: np.ndarray) -> list[Grid]:
    if section["solver"] == "textbook":
        return [Grid(section, {}, {})]
    base = natural_gamma(x)
    gammas = [float(f"{base * 10 ** (power / 2):.2g}") for power in range(-2, 3)]
    keys = {"linear": ["C"], "rbf": ["gamma", "C"], "poly": ["degree", "gamma", "coef0", "C"]}
    auto: dict[str, dict[str, tuple[list[float], float]]] = {
        "linear": {"C": ([0.01, 0.1, 1.0, 10.0], 10)},
        "rbf": {"C": ([0.1, 1.0, 10.0, 100.0], 10), "gamma": (gammas, 10**0.5)},
        "poly": {"C": ([0.1, 1.0, 10.0], 10), "gamma": (gammas[1:3], 10**0.5)},
    }
    kernels = section["kernel"] if isinstance(section["kernel"], list) else [section["kernel"]]
    return [grid(section | {"kernel": k}, ["kernel", *keys[k]], auto[k]) for k in kernels]


def complexity(setting: Setting) -> tuple[float, ...]:
    if setting["solver"] == "textbook":
        return ()
    if setting["kernel"] == "linear":
        return 0, setting["C"]
    # A wide kernel needs a large C to bend at all, so the product measures flexibility.
    degree = setting["degree"] if setting["kernel"] == "poly" else 1
    return degree, setting["C"] * setting["gamma"] ** 2, setting["C"]


SVM = Family("svm", fit, grids, complexity, path="C")
