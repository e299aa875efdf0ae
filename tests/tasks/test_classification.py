import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from separatrix.tasks.calibration import fit_calibration
from separatrix.tasks.classification import Classification

TWO_CLASSES = Classification(2, "accuracy", weighted=False)


def test_the_test_of_chance_is_chi_squared_at_twice_the_variance():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    called = np.where(rng.random(4000) < 0.04, y, rng.integers(2, size=4000))
    chi = stats.chi2_contingency(metrics.confusion_matrix(y, called), correction=False).statistic
    assert TWO_CLASSES.chance_p(y, called) == pytest.approx(stats.chi2.sf(chi / 2, 1) / 2, rel=0.1)


def test_the_test_of_chance_holds_its_level_when_rows_predict_each_other():
    """Rows in close pairs, each predicted by its partner, are cross-validation's worst case."""
    labels = np.random.default_rng(0).integers(2, size=(4000, 200))
    p = np.array([TWO_CLASSES.chance_p(y, y[::-1]) for y in labels])
    assert 0.025 < np.mean(p < 0.05) <= 0.055


def test_calibration_recovers_a_known_temperature():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(20_000, 3))
    y = (2.5 * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_calibration(logits, y, np.ones(len(y))).scale == pytest.approx(2.5, rel=0.03)
