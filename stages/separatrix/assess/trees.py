"""Boosted trees as a yardstick: scikit-learn's, untuned, on the folds that the models meet."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from separatrix.core.sampling import strata
from separatrix.core.threads import cores, in_threads
from separatrix.records.dataset import Dataset
from separatrix.records.training import Folds, TreeScores

MAX_INPUTS = 300
# The cores are shared out by fit, unless the last has this many times the search's rows.
LONGEST_SHARED = 4
FLOOR = 1e-9  # the probability of a class that a fit never saw


def _telling_inputs(x: np.ndarray, y: np.ndarray) -> np.ndarray | slice:
    """Of too many inputs, those whose means differ most between the classes, or a number's fifths."""
    if x.shape[1] <= MAX_INPUTS:
        return slice(None)
    member = np.eye(strata(y).max() + 1, dtype=x.dtype)[strata(y)]
    sums = (member - member.mean(axis=0)).T @ x
    between = (sums**2 / np.maximum(member.sum(axis=0), 1)[:, None]).sum(axis=0)
    return np.sort(np.argsort(-between / (x.var(axis=0) + 1e-12), kind="stable")[:MAX_INPUTS])


def _fitted(kind: Any, x: np.ndarray, y: np.ndarray) -> Any:
    # Without a penalty a rare class's leaves blow up, and a small table needs small leaves.
    leaf = int(np.clip(len(y) // 20, 1, 20))
    return kind(
        l2_regularization=1.0, min_samples_leaf=leaf, early_stopping=False, random_state=0
    ).fit(x, y)


def _scores(x: np.ndarray, y: np.ndarray, new: np.ndarray, classes: int) -> np.ndarray:
    """As a model's: log probabilities, or two scores that differ by the standardised number."""
    inputs = _telling_inputs(x, y)
    x, new = x[:, inputs], new[:, inputs]
    if not classes:
        return np.outer(_fitted(HistGradientBoostingRegressor, x, y).predict(new), [0, 1])
    probabilities, present = np.full((len(new), classes), FLOOR), np.unique(y)
    if len(present) > 1:
        probabilities[:, present] += _fitted(HistGradientBoostingClassifier, x, y).predict_proba(
            new
        )
    else:
        probabilities[:, present] = 1
    return np.log(probabilities, dtype=np.float32)


def score_trees(dataset: Dataset, folds: Folds) -> TreeScores:
    """Only their scores are kept: the trees have no map, and `predict` does not use them."""
    x, y, classes = dataset.train.x, dataset.train.y, len(dataset.classes)

    if not classes:
        y = ((y - y.mean()) / y.std()).round(6)

    def fit(fold: int | None, threads: int = 1) -> np.ndarray:
        # OpenMP's limit belongs to the thread that sets it.
        with threadpool_limits(threads, "openmp"):
            if fold is None:
                return _scores(x, y, dataset.scored.x, classes)
            fitted, held = folds.rows[folds.train[fold]], folds.rows[folds.held[fold]]
            return _scores(x[fitted], y[fitted], x[held], classes)

    numbers = range(len(folds.held))
    if len(y) > LONGEST_SHARED * len(folds.rows):
        return TreeScores(folds, in_threads(fit, numbers), fit(None, cores()))
    test, *out_of_fold = in_threads(fit, [None, *numbers])
    return TreeScores(folds, out_of_fold, test)
