import numpy as np
import pytest
from scipy.sparse import csc_array
from sklearn import svm
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from separatrix import OneClassSVM, SupportVectorClustering

MOONS, HALF = make_moons(250, noise=0.05, random_state=0)


def expected_failures(model):
    checks = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    reason = (
        "1e-7 is under the solver's tolerance, and gamma='scale' ignores weights as LIBSVM's does"
    )
    return dict.fromkeys(checks, reason) if isinstance(model, OneClassSVM) else {}


@parametrize_with_checks(
    [OneClassSVM(), SupportVectorClustering()], expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("rows", "nu", "gamma", "weighted"),
    [(200, 0.1, 0.5, False), (200, 0.5, "scale", True), (2100, 0.05, "auto", False)],
)
def test_the_one_class_svm_matches_libsvm(rows, nu, gamma, weighted):
    rng = np.random.default_rng(0)
    x, new = 100 + rng.normal(size=(2, rows, 3))
    weight = rng.uniform(0.5, 3, rows) if weighted else None
    ours = OneClassSVM(nu=nu, gamma=gamma, tol=1e-5).fit(x, sample_weight=weight)
    theirs = svm.OneClassSVM(nu=nu, gamma=gamma, tol=1e-7).fit(x, sample_weight=weight)

    def objective(model):
        beta = model.dual_coef_[0]
        return beta @ rbf_kernel(x[model.support_], gamma=ours.gamma_) @ beta / 2

    assert ours.converged_ and objective(ours) == pytest.approx(objective(theirs), rel=1e-5)
    np.testing.assert_allclose(
        ours.decision_function(new), theirs.decision_function(new), atol=1e-3 * ours.offset_
    )


def test_a_fit_that_runs_out_of_steps_warns():
    with pytest.warns(ConvergenceWarning, match="out of steps"):
        assert not OneClassSVM(max_steps=1).fit(MOONS).converged_


@pytest.mark.parametrize(
    "model", [OneClassSVM(nu=0), OneClassSVM(gamma="wide"), SupportVectorClustering(gamma=-1)]
)
def test_a_bad_argument_is_refused_by_name(model):
    with pytest.raises(ValueError, match=r"(nu|gamma) is .*; allowed"):
        model.fit(MOONS)


@pytest.mark.parametrize("model", [OneClassSVM(), SupportVectorClustering()])
def test_sparse_rows_give_what_dense_ones_do(model):
    sparse = csc_array(MOONS)
    assert np.array_equal(model.fit(sparse).predict(sparse), model.fit_predict(MOONS))


def test_a_given_gamma_sets_the_groups():
    assert SupportVectorClustering(gamma=0.1).fit(MOONS).n_clusters_ == 1
    narrow = SupportVectorClustering(gamma=10).fit(MOONS)
    assert adjusted_rand_score(HALF, narrow.labels_) > 0.95 and narrow.predict([[9, 9]]) == [-1]
    with pytest.raises(ValueError, match="Lower gamma"):
        SupportVectorClustering(gamma=1e5).fit(MOONS)
