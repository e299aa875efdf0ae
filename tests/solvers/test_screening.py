"""The linear SVM on the rows near its margin is the linear SVM."""

import numpy as np
import pytest
from sklearn.svm import SVC
from support import blobs

from separatrix.solvers.linear import interior, rough_plane, screening
from separatrix.solvers.runtime import Status

ROWS, CAPACITY, TOL = 4000, 4096, 1e-5


def problem(kind, seed=0):
    rng = np.random.default_rng(seed)
    x, y = blobs(ROWS, 6, seed=seed, flip_y=0.1, weights=[0.97] if kind == "rare" else None)
    if kind == "categories":
        x = (x > 0.5).astype(np.float32)  # many rows then lie exactly on the margin
    if kind == "unscaled":
        x = x * [1e4, 1, 1e-3, 1, 1, 1] + 1e5
    needed = rng.normal(size=ROWS) if kind == "any margins" else np.ones(ROWS)
    return screening.Problem(x, 2.0 * y - 1, rng.uniform(0.5, 2, ROWS), needed)


def primal(given, weights, bias):
    shortfall = given.needed - given.y * (given.x @ weights + bias)
    return weights @ weights / 2 + given.cost @ np.maximum(shortfall, 0)


def assert_optimal(given, plane):
    """By weak duality, from α alone."""
    x, y, cost, needed = given
    weights = (plane.alpha * y) @ (x - x.mean(axis=0, dtype=float))
    assert plane.status == Status.CONVERGED
    assert (plane.alpha >= 0).all() and (plane.alpha <= cost + 1e-9).all()
    assert primal(given, plane.weights, plane.bias) == pytest.approx(plane.objective + plane.gap)
    assert -1e-6 <= plane.gap <= TOL * plane.objective
    assert plane.alpha @ needed - weights @ weights / 2 == pytest.approx(plane.objective, rel=0.01)


@pytest.mark.parametrize("kind", ["plain", "rare", "categories", "unscaled", "any margins"])
def test_it_finds_the_optimum_of_all_the_rows(kind):
    given = problem(kind)
    plane = screening.solve(given, TOL, 500, CAPACITY)
    whole = interior.solve(given.x, given.y, given.cost, TOL, 500, CAPACITY, given.needed)
    assert plane.status == Status.CONVERGED
    assert primal(given, plane.weights, plane.bias) == pytest.approx(whole.objective, rel=2 * TOL)


def test_it_matches_libsvm_having_solved_on_few_rows(monkeypatch):
    sizes, solve, given = [], interior.solve, problem("plain", seed=1)
    monkeypatch.setattr(interior, "solve", lambda x, *rest: sizes.append(len(x)) or solve(x, *rest))
    plane = screening.solve(given, TOL, 500, CAPACITY)
    theirs = SVC(kernel="linear").fit(given.x, given.y, given.cost)
    assert_optimal(given, plane)
    np.testing.assert_allclose(plane.weights, theirs.coef_[0], atol=0.01)
    assert max(sizes) < ROWS / 10


@pytest.mark.parametrize("guess", [np.nan, 5.0, np.random.default_rng(0).normal(size=ROWS)])
def test_a_useless_guess_costs_only_time(monkeypatch, guess):
    monkeypatch.setattr(rough_plane, "shortfalls", lambda *_: np.zeros(ROWS) + guess)
    assert_optimal(problem("plain"), screening.solve(problem("plain"), TOL, 500, CAPACITY))


def test_the_step_limit_holds_and_the_gap_is_still_true():
    given = problem("plain")
    plane = screening.solve(given, TOL, 3, CAPACITY)
    assert plane.status == Status.OUT_OF_STEPS and plane.steps == 3
    assert primal(given, plane.weights, plane.bias) == pytest.approx(plane.objective + plane.gap)
