import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from separatrix.tasks.calibration import fit_calibration
from separatrix.tasks.classification import Classification

TWO_CLASSES = Classification(2, "accuracy", weighted=False, even=False)


def test_the_test_of_chance_is_chi_squared_at_twice_the_variance():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    called = np.where(rng.random(4000) < 0.04, y, rng.integers(2, size=4000))
    chi = stats.chi2_contingency(metrics.confusion_matrix(y, called), correction=False).statistic
    assert TWO_CLASSES.chance_p(y, called, np.arange(4000)) == pytest.approx(
        stats.chi2.sf(chi / 2, 1) / 2, rel=0.1
    )


def test_the_test_of_chance_holds_its_level_when_rows_predict_each_other():
    """Rows in close pairs, each predicted by its partner, are cross-validation's worst case."""
    labels = np.random.default_rng(0).integers(2, size=(4000, 200))
    p = np.array([TWO_CLASSES.chance_p(y, y[::-1], np.arange(200)) for y in labels])
    assert 0.025 < np.mean(p < 0.05) <= 0.055


def test_calibration_recovers_a_known_temperature():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(20_000, 3))
    y = (2.5 * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_calibration(logits, y, np.ones(len(y))).scale == pytest.approx(2.5, rel=0.03)


def test_two_class_calibration_is_logistic_regression_on_the_score():
    rng = np.random.default_rng(0)
    score = rng.normal(size=20_000)
    y = (1.5 * score - 3 + rng.logistic(size=20_000) > 0).astype(int)
    found = fit_calibration(np.column_stack([-score, score]) / 2, y, np.ones(len(y)))
    peer = LogisticRegression(C=1e9).fit(score[:, None], y)
    assert found.scale == pytest.approx(peer.coef_[0, 0], abs=0.01)
    assert np.diff(found.intercepts) == pytest.approx(peer.intercept_, abs=0.01)


@pytest.mark.parametrize("scores", [np.zeros((6, 3)), np.eye(3)[[0, 1] * 3] * 1e9])
def test_useless_or_flawless_scores_and_an_absent_class_stay_finite(scores):
    found = fit_calibration(scores, np.array([0, 1] * 3), np.ones(6))
    assert np.isfinite(found.logits(scores)).all() and np.argmin(found.intercepts) == 2


def test_the_test_of_chance_holds_its_level_when_groups_share_label_and_prediction():
    groups = np.repeat(np.arange(40), 10)
    draws = np.random.default_rng(0).integers(2, size=(1000, 2, 40))[..., groups]
    grouped = [TWO_CLASSES.chance_p(y, called, groups) for y, called in draws]
    by_row = [TWO_CLASSES.chance_p(y, called, np.arange(400)) for y, called in draws]
    assert np.mean(np.less(grouped, 0.05)) <= 0.05 < np.mean(np.less(by_row, 0.05))


def test_guessing_scores_a_half_even_in_folds_without_the_rare_class():
    task = Classification(2, "balanced_accuracy", weighted=True, even=True)
    truth = [np.array([0, 0, 1]), np.array([0, 0, 0]), np.array([0, 0])]
    assert task.fold_scores(truth, [0 * y for y in truth]) == [0.5] * 3


def test_an_even_decision_says_yes_above_the_classs_share():
    y = np.arange(100) < 11
    decision = Classification.for_labels(y, 2, "auto", "auto").decision(y)
    assert decision.threshold(1) == pytest.approx(0.11)
    assert decision.choose(np.log([[0.9, 0.1], [0.88, 0.12]])).tolist() == [0, 1]
