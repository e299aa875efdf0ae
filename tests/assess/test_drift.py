import numpy as np
import pytest
from scipy import stats

from separatrix.assess import drift
from separatrix.records.dataset import Part
from separatrix.records.features import Feature

FEATURES = [
    *(Feature(name, name, "number") for name in "abcd"),
    Feature("town", "town", "category", categories=list("pqr")),
]


def draw(rng, rows, shift=0.0, towns=(0.5, 0.3, 0.2), copies=1):
    numbers = rng.normal(size=(rows, 4)) + np.array([0, shift, 0, 0])
    x = np.hstack([numbers, np.eye(3)[rng.choice(3, rows, p=towns)]])
    groups = np.repeat(np.arange(rows), copies)
    return Part(x[groups], 0 * groups, groups, groups, {})


def test_the_tests_are_scipys():
    before, after = np.random.default_rng(0).normal(size=(2, 3000)) + np.array([[0], [0.07]])
    peer = stats.ks_2samp(before, after)
    assert drift._number_shift(before, after, 1500) == pytest.approx(peer[:2], rel=0.05)
    before, after = (np.digitize(side, [-1, 0, 1]) for side in (before, after))
    peer = stats.chi2_contingency([np.bincount(before), np.bincount(after)])
    assert drift._category_shift(before, after, 1500).p == pytest.approx(peer.pvalue)


def test_only_the_columns_that_moved_are_named_and_the_largest_move_first():
    rng = np.random.default_rng(0)
    after = draw(rng, 300, shift=2, towns=(0.2, 0.3, 0.5))
    assert drift.moved_columns(draw(rng, 1000), after, FEATURES) == ["b", "town"]


@pytest.mark.parametrize("copies", [1, 5])
def test_rows_from_the_same_source_seldom_raise_an_alarm(copies):
    rng = np.random.default_rng(0)
    pairs = ((draw(rng, 200, copies=copies), draw(rng, 60, copies=copies)) for _ in range(400))
    assert np.mean([bool(drift.moved_columns(*pair, FEATURES)) for pair in pairs]) <= 0.05
