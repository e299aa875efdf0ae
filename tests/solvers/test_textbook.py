"""The textbook methods give their published results."""

import json
import re

import jax
import numpy as np
import pytest
from sklearn import linear_model
from sklearn.datasets import make_blobs, make_circles
from support import QUICK, RAW, ROOT, build

from separatrix import MLP, SVM, Perceptron, load
from separatrix.pipeline.params import OPTIONS
from separatrix.solvers.textbook.descent import network_loss, network_start

TABLE = np.loadtxt(RAW / "circles.txt", skiprows=1)
X, Y = TABLE[:, :2], TABLE[:, 2].astype(int)
FIVE = np.loadtxt(RAW / "five_points.csv", delimiter=",", skiprows=1)
AS_IN_THE_BOOK = {
    "data.scale": "none",
    "split.test_fraction": 0,
    "search.folds": 2,
    "search.repeats": 1,
}


def test_the_file_holds_scikit_learns_circles():
    x, y = make_circles(300, noise=0.05, factor=0.8, random_state=12345)
    assert np.abs(x - X).max() < 1e-8 and np.array_equal(y, Y)


def test_perceptron():
    fit = Perceptron(solver="textbook").fit(X, Y)
    assert np.sum(fit.predict(X) == Y) == 148
    assert fit.facts_["loss"] == pytest.approx(1.38622, abs=5e-6)


def test_rosenblatts_rule_takes_the_steps_of_scikit_learns_and_never_halts_on_circles():
    fit = Perceptron(solver="rosenblatt", textbook_epochs=50).fit(X, Y)
    peer = linear_model.Perceptron(max_iter=50, tol=None, shuffle=False).fit(X, Y)
    assert fit.coef_ == pytest.approx(peer.coef_) and fit.intercept_ == pytest.approx(
        peer.intercept_
    )
    assert len(fit.curve_["loss"]) == 50 and fit.curve_["loss"].min() > 0 and not fit.converged_


@pytest.mark.parametrize("classes", [2, 4])
def test_rosenblatts_rule_halts_on_separable_rows(classes):
    x, y = make_blobs(200, centers=6 * np.eye(classes), random_state=0)
    fit = Perceptron(solver="rosenblatt").fit(x, y)
    mistakes = fit.curve_["loss"]
    assert fit.converged_ and fit.score(x, y) == 1 and mistakes[-1] == 0 and mistakes[:-1].all()


def test_from_params_rosenblatts_rule_is_said_to_halt(tmp_path):
    chosen = {"data.path": "data/raw/separable.csv", "perceptron.solver": "rosenblatt"}
    metrics, report = build(tmp_path, QUICK | AS_IN_THE_BOOK | chosen)
    epochs = json.loads((tmp_path / "reports/plots/curve_perceptron.json").read_text())
    assert metrics["perceptron"]["test_accuracy"] == 1 and epochs[-1]["loss"] == 0
    assert f"It halted at epoch {len(epochs)}," in report


def test_no_command_of_the_lesson_inherits_a_setting_from_another():
    commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/lesson.md").read_text(), re.DOTALL)
    keys = [set(re.findall(r"-S (\S+)=", command)) for command in commands]
    assert len(keys) >= 4 and all(each == keys[0] for each in keys) and keys[0] <= set(OPTIONS)


def test_network_sits_on_a_plateau_and_then_learns():
    fit = MLP(solver="textbook").fit(X, Y)
    assert 0.97 <= fit.score(X, Y) <= 0.99
    assert fit.curve_["loss"][fit.curve_["step"] <= 50_000] == pytest.approx(np.log(2), abs=0.005)


def test_network_gradients_match_backpropagation_by_hand():
    first, second = (100 * w for w in network_start(2, 10, 2, seed=0))
    inputs, truth = np.column_stack([X, np.ones(300)]), np.eye(2)[Y]
    hidden = 1 / (1 + np.exp(-inputs @ first))
    with_bias = np.column_stack([hidden, np.ones(300)])
    raised = np.exp(with_bias @ second)
    error = (raised / raised.sum(axis=1, keepdims=True) - truth) / 300
    by_hand = inputs.T @ (error @ second[:-1].T * hidden * (1 - hidden)), with_bias.T @ error
    with jax.enable_x64(True):
        found, _ = jax.grad(network_loss, has_aux=True)(
            (first, second), inputs.T, truth.T, np.full(300, 1 / 300)
        )
    for ours, expected in zip(found, by_hand, strict=True):
        assert np.asarray(ours) == pytest.approx(expected, abs=1e-12)


def test_hinge_descent_stops_short_of_the_maximum_margin():
    fit = SVM(solver="textbook").fit(FIVE[:, :2], FIVE[:, 2])
    assert [*fit.coef_[0], -fit.intercept_[0]] == pytest.approx(
        [1.58876117, 3.17458055, 11.11863105], abs=1e-8
    )
    assert fit.predict([[2, 2], [4, 3]]).tolist() == [-1, 1]
    assert len(fit.curve_["violations"]) == 99_999
    exact = SVM("linear", C=1000.0).fit(FIVE[:, :2], FIVE[:, 2])
    assert np.append(exact.coef_, -exact.intercept_) / exact.coef_[0, 0] == pytest.approx(
        [1, 2, 8], abs=1e-3
    )


def test_from_params_on_circles(tmp_path):
    solvers = {
        "perceptron.solver": "textbook",
        "mlp.solver": "textbook",
        "svm.kernel": "rbf",
        "svm.C": 10,
    }
    metrics, report = build(tmp_path, AS_IN_THE_BOOK | solvers)
    assert metrics["perceptron"]["test_accuracy"] == pytest.approx(148 / 300, abs=1e-5)
    assert 0.97 <= metrics["mlp"]["test_accuracy"] <= 0.99
    assert "rows it trained on" in report and "not scaled" in report and "loss 1.38622" in report
    assert "did not converge" not in report and "ran its set length" in report


def test_from_params_on_five_points(tmp_path):
    _, report = build(
        tmp_path,
        AS_IN_THE_BOOK | {"data.path": "data/raw/five_points.csv", "svm.solver": "textbook"},
    )
    weights = load(tmp_path).model("svm").scorer.weights
    assert np.abs(weights.ravel()) == pytest.approx([1.58876117, 3.17458055], abs=1e-8)
    assert "Can a line do it? Yes." in report
    assert (tmp_path / "reports/figures/curve_svm.png").exists()
