import numpy as np
import pytest
from sklearn import svm as peer
from sklearn.datasets import make_friedman1
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils.estimator_checks import parametrize_with_checks

from separatrix import SVR, MLPRegressor, PerceptronRegressor

X, Y = make_friedman1(400, 6, noise=1, random_state=0)
INEXACT = {
    MLPRegressor: "repeated rows fall into other minibatches than weighted ones",
    SVR: "1e-7 is under the solver's tolerance",
}


def expected_failures(model):
    checks = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    return dict.fromkeys(checks, INEXACT[type(model)]) if type(model) in INEXACT else {}


@parametrize_with_checks(
    [PerceptronRegressor(), MLPRegressor(), SVR()], expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("C", [0.01, 10])
def test_the_linear_fit_is_ridge_regression(C):
    weight = np.random.default_rng(0).uniform(0, 3, len(Y))
    ours, theirs = PerceptronRegressor(C).fit(X, Y, weight), Ridge(1 / C).fit(X, Y, weight)
    assert ours.coef_ == pytest.approx(theirs.coef_, rel=1e-6)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize(("C", "epsilon"), [(1, 0.1), (30, 1.0)])
def test_the_objective_is_libsvms(kernel, C, epsilon):
    options = {"C": C, "epsilon": epsilon, "gamma": 0.5, "coef0": 1.0, "degree": 3}
    ours = SVR(kernel, **options).fit(X, Y)
    theirs = peer.SVR(kernel=kernel, tol=1e-6, **options).fit(X, Y)
    beta, vectors = theirs.dual_coef_[0], theirs.support_vectors_
    gram = pairwise_kernels(vectors, metric=kernel, filter_params=True, **options)
    optimum = beta @ Y[theirs.support_] - epsilon * np.abs(beta).sum() - beta @ gram @ beta / 2
    assert ours.facts_["objective"] == pytest.approx(optimum, rel=2e-3)
    assert ours.predict(X) == pytest.approx(theirs.predict(X), abs=0.03 * Y.std())


def test_a_weight_is_a_repeated_row_to_the_solvers_tolerance():
    times = np.arange(len(Y)) % 3
    weighted = SVR(C=10, gamma=0.5).fit(X, Y, times)
    repeated = SVR(C=10, gamma=0.5).fit(X.repeat(times, axis=0), Y.repeat(times))
    assert weighted.predict(X) == pytest.approx(repeated.predict(X), abs=0.03 * Y.std())


@pytest.mark.parametrize("unit", [1e-6, 1e9])
def test_the_network_learns_a_curve_in_any_unit(unit):
    new, truth = make_friedman1(400, 6, random_state=1)
    assert MLPRegressor().fit(X, unit * Y).score(new, unit * truth) > 0.85
