"""Conformal intervals that widen where errors are larger.

A small model of the error's size is fitted to out-of-fold errors. Those errors, each divided by the
size that was expected of it without seeing it, give the interval's two ends (Lei et al. 2018).
"""

from typing import NamedTuple

import numpy as np

from separatrix.records.record import Record

COVERAGE = 0.9
KNOTS = 5
MOST_INPUTS = 60
MOST_ROWS = 20_000
PARTS = 4
PENALTIES = (3.0, 30.0, 300.0, 1e9)  # the last is an interval of one width
FAR = 3.0  # spreads, past which an input widens the interval no more


class Terms(Record, frozen=True):
    """What an error's size may depend on: the prediction, and some inputs and their distances."""

    knots: np.ndarray  # of the prediction
    inputs: np.ndarray
    centre: np.ndarray
    unit: np.ndarray

    def of(self, x: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        steps = np.arange(len(self.knots))
        place = np.interp(predicted, self.knots, steps)
        # Ramps, so that the penalty evens out neighbouring stretches of the prediction.
        ramps = 4 * (np.clip(place[:, None] - steps[:-1], 0, 1) - 0.5)
        z = np.clip((x[:, self.inputs] - self.centre) / self.unit, -FAR, FAR)
        return np.column_stack([np.ones(len(x)), ramps, z, np.abs(z)])


class Bounds(NamedTuple):
    lower: np.ndarray
    upper: np.ndarray


class Spread(Record, frozen=True):
    terms: Terms
    weights: np.ndarray  # give the logarithm of an error's size
    below: float  # the interval's ends, in such sizes
    above: float

    def around(self, x: np.ndarray, predicted: np.ndarray) -> Bounds:
        size = np.exp(self.terms.of(x, predicted) @ self.weights)
        return Bounds(predicted - self.below * size, predicted + self.above * size)


def _terms(x: np.ndarray, predicted: np.ndarray) -> Terms:
    centre, unit = x.mean(axis=0, dtype=float), x.std(axis=0, dtype=float)
    inputs = np.flatnonzero(unit > 0)
    # Of too many inputs, those that tell most of the prediction: the errors must choose nothing.
    link = np.abs((predicted - predicted.mean()) @ x)[inputs] / unit[inputs]
    inputs = np.sort(inputs[np.argsort(-link, kind="stable")[:MOST_INPUTS]])
    knots = np.unique(np.quantile(predicted, np.linspace(0.01, 0.99, KNOTS)))
    return Terms(knots, inputs, centre[inputs], unit[inputs])


def _weights(terms: np.ndarray, sizes: np.ndarray, penalty: float) -> np.ndarray:
    """Gamma regression with a log link, by Fisher scoring, whose matrix never changes."""
    shrink = np.append(1e-9, np.full(terms.shape[1] - 1, penalty))
    inverse = np.linalg.inv(terms.T @ terms + np.diag(shrink))
    weights = np.append(np.log(sizes.mean()), np.zeros(terms.shape[1] - 1))
    for _ in range(15):
        # The cap keeps one huge error from throwing the step.
        excess = np.minimum(sizes / np.exp(terms @ weights) - 1, 5)
        weights += inverse @ (excess @ terms - shrink * weights)
    return weights


def _end(scaled: np.ndarray) -> float:
    """The size that a new error passes at most half of 1 − COVERAGE of the time."""
    place = np.ceil((len(scaled) + 1) * (1 + COVERAGE) / 2).astype(int)
    return max(float(np.sort(scaled)[min(place, len(scaled)) - 1]), 0.0)


def fit_spread(
    x: np.ndarray, predicted: np.ndarray, errors: np.ndarray, groups: np.ndarray
) -> Spread:
    """`errors` are the true values less out-of-fold predictions."""
    some = slice(None, None, len(x) // MOST_ROWS + 1)
    x, predicted, errors = x[some], predicted[some], errors[some]
    part = np.unique(groups[some], return_inverse=True)[1] % PARTS
    sizes = np.abs(errors) + 0.02 * np.abs(errors).mean() + 1e-300
    described = _terms(x, predicted)
    terms = described.of(x, predicted)

    def unseen_log_sizes(penalty: float) -> np.ndarray:
        expected = np.full(len(x), np.log(sizes.mean()))
        for held in (part == number for number in np.unique(part) if part.any()):
            expected[held] = terms[held] @ _weights(terms[~held], sizes[~held], penalty)
        return expected

    expected = {penalty: unseen_log_sizes(penalty) for penalty in PENALTIES}
    best = min(expected, key=lambda p: np.mean(expected[p] + sizes / np.exp(expected[p])))
    scaled = errors / np.exp(expected[best])
    return Spread(described, _weights(terms, sizes, best), _end(-scaled), _end(scaled))
