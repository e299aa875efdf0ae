import sys

import numpy as np
import pytest
from scipy.sparse import coo_matrix, csc_array
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import blobs, sh

from separatrix import MLP, SVM, Perceptron, plot_boundary

# Why a weight is not the same as a repeated row to seven digits. test_solvers checks that the
# convex models' scores are, to their tolerance.
INEXACT = {
    MLP: "repeated rows fall into other minibatches than weighted ones",
    SVM: "repeated rows fall into other calibration folds, and 1e-7 is under the solver's tolerance",
    Perceptron: "1e-7 is finer than float32",
}
IRIS = load_iris(as_frame=True)
FLOWERS = IRIS.target_names[IRIS.target]


def expected_failures(model):
    checks = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    return dict.fromkeys(checks, INEXACT[type(model)])


@parametrize_with_checks([Perceptron(), MLP(), SVM()], expected_failed_checks=expected_failures)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline_with_text_labels():
    search = GridSearchCV(make_pipeline(StandardScaler(), SVM()), {"svm__C": [1e-3, 10]}, cv=3)
    search.fit(IRIS.data, FLOWERS)
    assert search.best_params_ == {"svm__C": 10} and search.predict(IRIS.data[:1]) == ["setosa"]
    assert "agreement" in plot_boundary(search, IRIS.data, FLOWERS).get_title()


def test_a_list_or_a_bad_value_is_refused_by_name():
    with pytest.raises(ValueError, match="GridSearchCV"):
        SVM(C=[1, 10]).fit(*blobs())
    with pytest.raises(ValueError, match=r"svm\.C is -1"):
        SVM(C=-1).fit(*blobs())


def test_the_callers_jax_settings_are_left_alone(tmp_path):
    script = """
import os, jax, numpy as np
before = dict(jax.config.values), dict(os.environ)
from separatrix import MLP
from separatrix import SVM
from separatrix import Perceptron
x = np.random.default_rng(0).normal(size=(30, 2))
for model in MLP(precision="float64"), SVM(), Perceptron():
    model.fit(x, x[:, 0] > 0).predict(x)
assert dict(jax.config.values) == before[0]
assert {key for key in os.environ if key.startswith(("JAX", "XLA"))} <= set(before[1])
print(jax.numpy.ones(1).dtype)
"""
    assert sh(tmp_path, sys.executable, "-c", script).stdout == "float32\n"


@pytest.mark.parametrize("model", [Perceptron(), MLP(), SVM()])
def test_sparse_input_gives_the_dense_result(model):
    x, y = blobs()
    x[x < 0] = 0
    expected = model.fit(x, y).predict_proba(x)
    assert np.array_equal(model.fit(csc_array(x), y).predict_proba(coo_matrix(x)), expected)
