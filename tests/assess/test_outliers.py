import numpy as np
import pytest
from sklearn.datasets import load_digits, make_circles
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

from separatrix.assess.oddness import oddness
from separatrix.assess.outliers import find_outliers


def normal(rows, width, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, width))


def test_one_digit_among_others_is_ranked_as_well_as_by_an_isolation_forest():
    x, y = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    ours, theirs = [], []
    for digit in range(0, 10, 2):
        rows = np.r_[np.flatnonzero(y == digit), rng.choice(np.flatnonzero(y != digit), 6)]
        odd, table = y[rows] != digit, x[rows]
        ours.append(roc_auc_score(odd, find_outliers(table).scores))
        forest = IsolationForest(random_state=0).fit(table)
        theirs.append(roc_auc_score(odd, -forest.score_samples(table)))
    assert np.mean(ours) >= np.mean(theirs) > 0.9


def test_outliers_that_are_copies_do_not_vouch_for_each_other():
    found = find_outliers(np.vstack([normal(970, 6), np.full((30, 6), 2.5)]))
    assert found.flagged[970:].all() and found.flagged[:970].mean() < 0.02
    assert np.ptp(found.scores[970:]) == 0


def test_a_row_has_no_say_on_itself():
    x = normal(20, 6)
    found = find_outliers(x)
    fitted = np.unique(np.concatenate([member.rows for member in found.committee.members]))
    assert (found.scores[fitted] > found.committee.scores(x)[fitted]).all()


def test_the_hole_in_a_ring_is_outside():
    ring = make_circles(600, noise=0.03, factor=0.9, random_state=0)[0]
    found = find_outliers(np.vstack([ring, 0.05 * normal(10, 2)]))
    assert found.flagged[600:].all() and found.flagged[:600].mean() < 0.01


@pytest.mark.parametrize("width", [1, 2, 6])
def test_few_rows_of_a_clean_table_are_flagged(width):
    assert find_outliers(normal(1000, width)).flagged.mean() < 0.05


def test_a_tenth_of_the_rows_apart_is_a_group_and_not_outliers():
    x = np.vstack([normal(900, 6), normal(100, 6, seed=1) + 5])
    assert find_outliers(x).flagged[900:].mean() < 0.2


def test_rows_too_far_for_the_kernel_stay_in_order():
    x = np.vstack([normal(5000, 1), [[15], [25], [40]]])
    scores = find_outliers(x).scores
    assert np.isfinite(scores).all() and np.argsort(scores)[-3:].tolist() == [5000, 5001, 5002]
    assert (np.diff(scores[-3:]) > 1).all()


def test_a_table_of_copies_flags_only_the_row_that_differs():
    x = np.vstack([np.zeros((99, 2)), [[1, 0]]])
    assert np.flatnonzero(find_outliers(x).flagged).tolist() == [99]


def test_the_order_of_the_rows_changes_no_score():
    x, order = normal(200, 6), np.random.default_rng(1).permutation(200)
    np.testing.assert_allclose(find_outliers(x[order]).scores, find_outliers(x).scores[order], 1e-3)


def test_the_reason_is_the_column_that_is_odd_for_the_rows_own_group():
    # Column 3 of the planted row is at the table's mean, which no row of either group is near.
    x = np.vstack([0.3 * normal(100, 6) - 2, 0.3 * normal(100, 6, seed=1) + 2])
    x[0, 3] = 0
    rows, values = oddness(x, find_outliers(x), [[column] for column in range(6)])
    assert rows[0] == 0 and values[0, 3] > 5 * np.abs(np.delete(values[0], 3)).max()
