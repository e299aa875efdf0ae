"""Which rows are held out for the test.

Within each class it is the groups whose keyed hashes come first. So the choice does not depend on
the file's order, and added rows leave nearly all the others where they were.
"""

from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError, quoted
from separatrix.core.sampling import deal_in_order
from separatrix.encoding import hashing
from separatrix.encoding.columns import Column
from separatrix.encoding.selection import Candidate, unfit
from separatrix.encoding.settings import DataSettings, SplitSettings
from separatrix.encoding.target import Target
from separatrix.encoding.ties import NAMING, Ties, find_ties
from separatrix.reading.table import Table
from separatrix.records.dataset import SplitBy

LAST = np.iinfo(np.uint64).max
JUDGED_ROWS = 50_000  # enough to tell an identifier before the split
DATES_CHECKED = 2  # each costs every model one more fit


class Splitter(NamedTuple):
    by: SplitBy | None
    column: str | None
    fraction: float
    seed: int


class Split(NamedTuple):
    """Each array has an entry for each labelled row."""

    held: np.ndarray
    ties: Ties
    identifiers: list[str]
    times: dict[str, np.ndarray]

    def side(self, chosen: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The groups and times of some of the rows."""
        return self.ties.groups[chosen], {name: each[chosen] for name, each in self.times.items()}


def _times(column: Column, rows: np.ndarray) -> np.ndarray:
    times = column.values[rows]
    if column.words or np.isnan(times).any():
        row = rows[0 if column.words else np.isnan(times).argmax()] + 1
        raise InputError(
            f"column {column.name!r} (split.time) has no date or number in row {row:,}. "
            "Fill it in, or choose another column."
        )
    return np.asarray(times)


def _latest(times: np.ndarray, fraction: float) -> np.ndarray:
    cut = np.quantile(times, 1 - fraction, method="lower")
    return np.asarray(times > cut if cut < times.max() or not fraction else times == cut)


def _least(hashes: np.ndarray, by: np.ndarray) -> np.ndarray:
    least = np.full(by.max() + 1, LAST)
    np.minimum.at(least, by, hashes)
    return least


def _told_apart(ties: Ties, y: np.ndarray, classes: list[str]) -> np.ndarray:
    """A hash for each row. Rows that are equal by nature get one each, by class and by turn."""
    _, kind, sizes = np.unique(ties.hashes, return_inverse=True, return_counts=True)
    alone = np.bincount(ties.groups)[ties.groups] == 1
    rows = np.flatnonzero(alone & (sizes[kind] > 1))
    rows = rows[np.lexsort((y[rows], kind[rows]))]
    runs = kind[rows] * len(classes) + y[rows]
    turn = np.arange(len(rows)) - np.searchsorted(runs, runs)
    # Without the class, such rows of different classes would be held out in step.
    mixed = np.isin(kind[rows], kind[rows[1:][(np.diff(kind[rows]) == 0) & (np.diff(runs) > 0)]])
    hashes = ties.hashes.copy()
    hashes[rows] += turn.astype(np.uint64) + mixed * hashing.of_words(classes)[y[rows]]
    return hashes


def _by_hash(
    ties: Ties, y: np.ndarray, classes: list[str], fraction: float, seed: int
) -> np.ndarray:
    """A mask of test rows."""
    hashes = _told_apart(ties, y, classes)
    # Mixed after the minimum, or large groups would tend to come first.
    keys = hashing.mixed(hashing.mixed(_least(hashes, ties.groups), seed))
    # Classes are renumbered by their rows, so that neither names nor order can break a tie.
    rank = np.argsort(np.argsort(_least(hashes, y)))
    through = deal_in_order(rank[y], ties.groups, np.argsort(keys)).through
    test = through < fraction
    if fraction and ties.columns and not test.any():
        test = ties.groups == ties.groups[through.argmin()]
    return np.asarray(test)


def splitter_for(table: Table, split: SplitSettings, label: str, seed: int) -> Splitter:
    if split.group is None and split.time is None:
        return Splitter(None, None, split.test_fraction, seed)
    by: SplitBy = "time" if split.group is None else "group"
    column = table.resolve(getattr(split, by), f"split.{by}")
    if column == label:
        raise InputError(f"split.{by} is the label, {quoted(label)}. Choose another column.")
    return Splitter(by, column, split.test_fraction, seed)


def _dates(columns: list[Column], rows: np.ndarray) -> dict[str, np.ndarray]:
    """The date columns that reach latest, as one of events does beside one of births."""
    dates = {column.name: column.values[rows] for column in columns if column.kind == "date"}
    latest_first = sorted(dates, key=lambda name: -np.nan_to_num(dates[name], nan=-np.inf).max())
    return {name: dates[name] for name in latest_first[:DATES_CHECKED]}


def split_rows(
    candidates: list[Candidate], target: Target, splitter: Splitter, data: DataSettings
) -> Split:
    rows, (_, y) = target.rows, target.bands(target.rows)
    columns = {each.column.name: each.column for each in candidates}
    every = len(rows) // JUDGED_ROWS + 1
    reasons = unfit(candidates, data, rows[::every], y[::every])
    named = columns.get(splitter.column or "")
    ties = find_ties(candidates, reasons, named if splitter.by == "group" else None, rows)
    identifiers = [name for name, why in reasons.items() if why in NAMING]
    if named and splitter.by == "time":
        times = _times(named, rows)
        return Split(_latest(times, splitter.fraction), ties, identifiers, {named.name: times})
    # A number's fifths would move with every added row, so its rows are all of one class here.
    y = y if target.classes else np.zeros_like(y)
    held = _by_hash(ties, y, target.classes or [""], splitter.fraction, splitter.seed)
    return Split(held, ties, identifiers, _dates(list(columns.values()), rows))
