"""Scores, tests and proofs against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn import metrics
from sklearn.inspection import permutation_importance as peer_importance
from support import blobs

from separatrix import Perceptron
from separatrix.assess import comparison, scores
from separatrix.assess.importance import permutation_importance
from separatrix.assess.one_class import fit_familiarity
from separatrix.assess.separability import Overlap, decide, overlaps, separability
from separatrix.assess.verdict import recommend
from separatrix.records.features import Feature
from separatrix.tasks.calibration import sharpness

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
    assert [test["p"] for test in comparison.paired_tests(dict.fromkeys("abc", right))] == [1, 1, 1]


def test_holm():
    assert comparison.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_the_corrected_interval_is_the_paired_t_interval_widened():
    first, second = np.random.default_rng(0).uniform(0.7, 0.9, (2, 10))
    gain, low, high = comparison.corrected_difference(first, second, 200, 800)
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
    sheet, called = scores.score_sheet(y, np.log(chances), False), chances.argmax(axis=1)
    assert sheet["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(y, called))
    assert sheet["macro_f1"] == pytest.approx(metrics.f1_score(y, called, average="macro"))
    assert sheet["log_loss"] == pytest.approx(metrics.log_loss(y, chances))
    assert sheet["roc_auc"] == pytest.approx(metrics.roc_auc_score(np.eye(classes)[y], chances))
    assert sheet["confusion"] == metrics.confusion_matrix(y, called).tolist()
    precision = metrics.precision_score(y, called, average=None, zero_division=np.nan)
    assert np.array(sheet["precision"], float) == pytest.approx(precision, nan_ok=True)


def test_the_test_of_chance_is_chi_squared_at_twice_the_variance():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    called = np.where(rng.random(4000) < 0.04, y, rng.integers(2, size=4000))
    chi = stats.chi2_contingency(metrics.confusion_matrix(y, called), correction=False).statistic
    assert scores.chance_p(y, called, 2) == pytest.approx(stats.chi2.sf(chi / 2, 1) / 2, rel=0.1)


def test_the_test_of_chance_holds_its_level_when_rows_predict_each_other():
    """Rows in close pairs, each predicted by its partner, are cross-validation's worst case."""
    labels = np.random.default_rng(0).integers(2, size=(4000, 200))
    p = np.array([scores.chance_p(y, y[::-1], 2) for y in labels])
    assert 0.025 < np.mean(p < 0.05) <= 0.055


def test_calibration_recovers_a_known_temperature():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(20_000, 3))
    y = (2.5 * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert sharpness(logits, y, np.ones(len(y))) == pytest.approx(2.5, rel=0.03)


def searches(means, noise, chance_p=0.0):
    rng = np.random.default_rng(0)
    folds = {
        name: mean + noise * rng.normal(size=5)
        for name, mean in zip(("perceptron", "svm", "mlp"), means, strict=True)
    }
    shared = {
        "held_rows": 5000,
        "train_rows": 20_000,
        "candidates": [0],
        "guessing_scores": [0.5] * 5,
        "leaders": {},
    }
    return {
        n: shared | {"fold_scores": f, "cv_score": f.mean(), "chance_p": chance_p}
        for n, f in folds.items()
    }


@pytest.mark.parametrize(
    ("means", "noise", "recommended", "outcome"),
    [
        ((0.80, 0.895, 0.90), 0.0005, "svm", "better"),
        ((0.895, 0.80, 0.90), 0.0005, "perceptron", "practically the same"),
        ((0.85, 0.80, 0.90), 0.05, "perceptron", "cannot tell"),
        ((0.50, 0.49, 0.505), 0.0005, None, "practically the same"),
    ],
)
def test_the_simplest_model_not_clearly_beaten_is_recommended(means, noise, recommended, outcome):
    verdict = recommend(searches(means, noise), 0.01, True)
    assert (verdict["recommended"], verdict["against"]["perceptron"]["outcome"]) == (
        recommended,
        outcome,
    )


def test_a_lead_that_could_be_luck_gets_no_recommendation():
    assert (
        recommend(searches((0.6, 0.6, 0.6), 0.01, chance_p=0.04), 0.01, True)["recommended"] is None
    )


@given(SEEDS, st.integers(1, 6), st.sampled_from([0, 0.02, 1]), st.booleans())
def test_separability_agrees_with_a_plain_linear_program(seed, width, noise, lattice):
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 3, (60, width)).astype(float) if lattice else rng.normal(size=(60, width))
    height = x @ rng.normal(size=width) + noise * rng.normal(size=60)
    sign = np.where(height > height.mean(), 1.0, -1.0)
    signed = sign[:, None] * np.column_stack([x, np.ones(60)])
    feasible = optimize.linprog(
        np.zeros(width + 1), -signed, -np.ones(60), bounds=(None, None)
    ).success
    proof = decide(x, sign)
    if feasible:
        assert (signed @ proof > 0).all()
    else:
        sides = sign[proof.rows] > 0
        first, second = (
            np.average(x[proof.rows[s]], axis=0, weights=proof.weights[s]) for s in (sides, ~sides)
        )
        assert first == pytest.approx(second, abs=1e-8) and (proof.weights > 0).all()


def test_one_bad_row_among_many_is_found():
    x = np.random.default_rng(0).normal(size=(200_000, 4))
    sign = np.sign(x[:, 0] + x[:, 1])
    assert (sign * (np.column_stack([x, np.ones(len(x))]) @ decide(x, sign)) > 0).all()
    x[777], sign[777] = 0.5, -1
    assert 777 in decide(x, sign).rows


def test_a_false_proof_is_rejected():
    x, sign = np.array([[0.0], [2.0], [1.0]]), np.array([1, 1, -1])
    assert overlaps(Overlap(np.arange(3), np.array([0.5, 0.5, 1])), x, sign)
    assert not overlaps(Overlap(np.arange(3), np.array([0.501, 0.499, 1])), x, sign)


def test_separability_is_about_the_tables_own_units():
    # Straight in the table's units, and not once the far rows are squashed.
    raw = np.array([[a, 2 * a + side] for a in (0, 3, 6, 20, 90) for side in (-0.1, 0.1)])
    features = numbers(2, squash=True)
    x, y = (
        np.column_stack([f.encode(raw[:, i])[0] for i, f in enumerate(features)]),
        np.arange(10) % 2,
    )
    assert isinstance(decide(x, 2.0 * y - 1), Overlap)
    assert separability(x, y, features, np.zeros((2, 2)))[0]["separable"] is True


@pytest.mark.parametrize(("rows", "width"), [(400, 2), (5000, 10), (1000, 100)])
def test_one_row_in_a_hundred_is_unfamiliar_and_all_far_ones(rows, width):
    x, new = np.split(np.random.default_rng(0).normal(size=(rows + 10_000, width)), [rows])
    familiarity = fit_familiarity(x, numbers(width), 0)
    assert 0.002 < np.mean(familiarity.degree(new) < 1) < 0.025
    new[:, 0] = 12
    assert (familiarity.degree(new) < 1).all()


def test_importance_matches_scikit_learn():
    x, y = blobs(1000, 6, n_informative=3)
    fit = Perceptron().fit(x, y)
    ours = {
        e["column"]: e["fall"]
        for e in permutation_importance(fit.model_, x, y, numbers(6), False, 0)
    }
    peer = peer_importance(fit, x, y, random_state=0).importances_mean
    assert [ours[f"x{i}"] for i in range(6)] == pytest.approx(peer, abs=0.03)
