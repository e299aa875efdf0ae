"""Scores, tests and proofs against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.inspection import permutation_importance as peer_importance
from support import blobs

from separatrix import Perceptron
from separatrix.assess import comparison, scores
from separatrix.assess.importance import permutation_importance
from separatrix.assess.one_class import fit_familiarity
from separatrix.records.features import Feature
from separatrix.records.findings import FoldFacts
from separatrix.tasks.classification import Classification

TWO_CLASSES = Classification(2, "accuracy", weighted=False, even=False)
SEEDS = st.integers(0, 10**6)


def numbers(count, **options):
    return [Feature(f"x{i}", f"x{i}", "number", **options) for i in range(count)]


@given(st.integers(0, 300), st.integers(1, 300))
def test_wilson_and_mcnemar(first, second):
    oracle = stats.binomtest(first, first + second)
    assert scores.wilson(first, first + second) == pytest.approx(
        tuple(oracle.proportion_ci(method="wilson"))
    )
    assert comparison.mcnemar(first, second) == pytest.approx(oracle.pvalue)


def test_models_that_never_disagree_have_p_one():
    right = np.array([True, False, True])
    assert [
        test.p for test in comparison.paired_tests(dict.fromkeys("abc", right), np.arange(3))
    ] == [1, 1, 1]


def test_copies_of_each_row_add_no_evidence():
    first, second = np.random.default_rng(0).random((2, 50)) < [[0.9], [0.7]]
    groups = np.repeat(np.arange(50), 4)
    assert scores.accuracy_interval(first[groups], groups) == pytest.approx(
        tuple(stats.binomtest(first.sum(), 50).proportion_ci(method="wilson"))
    )
    once = comparison.paired_tests({"a": first, "b": second}, np.arange(50))
    assert comparison.paired_tests({"a": first[groups], "b": second[groups]}, groups) == once


def test_the_reliability_chart_shows_a_rare_class_overstated():
    y = (np.random.default_rng(0).random(2000) < 0.1).astype(int)
    bins = scores.reliability(y, np.tile([0.6, 0.4], (2000, 1)), watched=1)
    assert np.mean(bins, axis=0) == pytest.approx([0.4, y.mean(), 200])


def test_holm():
    assert comparison.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_the_corrected_interval_is_the_paired_t_interval_widened():
    first, second = np.random.default_rng(0).uniform(0.7, 0.9, (2, 10))
    found = comparison.compare(first, second, FoldFacts(200, 800, []), 0.01)
    gain, (low, high) = found.gain, found.interval
    plain = stats.ttest_rel(first, second).confidence_interval()
    assert (low + high) / 2 == pytest.approx(gain)
    assert high - low == pytest.approx((plain.high - plain.low) * np.sqrt(1 + 10 * 200 / 800))


@given(SEEDS, st.integers(2, 5))
def test_the_score_sheet(seed, classes):
    rng = np.random.default_rng(seed)
    y, chances = (
        np.arange(90) % classes,
        rng.dirichlet(np.ones(classes), 8)[rng.integers(8, size=90)],
    )
    called = chances.argmax(axis=1)
    sheet = scores.score_sheet(y, np.arange(90), called, np.log(chances), None)
    assert sheet.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, called))
    assert sheet.macro_f1 == pytest.approx(metrics.f1_score(y, called, average="macro"))
    assert sheet.log_loss == pytest.approx(metrics.log_loss(y, chances))
    assert sheet.roc_auc == pytest.approx(metrics.roc_auc_score(np.eye(classes)[y], chances))
    assert sheet.confusion == metrics.confusion_matrix(y, called).tolist()
    precision = metrics.precision_score(y, called, average=None, zero_division=np.nan)
    assert np.array(sheet.precision, float) == pytest.approx(precision, nan_ok=True)


@pytest.mark.parametrize(("rows", "width"), [(400, 2), (5000, 10), (1000, 100)])
def test_one_row_in_a_hundred_is_unfamiliar_and_all_far_ones(rows, width):
    x, new = np.split(np.random.default_rng(0).normal(size=(rows + 10_000, width)), [rows])
    familiarity = fit_familiarity(x, numbers(width), 0)
    assert 0.002 < np.mean(familiarity.degree(new) < 1) < 0.025
    new[:, 0] = 12
    assert (familiarity.degree(new) < 1).all()


def test_one_far_value_is_unfamiliar_among_many_ordinary_ones():
    x = np.random.default_rng(0).uniform(-1, 1, (500, 200))
    row = np.zeros((2, 200))
    row[1, 0] = 3.5
    assert (fit_familiarity(x, numbers(200), 0).degree(row) < 1).tolist() == [False, True]


def test_guessing_is_right_for_one_class_in_three_however_large_it_is():
    guess = scores.guessing(np.repeat([0, 1, 2], [80, 15, 5]), np.arange(100), answer=0)
    assert (guess.accuracy, guess.balanced_accuracy) == pytest.approx((0.8, 1 / 3))


def test_importance_matches_scikit_learn():
    x, y = blobs(1000, 6, n_informative=3)
    fit = Perceptron().fit(x, y)
    ours = {
        e.column: e.score_fall
        for e in permutation_importance(fit.model_, TWO_CLASSES, x, y, numbers(6), 0)
    }
    peer = peer_importance(fit, x, y, random_state=0).importances_mean
    assert [ours[f"x{i}"] for i in range(6)] == pytest.approx(peer, abs=0.03)
