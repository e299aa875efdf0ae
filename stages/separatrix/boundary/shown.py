"""Which rows the maps draw."""

from collections.abc import Sequence

import numpy as np

from separatrix.core.sampling import sample, strata

MAX_SHOWN = 3000  # the most that `report.max_points` allows
OF_EACH_CLASS = 3
WRONG_EVERY = 3  # any more often, and a map of a large table would be all errors


def _once_each(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows[np.sort(np.unique(rows, return_index=True)[1])])


def drawing_order(
    y: np.ndarray, wrong: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Row numbers: a few of each class, then a shuffled sample with the wrong rows dealt in early.

    `wrong` has each model's wrong rows, the most wanted first.
    """
    fair = rng.permutation(sample(y, MAX_SHOWN, rng))
    kinds = strata(y)[fair]
    firsts = [fair[kinds == kind][:OF_EACH_CLASS] for kind in np.unique(kinds)]
    errors = _once_each(np.concatenate([fair[:0], *map(rng.permutation, wrong)]))
    turns = np.concatenate([np.arange(len(errors)) * (WRONG_EVERY - 1), np.arange(len(fair))])
    dealt = np.concatenate([errors, fair])[np.argsort(turns, kind="stable")]
    return _once_each(np.concatenate([*firsts, dealt]))[:MAX_SHOWN]
