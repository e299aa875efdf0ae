"""The label column as the thing to predict: classes, or a number."""

from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import Ambiguous, InputError, listing, quoted
from separatrix.core.sampling import strata
from separatrix.encoding.columns import Column, Stated, infer
from separatrix.encoding.labels import find_classes
from separatrix.encoding.selection import given_dialect
from separatrix.encoding.settings import DataSettings
from separatrix.reading import cells
from separatrix.reading.dialect import evidence
from separatrix.reading.limits import MAX_CLASSES
from separatrix.reading.numbers import spelled
from separatrix.reading.read import find_label
from separatrix.reading.table import Table
from separatrix.records.notes import Note, NumericLabel, Sentinels
from separatrix.records.recipe import Dialect

FEW_WHOLE_VALUES = 20
FEW_FRACTIONS = 10
FEWEST_ROWS = 10
BANDS = ("lowest", "low", "middling", "high", "highest")
WILD_SHARE = 0.03  # the most rows that can be "a few"
WILD_JUMP = 4  # times as far from the median as the row before
WILD_RANGES = 8  # and this many times the middle 90% of the values


def _many_ordered_values(values: np.ndarray) -> bool:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if (distinct % 1).any():
        return len(distinct) > min(FEW_FRACTIONS, max(counts.sum() / 2, 6))
    if len(distinct) <= min(FEW_WHOLE_VALUES, max(counts.sum() / 2, 6)):
        return False
    # Classes that were numbered run from 0 or 1 without a gap, and none is far rarer than the rest.
    numbered = distinct[0] in (0, 1) and np.ptp(distinct) == len(distinct) - 1
    return not (
        numbered and len(distinct) <= MAX_CLASSES and counts.min() >= max(counts.max() / 4, 3)
    )


def refuse_text(name: str, column: Any, stray: np.ndarray) -> None:
    if stray.any():
        at = int(stray.argmax())
        cell = cells.text(column[at : at + 1])[0].as_py()
        raise InputError(
            f"column {quoted(name)} is the number to predict, but row {at + 1:,} holds "
            f"{quoted(cell)}. Correct or blank such cells ({int(stray.sum()):,} in all), or list "
            "that text in data.missing."
        )


def _dialect_for(name: str, table: Table, given: Dialect) -> Dialect:
    """What the other columns show. A wrong guess would put every prediction a thousandfold out."""
    own = spelled(table.columns[name])
    if given.decimal or own.marks() or not own.twofold.any():
        return Dialect()
    shown = evidence(table.columns.values())
    if table.semicolons and not shown.decimal and own.twofold.sum() > FEW_FRACTIONS:
        example = own.texts[int(own.twofold.argmax())].as_py()
        raise Ambiguous(
            f"column {quoted(name)}: the mark in {example!r} could be for decimals or for "
            "thousands. Set data.decimal to comma or point."
        )
    return shown


def _as_number(name: str, table: Table, data: DataSettings) -> Column | None:
    """None if the label holds classes."""
    column, given = table.columns[name], given_dialect(data)
    if data.task == "classification" or (data.task == "auto" and cells.is_categorical(column)):
        return None
    stated = Stated("number" if data.task == "regression" else None, data.missing == "auto")
    target = infer(
        name, column, np.arange(len(column)), given, _dialect_for(name, table, given), stated
    )
    if not stated.kind and (target.kind != "number" or not _many_ordered_values(target.values)):
        return None
    refuse_text(name, column, target.stray)
    present = target.values[~np.isnan(target.values)]
    if len(present) < FEWEST_ROWS:
        raise InputError(
            f"column {quoted(name)} has a number in only {len(present)} rows, and at least "
            f"{FEWEST_ROWS} are needed to predict one. Add rows."
        )
    return target


class Target(NamedTuple):
    name: str
    classes: list[str]  # none for a number
    y: np.ndarray  # for every row
    rows: np.ndarray  # those with a label
    notes: list[Note]
    column: Column | None = None  # how a number was read

    def bands(self, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
        """Classes by name and by row; for a number, its fifths stand in for them."""
        y = strata(self.y[rows])
        if self.classes:
            return self.classes, y
        picks = np.linspace(0, len(BANDS) - 1, y.max() + 1).round().astype(int)
        return [f"{BANDS[pick]} {self.name}" for pick in picks], y


def read_target(table: Table, data: DataSettings) -> Target:
    name = find_label(table, data.label)
    if number := _as_number(name, table, data):
        notes: list[Note] = [NumericLabel(name)] if data.task == "auto" else []
        if number.form.sentinels:
            notes.append(Sentinels(name, number.form.sentinels))
        rows = np.flatnonzero(~np.isnan(number.values))
        return Target(name, [], number.values, rows, notes, number)
    classes, y, notes = find_classes(name, table.columns[name], data.missing == "auto")
    return Target(name, classes, y.astype(np.int32), np.flatnonzero(y >= 0), notes)


def require_variety(target: Target, train: np.ndarray) -> None:
    name, values = target.name, target.y[train]
    if not len(values) or (target.classes and np.ptp(values) == 0):
        present = listing(target.classes[c] for c in values[:1]) or "no rows"
        raise InputError(
            f"the split leaves only {present} to train on. "
            "Lower split.test_fraction, or split by another column."
        )
    if np.ptp(values) == 0:
        raise InputError(
            f"column {quoted(name)} is {values[0]:g} in every training row, so there is nothing to "
            "predict. Set data.label to a column that varies."
        )


def wild(target: Target, train: np.ndarray) -> np.ndarray:
    """A mask of all the rows. A few values beyond a wide gap are slips; a long tail has no gap."""
    if target.classes:
        return np.zeros(len(target.y), bool)
    values = target.y[train]
    low, median, high = np.quantile(values, [0.05, 0.5, 0.95])
    farthest = np.sort(np.abs(values - median))[-int(WILD_SHARE * len(values)) - 2 :]
    before, after = farthest[:-1], farthest[1:]
    gaps = (after > WILD_JUMP * before) & (after > WILD_RANGES * (high - low)) & (high > low)
    reach = WILD_JUMP * before[gaps.argmax()] if gaps.any() else np.inf
    return np.asarray(np.abs(target.y - median) > reach)
