"""The solvers against scikit-learn and against their own optimality conditions."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax
from sklearn.datasets import load_iris, load_svmlight_file, make_circles, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, scale
from sklearn.svm import SVC, OneClassSVM
from support import RAW, SHARED, blobs, needs_shared

from separatrix import MLP, SVM, Perceptron
from separatrix.assess.one_class import one_class_svm
from separatrix.models.common.family import Diverged
from separatrix.solvers.kernel import dual
from separatrix.solvers.kernel.kernels import Kernel

X, Y = blobs(120, flip_y=0.1)
PROBLEMS = {
    "moons": make_moons(150, noise=0.25, random_state=0),
    "duplicate rows": (np.vstack([X, X]), np.tile(Y, 2)),
    "contradictory labels": (np.vstack([X, X[:40]]), np.append(Y, 1 - Y[:40])),
    "constant columns": (np.column_stack([X, np.zeros(120), np.full(120, 7.0)]), Y),
    "one positive row": (X, np.arange(120) == 3),
    "more columns than rows": blobs(40, 200),
    "four classes": blobs(200, classes=4),
    "beyond one kernel matrix": blobs(2600, flip_y=0.1),
}
SETTINGS = {
    "rbf": {"kernel": "rbf", "C": 1.0, "gamma": 0.2},
    "linear": {"kernel": "linear", "C": 1.0},
    "poly": {"kernel": "poly", "C": 0.5, "gamma": 0.1, "degree": 3, "coef0": 1.0},
    "tiny C": {"kernel": "rbf", "C": 1e-4, "gamma": 0.2},
    "huge C": {"kernel": "rbf", "C": 1e4, "gamma": 1.0},
    "tiny gamma": {"kernel": "rbf", "C": 10.0, "gamma": 1e-6},
    "huge gamma": {"kernel": "rbf", "C": 1.0, "gamma": 1e4},
}


def libsvm_objective(x, y, setting):
    """The dual objective, summed over the pairs of classes."""
    total, classes = 0, np.unique(y)
    for a, b in zip(*np.triu_indices(len(classes), 1), strict=True):
        pair = np.isin(y, classes[[a, b]])
        peer = SVC(tol=1e-5, **setting).fit(x[pair], y[pair])
        options = {key: setting[key] for key in ("gamma", "degree", "coef0") if key in setting}
        gram, beta = (
            pairwise_kernels(peer.support_vectors_, metric=setting["kernel"], **options),
            peer.dual_coef_[0],
        )
        total += np.abs(beta).sum() - beta @ gram @ beta / 2
    return total


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_svm_matches_libsvm(problem, setting):
    (x, y), setting = PROBLEMS[problem], SETTINGS[setting]
    ours, peer = (
        SVM(**setting).fit(x, y),
        SVC(tol=1e-5, decision_function_shape="ovo", **setting).fit(x, y),
    )
    assert ours.status_ == "converged"
    assert ours.facts_["objective"] == pytest.approx(libsvm_objective(x, y, setting), rel=1e-3)
    assert ours.facts_["gap"] >= -1e-9
    # Where the optimum leaves a row on the boundary, either answer is right.
    clear = np.abs(peer.decision_function(x)).reshape(len(x), -1).min(axis=1) > 0.02
    assert np.sum(ours.predict(x)[clear] != peer.predict(x)[clear]) <= 0.01 * len(x)


@pytest.mark.parametrize("problem", ["moons", "contradictory labels", "beyond one kernel matrix"])
@pytest.mark.parametrize("tol", [1e-3, 0.3])
def test_reported_gap_is_primal_minus_dual(problem, tol):
    x, y = PROBLEMS[problem]
    fit = SVM(C=3.0, gamma=0.3, tol=tol).fit(x, y)
    support, beta = fit.model_.scorer.support, fit.model_.scorer.coef[:, 0]
    norm = beta @ pairwise_kernels(support, metric="rbf", gamma=0.3) @ beta
    primal = norm / 2 + 3 * np.maximum(1 - (2 * y - 1) * fit.decision_function(x), 0).sum()
    assert abs(beta.sum()) < 1e-4 and np.abs(beta).max() <= 3 + 1e-9
    assert fit.facts_["gap"] == pytest.approx(
        primal - (np.abs(beta).sum() - norm / 2), abs=1e-5 * primal
    )


@given(st.integers(0, 10**6), st.floats(-2, 3))
def test_general_dual_meets_its_optimality_conditions(seed, power):
    rng = np.random.default_rng(seed)
    x, linear = rng.normal(size=(60, 3)), rng.normal(size=60)
    problem = dual.Dual(
        x.astype(np.float32), linear, -rng.random(60) * 10**power, rng.random(60) * 10**power
    )
    beta = dual.solve(problem, Kernel(0.5), np.zeros(60), 1e-4, 10**6, 512).beta
    slope = linear - pairwise_kernels(problem.x.astype(float), metric="rbf", gamma=0.5) @ beta
    assert (problem.lower <= beta).all() and (beta <= problem.upper).all()
    assert abs(beta.sum()) < 1e-5 * 10**power
    assert slope[beta < problem.upper].max() - slope[beta > problem.lower].min() < 5e-3


@pytest.mark.parametrize("C", [1e-4, 1.0, 1e3])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_perceptron_matches_logistic_regression(problem, C):
    x, y = PROBLEMS[problem]

    def objective(model):
        scores = model.decision_function(x)
        logits = scores if scores.ndim == 2 else np.column_stack([0 * scores, scores])
        loss = -log_softmax(logits, axis=1)[np.arange(len(y)), y.astype(int)].mean()
        return loss + (model.coef_**2).sum() / (2 * C * len(y))

    ours, peer = (
        Perceptron(C).fit(x, y),
        LogisticRegression(C=C, tol=1e-9, max_iter=10_000).fit(x, y),
    )
    assert ours.converged_
    assert objective(ours) == pytest.approx(objective(peer), rel=1e-3, abs=1e-4)
    assert np.abs(ours.predict_proba(x) - peer.predict_proba(x)).max() < 0.02


@pytest.mark.parametrize("model", [Perceptron(), SVM("linear"), SVM(gamma=0.3)])
def test_a_weight_counts_as_repeating_the_row(model):
    x, y = PROBLEMS["four classes"]
    weight = np.random.default_rng(0).integers(0, 4, len(y))
    repeated = model.fit(np.repeat(x, weight, axis=0), np.repeat(y, weight)).decision_function(x)
    assert model.fit(x, y, sample_weight=weight).decision_function(x) == pytest.approx(
        repeated, abs=0.02
    )


def test_network_ignores_rows_of_zero_weight():
    spoiled = np.where(np.arange(120) < 30, 1 - Y, Y)
    first, second = (
        MLP().fit(X, y, sample_weight=np.arange(120) >= 30).predict_proba(X) for y in (Y, spoiled)
    )
    assert np.array_equal(first, second)


@pytest.mark.parametrize(
    "model",
    [Perceptron(max_steps=1), MLP(max_steps=1), SVM(max_steps=1), SVM("linear", max_steps=1)],
)
def test_one_step_is_not_convergence(model):
    with pytest.warns(ConvergenceWarning, match="out of steps"):
        assert not model.fit(X, Y).converged_


def test_a_hopeless_polynomial_ends_and_reports_its_gap():
    with warnings.catch_warnings(action="ignore"):
        fit = SVM("poly", degree=7, gamma=4000.0, max_steps=50_000).fit(*load_iris(return_X_y=True))
    assert fit.n_iter_ <= 3 * 50_000 and np.isfinite(fit.facts_["gap"])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_divergence_is_an_error():
    with pytest.raises(Diverged):
        MLP(hidden=(8, 8), rate=1e30).fit(X, Y)


def test_losses_stay_finite_at_huge_logits():
    for model in (Perceptron(solver="textbook", textbook_steps=5), MLP(epochs=1)):
        assert np.isfinite(model.fit(X * 1e8, Y).facts_["loss"])


def circles():
    x, y = make_circles(300, noise=0.05, factor=0.8, random_state=12345)
    return train_test_split(scale(x), y, random_state=0)


def test_every_seed_learns_the_ring():
    x, new, y, truth = circles()
    assert min(MLP(random_state=seed).fit(x, y).score(new, truth) for seed in range(20)) >= 0.92


def test_network_learns_spirals_and_a_checkerboard():
    spirals = pd.read_csv(RAW / "spirals.csv").to_numpy()
    board = np.random.default_rng(0).uniform(0, 4, (1500, 2))
    for x, y in ((spirals[:, :2], spirals[:, 2]), (board, np.floor(board).sum(axis=1) % 2)):
        x, new, y, truth = train_test_split(scale(x), y, random_state=0)
        assert MLP(hidden=(64, 64)).fit(x, y).score(new, truth) >= 0.92


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
def test_other_activations_learn(activation):
    assert (
        MLP(activation=activation, rate=0.03, weight_decay=0.001)
        .fit(*PROBLEMS["moons"])
        .score(*PROBLEMS["moons"])
        > 0.9
    )


def test_degree_two_lets_a_line_solve_circles():
    x, new, y, truth = circles()
    assert (
        Perceptron().fit(x, y).score(new, truth)
        < 0.6
        < 0.93
        < Perceptron(100.0, degree=2).fit(x, y).score(new, truth)
    )


def test_float64_reaches_a_tolerance_that_float32_cannot():
    assert Perceptron(tol=1e-12, precision="float64").fit(X, Y).facts_["gradient"] <= 1e-12
    assert SVM(tol=1e-9, precision="float64").fit(X, Y).facts_["gap"] < 1e-6


def test_one_class_svm_matches_libsvm():
    ours, peer = one_class_svm(X, 0.2, 0.1), OneClassSVM(gamma=0.2, nu=0.1, tol=1e-6).fit(X)
    decision = pairwise_kernels(X, metric="rbf", gamma=0.2) @ ours.beta + ours.bias
    assert decision == pytest.approx(peer.decision_function(X), abs=5e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_low_rank_is_within_half_a_point_of_exact(classes):
    x, y = blobs(14_000, 6, classes, n_clusters_per_class=3, class_sep=0.8)
    exact, low = (
        SVM(C=3.0, max_exact_rows=limit).fit(x[:6000], y[:6000]) for limit in (None, 1500)
    )
    assert "rank" in low.facts_ and low.converged_
    assert low.score(x[6000:], y[6000:]) >= exact.score(x[6000:], y[6000:]) - 0.005


@needs_shared
def test_published_heart_scale():
    x, y = load_svmlight_file(SHARED / "paper/heart_scale")
    fit = SVM(C=1.0, gamma=0.07).fit(x.toarray(), y)
    assert fit.facts_["objective"] == pytest.approx(101.855, abs=1e-3)
    assert np.sum(fit.predict(x.toarray()) == y) == 234


@needs_shared
def test_published_svmguide1():
    train, test = (
        np.loadtxt(SHARED / f"paper/svmguide1{part}.csv", delimiter=",") for part in ("", ".t")
    )
    scaler = MinMaxScaler((-1, 1)).fit(train[:, 1:])
    fit = SVM(C=2.0, gamma=2.0).fit(scaler.transform(train[:, 1:]), train[:, 0])
    assert fit.score(scaler.transform(test[:, 1:]), test[:, 0]) == pytest.approx(0.96875)
