"""The search's short cut on wide and many-class tables gives the scores of a real fit."""

import numpy as np
import pytest
from sklearn.svm import SVC, SVR
from support import blobs

from separatrix.core.settings import Common
from separatrix.models.common.family import Rows
from separatrix.models.svm import matrix_path
from separatrix.models.svm.family import SvmFamily
from separatrix.models.svm.settings import SvmSettings

HELD = np.arange(60)
KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf", "gamma": 0.004},
    {"kernel": "poly", "gamma": 0.004, "degree": 2, "coef0": 1.0},
]


def fold(x, y, classes):
    weight = np.random.default_rng(0).uniform(0.5, 2, len(y))
    weight[HELD] = 0
    return Rows(x, y, weight, classes)


def family(**settings):
    return SvmFamily(SvmSettings(**settings), Common())


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda each: each["kernel"])
@pytest.mark.parametrize("numeric", [False, True])
def test_on_a_wide_table_they_are_libsvms(kernel, numeric):
    x, y = blobs(240, 250)
    rows = fold(x, y + 0.3 * x[:, 0] if numeric else y, 2)
    attempt = family().path(rows, HELD)
    for cost in 0.1, 10.0:
        ours = attempt(kernel | {"C": cost})
        theirs = (SVR if numeric else SVC)(C=cost, **kernel)
        theirs.fit(x[60:], rows.y[60:], rows.weight[60:])
        expected = (theirs.predict if numeric else theirs.decision_function)(x[HELD])
        assert ours.fit is None and ours.straight == (kernel["kernel"] == "linear")
        np.testing.assert_allclose(ours.scores[:, 1], expected, atol=0.01)


@pytest.mark.parametrize("weights", ["equal", "learned"])
def test_among_many_unequal_classes_they_are_the_fitted_machines(weights):
    rng = np.random.default_rng(0)
    y = np.minimum(rng.geometric(0.12, 500), 18)
    y[0] = 0  # a class that the fold never sees
    rows = fold(rng.normal(size=(19, 4))[y] + 0.4 * rng.normal(size=(500, 4)), y, 19)
    choice = {"kernel": "rbf", "gamma": 0.2, "C": 3.0, "column_weights": weights}
    ours = family().path(rows, HELD)(choice)
    fitted = family().fit(rows, choice).scorer.scores(rows.x[HELD])
    assert ours.fit is None
    np.testing.assert_allclose(ours.scores, fitted, atol=0.01)


def test_what_it_cannot_settle_goes_to_the_general_solver(monkeypatch):
    rows, choice = fold(*blobs(240, 250), 2), KERNELS[1] | {"C": 1.0}
    assert family(max_steps=5).path(rows, HELD)(choice).status == "out of steps"
    monkeypatch.setattr(matrix_path, "BLURRED", 0)
    assert family().path(rows, HELD)(choice).fit is not None
