"""Rows drawn with the classes in proportion. No choice depends on what the classes are called."""

from typing import NamedTuple

import numpy as np

STRATA = 5


def is_numeric(y: np.ndarray) -> bool:
    """Whether a target holds numbers to predict. Classes are integers."""
    return y.dtype.kind == "f"


def strata(y: np.ndarray) -> np.ndarray:
    """The classes; or for numbers, the fifth that each lies in, with equal values in one."""
    if not is_numeric(y):
        return y
    edges = np.quantile(y, np.arange(1, STRATA) / STRATA, method="lower")
    # A commonest value at the top would otherwise take all the rest into its stratum.
    edges = np.minimum(edges, y[y < y.max()].max(initial=y.min()))
    return np.asarray(np.unique(np.searchsorted(edges, y), return_inverse=True)[1])


class Deal(NamedTuple):
    """For each row, where its group lies once the groups are shuffled within their classes."""

    place: np.ndarray
    through: np.ndarray  # how far through its class, from 0 to 1


def by_appearance(y: np.ndarray, classes: int) -> np.ndarray:
    """For each class, its rank in order of first appearance."""
    first = np.full(classes, len(y))
    first[y[::-1]] = np.arange(len(y))[::-1]
    return np.argsort(np.argsort(first, kind="stable"))


def deal(y: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> Deal:
    """Without `groups`, each row is a group."""
    groups = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    y = strata(y)
    y = by_appearance(y, y.max() + 1)[y]
    return deal_in_order(y, groups, rng.permutation(groups.max() + 1))


def deal_in_order(y: np.ndarray, groups: np.ndarray, shuffled: np.ndarray) -> Deal:
    """`groups` are numbered from 0, and `shuffled` lists those numbers."""
    kind, sizes = _group_classes(y, groups), np.bincount(groups)
    order = shuffled[np.argsort(kind[shuffled].astype(np.int16), kind="stable")]
    place = np.empty(len(sizes), int)
    place[order] = np.arange(len(sizes))
    totals = np.bincount(kind, sizes)
    class_starts = np.cumsum(totals) - totals
    middle = np.cumsum(sizes[order])[place] - sizes / 2 - class_starts[kind]
    return Deal(place[groups], (middle / totals[kind])[groups])


def _group_classes(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each group, the rarest class that it holds."""
    commonest_first = np.argsort(-np.bincount(y), kind="stable")
    rarity = np.zeros(groups.max() + 1, int)
    np.maximum.at(rarity, groups, np.argsort(commonest_first)[y])
    return np.asarray(commonest_first[rarity])


def sample(y: np.ndarray, size: int, rng: np.random.Generator, at_least: int = 10) -> np.ndarray:
    """About `size` row numbers, in order, with the classes in proportion and none lost."""
    if len(y) <= size:
        return np.arange(len(y))
    y = strata(y)
    through = deal(y, None, rng).through
    return np.flatnonzero(through < np.maximum(size / len(y), at_least / np.bincount(y)[y]))
