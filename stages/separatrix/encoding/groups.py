"""Rows that belong together. A grouping gives each row a number, from 0 up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.encoding import hashing
from separatrix.encoding.columns import Column
from separatrix.reading.spellings import is_missing

NATURAL_FROM = 0.1  # distinct rows that would have a row's values by chance
COMMON_SHARE, COMMON_ROWS = 0.04, 10  # past both, a row is a common case, not an accident
LARGEST_SHARE = 0.1  # of the rows, in a group that joining two groupings makes


def numbered(keys: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Equal keys are one group; each row that is not `counted` is one by itself."""
    groups = np.empty(len(keys), np.int64)
    distinct, groups[counted] = np.unique(keys[counted], return_inverse=True)
    groups[~counted] = len(distinct) + np.arange(np.sum(~counted))
    return groups


def rows_in_company(groups: np.ndarray) -> int:
    return int(np.sum(np.bincount(groups)[groups] > 1))


def _common(sizes: np.ndarray, rows: int) -> np.ndarray:
    return np.asarray(sizes >= max(COMMON_SHARE * rows, COMMON_ROWS))


def copies(row_hashes: np.ndarray, columns: Sequence[hashing.Cells], prose: bool) -> np.ndarray:
    """Equal rows, unless the columns allow so few different rows that repeats are to be expected.

    That is judged as if the columns were independent. With `prose` no repeat is by chance.
    """
    distinct, kind, sizes = np.unique(row_hashes, return_inverse=True, return_counts=True)
    repeated = np.flatnonzero((sizes > 1)[kind] & ~_common(sizes, len(kind))[kind])
    expected = np.full(len(repeated), 0.0 if prose else float(len(distinct)))
    spare_bits = np.uint64(64 - min(len(kind).bit_length() + 4, 22))
    for cells in columns:
        if not (expected >= NATURAL_FROM).any():
            break
        # Counting by a hash's first bits is as good as by value, and needs no sorting.
        value = (hashing.mixed(cells()) >> spare_bits).astype(np.int64)
        expected *= np.bincount(value)[value[repeated]] / len(kind)
    copied = np.zeros(len(kind), bool)
    copied[repeated[expected < NATURAL_FROM]] = True
    return numbered(kind, copied)


def known(column: Column, rows: np.ndarray) -> np.ndarray:
    """A mask of the rows that have a value."""
    if column.words:
        return ~np.array([is_missing(word) for word in column.words])[column.values[rows]]
    return ~np.isnan(column.values[rows])


def by_value(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Rows with one value, unless it is far commoner than the rest, as 0 or "guest" would be."""
    groups = numbered(values, present)
    sizes = np.bincount(groups)
    stand_in = _common(sizes, len(values)) & (sizes > 10 * np.median(sizes))
    return numbered(groups, present & ~stand_in[groups])


class Joined(NamedTuple):
    groups: np.ndarray
    succeeded: bool


def joined(first: np.ndarray, second: np.ndarray) -> Joined:
    """Rows linked by either. If chains of links would take in much of the table, `first` alone."""
    if not rows_in_company(second):
        return Joined(first, True)
    if not rows_in_company(first):
        return Joined(second, True)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(first)
    links = coo_array((np.ones(rows), (first, rows + second)), shape=(2 * rows, 2 * rows))
    components = connected_components(links, directed=False)[1][first]
    groups = np.unique(components, return_inverse=True)[1]
    allowed = max(LARGEST_SHARE * rows, 2 * np.bincount(first).max())
    return Joined(groups, True) if np.bincount(groups).max() <= allowed else Joined(first, False)
