"""Which columns and weights the report names."""

import numpy as np
from support import prepared, table_of, trained

from separatrix.assess import importance
from separatrix.records.findings import Slope


def perceptron_that_needs_x1(folder):
    """Three classes along x1, which first appear in another order than they sort in."""
    y = np.tile([2, 0, 1], 100)
    x = np.random.default_rng(0).normal(size=(300, 4))
    x[:, 1] += 4 * y
    dataset = prepared(table_of(folder / "t.csv", x, y), split={"test_fraction": 0})
    return dataset, trained("perceptron", dataset, perceptron={"C": 1})


def test_the_largest_weight_comes_first_and_points_at_the_right_classes(tmp_path):
    dataset, result = perceptron_that_needs_x1(tmp_path)
    (largest,) = importance.linear_weights(result.model, dataset.features, limit=1)
    assert largest.input == "x1" and np.argsort(largest.by_class).tolist() == [0, 1, 2]


def test_of_too_many_columns_the_one_that_matters_is_measured(tmp_path, monkeypatch):
    monkeypatch.setattr(importance, "MAX_COLUMNS", 2)
    dataset, result = perceptron_that_needs_x1(tmp_path)
    first, second = importance.permutation_importance(
        result.model, result.task, dataset.train.x, dataset.train.y, dataset.features, seed=0
    )
    assert first.column == "x1" and first.score_fall > 0.5 > second.score_fall
    assert len(set(first.falls)) > 1 and first.direction == Slope(high=2, low=0)
