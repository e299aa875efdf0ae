"""Added up over new rows, a class's probabilities come to its count."""

import numpy as np
import pytest
from sklearn.metrics import log_loss
from support import FAMILIES, SHARED, blobs, needs_shared, prepared, table_of, trained

from separatrix import SVM

FIXED = {
    "perceptron": {"C": 1},
    "mlp": {"hidden": [16], "weight_decay": 1},
    "svm": {"kernel": "rbf", "C": 1, "gamma": 0.1},
}


def stated_over_true(probabilities, y):
    return probabilities.sum(axis=0) / np.bincount(y)


@pytest.mark.parametrize("class_weight", ["none", "balanced"])
@pytest.mark.parametrize("shares", [[0.89], [0.7, 0.15, 0.1]], ids=["two", "four"])
@pytest.mark.parametrize("name", FAMILIES)
def test_the_pipelines_models(tmp_path, name, shares, class_weight):
    x, y = blobs(6000, classes=len(shares) + 1, weights=shares, class_sep=0.4)
    dataset = prepared(table_of(tmp_path / "t.csv", x, y), split={"test_fraction": 0.7})
    model = trained(name, dataset, search={"class_weight": class_weight}, **FIXED).model
    ratios = stated_over_true(model.probabilities(dataset.test.x), dataset.test.y)
    assert ratios.min() > 0.8 and ratios.max() < 1.25


@needs_shared
@pytest.mark.parametrize("name", FAMILIES)
def test_a_real_rare_class(name):
    dataset = prepared(SHARED / "wild/Default.xlsx", "default", split={"test_fraction": 0.5})
    model = trained(name, dataset, **FIXED).model
    assert 0.8 < stated_over_true(model.probabilities(dataset.test.x), dataset.test.y)[1] < 1.25
    assert np.mean(model.predict(dataset.test.x[dataset.test.y == 1])) > 0.7


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_svm_estimator(kernel, class_weight):
    x, y = blobs(8000, weights=[0.89], class_sep=0.4)
    model = SVM(kernel, class_weight=class_weight).fit(x[:2000], y[:2000])
    probabilities = model.predict_proba(x[2000:])
    assert 0.8 < stated_over_true(probabilities, y[2000:])[1] < 1.25
    assert log_loss(y[2000:], probabilities) < log_loss(y[2000:], np.full(6000, y.mean()))
    if class_weight is None:
        assert np.array_equal(probabilities.argmax(axis=1), model.predict(x[2000:]))


def test_the_svm_estimator_calibrates_on_the_rows_as_they_were_at_fit():
    x, y = blobs()
    expected, new = SVM().fit(x, y).predict_proba(x), x.copy()
    model = SVM().fit(x, y)
    x[:] = 0
    assert np.array_equal(model.predict_proba(new), expected)
