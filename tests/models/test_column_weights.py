"""The SVM's learned column weights."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC
from support import prepared, table_of, trained

from separatrix import SVM
from separatrix.core.memory import Memory
from separatrix.models.common.family import Rows
from separatrix.models.svm.column_weights import column_weights
from separatrix.solvers.kernel import relevance


def ring_among_idle_columns(rows):
    x = np.random.default_rng(0).normal(size=(rows, 14))
    return x, (np.hypot(x[:, 0], x[:, 1]) > 1.18).astype(int)


def test_one_round_is_the_slopes_of_kernel_ridge_by_finite_differences(monkeypatch):
    monkeypatch.setattr(relevance, "ROUNDS", 1)
    x, y = ring_among_idle_columns(120)
    width = np.sqrt(2 * x.var(axis=0).sum())
    gram = np.exp(-cdist(x, x) / width)
    coef = np.linalg.solve(gram + relevance.RIDGE * np.eye(120), y - y.mean())

    def fitted(at):
        return np.exp(-cdist(at, x) / width) @ coef

    slopes = np.array([fitted(x + step) - fitted(x - step) for step in 1e-5 * np.eye(14)])
    expected = np.sqrt(np.mean(slopes**2, axis=1))
    weights = relevance.input_weights(x, y[:, None])
    assert weights / weights[0] == pytest.approx(expected / expected[0], rel=1e-3)
    assert (x * weights).var(axis=0).sum() == pytest.approx(x.var(axis=0).sum())


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.ones((6, 3)), np.arange(6) % 2),
        (np.arange(18.0).reshape(6, 3), np.zeros(6)),
        (np.repeat(np.eye(3), 2, axis=0), np.arange(6) % 2),
    ],
    ids=["constant columns", "one class", "copies that disagree"],
)
def test_rows_that_say_nothing_give_usable_weights(x, y):
    weights = relevance.input_weights(x, y[:, None])
    assert np.isfinite(weights).all() and weights.any()


def test_the_machine_is_libsvms_on_the_weighted_columns():
    x, y = ring_among_idle_columns(400)
    model = SVM(C=3, gamma=0.05, column_weights="learned", tol=1e-4).fit(x, y)
    weights = model.model_.scorer.weights
    assert weights[:2].min() > 4 * weights[2:].max()
    expected = SVC(C=3, gamma=0.05, tol=1e-6).fit(x * weights, y).decision_function(x * weights)
    assert model.decision_function(x) == pytest.approx(expected, abs=0.01)
    assert 0 <= model.facts_["gap"] < 1e-3 * model.facts_["objective"]
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(x), model.predict(x))


def test_the_search_takes_them_where_idle_columns_drown_the_rest(tmp_path):
    path = table_of(tmp_path / "t.csv", *ring_among_idle_columns(1000))
    dataset = prepared(path, split={"test_fraction": 0.5})
    equal, either = (
        trained("svm", dataset, svm={"kernel": "rbf", "column_weights": way}, search={"repeats": 1})
        for way in ("equal", "auto")
    )
    errors = [np.sum(r.model.predict(dataset.test.x) != dataset.test.y) for r in (equal, either)]
    assert either.search.choice["column_weights"] == "learned" and errors[1] < errors[0] / 3


def test_held_out_labels_do_not_reach_the_weights():
    x, y = ring_among_idle_columns(300)
    fitted = np.arange(300) < 200

    def weights(labels):
        return column_weights(Rows(x, labels, fitted * 1.0, 2), 0, Memory(1)).weights

    assert np.array_equal(weights(y), weights(np.where(fitted, y, 1 - y)))
    assert not np.allclose(weights(y), weights(np.where(fitted, y[::-1], y)), rtol=0.2)


def test_they_do_not_flatter_the_folds_on_random_labels(tmp_path):
    """Weights from all these rows would pick out the columns that match the labels by chance."""
    rng = np.random.default_rng(0)
    path = table_of(tmp_path / "t.csv", rng.normal(size=(200, 150)), np.arange(200) % 2)
    section = {"kernel": "rbf", "column_weights": "learned", "C": 1, "gamma": 0.005}
    assert trained("svm", prepared(path), svm=section).search.score > 0.67


def test_a_large_table_loses_its_idle_columns_and_no_accuracy(monkeypatch):
    x, y = ring_among_idle_columns(2400)
    x = np.hstack([x, np.random.default_rng(0).normal(size=(2400, 60))])
    model = SVM(C=10.0, column_weights="learned")
    whole = model.fit(x[:1600], y[:1600]).score(x[1600:], y[1600:])
    monkeypatch.setattr("separatrix.models.svm.column_weights.PRUNED_FROM", 0)
    pruned = model.fit(x[:1600], y[:1600]).score(x[1600:], y[1600:])
    inputs = model.model_.scorer.inputs
    assert {0, 1} <= set(inputs) and len(inputs) <= 32
    assert pruned >= whole - 0.005 and pruned > 0.9
