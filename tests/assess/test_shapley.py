from itertools import combinations
from math import comb

import numpy as np
import pytest
from support import blobs

from separatrix import MLP, SVM, Perceptron
from separatrix.assess.explain import contributions
from separatrix.assess.shapley import column_orders, shapley


def by_definition(answer, row, baseline, inputs):
    """Over every subset of the other columns."""
    count, values = len(inputs), []

    def with_only(columns):
        mixed = baseline.copy()
        for column in columns:
            mixed[inputs[column]] = row[inputs[column]]
        return answer(mixed[None])[0]

    for column in range(count):
        others = [other for other in range(count) if other != column]
        subsets = (subset for size in range(count) for subset in combinations(others, size))
        values.append(
            sum((with_only([*s, column]) - with_only(s)) / comb(count - 1, len(s)) for s in subsets)
            / count
        )
    return np.array(values)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("model", "inputs", "tolerance"),
    [
        (Perceptron(), [[0], [1], [2], [3], [4], [5, 6]], 1e-9),
        (Perceptron(degree=2), [[0], [1], [2], [3], [4], [5, 6]], 1e-9),
        (SVM(), [[0, 4], [1], [2, 3], [5, 6]], 1e-9),
        (SVM(), [[0], [1], [2], [3], [4], [5, 6]], 0.1),
        (MLP((16,)), [[0], [1], [2], [3], [4], [5, 6]], 0.1),
    ],
)
def test_against_brute_force(model, inputs, tolerance, classes):
    x, y = blobs(200, 7, classes)
    fitted, average, rows = model.fit(x, y).model_, x.mean(axis=0), x[:4]
    predicted = fitted.predict(rows)
    found = contributions(fitted, rows, predicted, average, inputs)
    for row, own, values in zip(rows, predicted, found, strict=True):

        def log_odds(table, own=own):
            logs = np.log(fitted.probabilities(table))
            return logs[:, own] - np.delete(logs, own, axis=1).mean(axis=1)

        expected = by_definition(log_odds, row, average, inputs)
        assert values == pytest.approx(expected, abs=tolerance * np.abs(expected).max())
        assert values.sum() == pytest.approx(expected.sum())


def test_one_column_gets_it_all_and_no_rows_get_nothing():
    x, orders = np.array([[3.0]]), column_orders(1, 1)
    assert shapley(np.square, x, np.ones(1), [[0]], orders).tolist() == [[8]]
    assert shapley(np.square, x[:0], np.ones(1), [[0]], orders).shape == (0, 1)
