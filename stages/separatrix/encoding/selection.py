"""Read a table's columns, and choose which of them the models get."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.threads import by_column
from separatrix.encoding.columns import (
    Column,
    Stated,
    as_words,
    holds_prose,
    infer,
    is_wordy,
    reason_to_leave_out,
)
from separatrix.encoding.identifiers import is_identifier
from separatrix.encoding.settings import DataSettings
from separatrix.reading.dialect import evidence
from separatrix.reading.table import Table
from separatrix.records.notes import Reason
from separatrix.records.recipe import Dialect

MEASUREMENTS_COMPARED = 10


class Candidate(NamedTuple):
    """A column other than the label, with what the settings say about it."""

    column: Column
    place: str  # "unnamed" or "headerless" for such a first column
    ruled_out: Reason | None
    forced: bool  # by data.keep or data.columns
    typed: bool  # by data.types


class Selection(NamedTuple):
    columns: dict[str, Column]
    left_out: dict[str, Reason]


def given_dialect(data: DataSettings) -> Dialect:
    decimal = None if data.decimal == "auto" else data.decimal
    return Dialect(decimal, data.day_first if isinstance(data.day_first, bool) else None)


def _resolved(table: Table, listed: Sequence[str | int] | None, key: str) -> set[str]:
    return {table.resolve(column, key) for column in listed or ()}


def _first_column_kind(table: Table, name: str) -> str:
    if name != next(iter(table.columns)):
        return ""
    if not table.named:
        return "headerless"
    return "unnamed" if name == "column_0" else ""


def _require_a_value(column: Column, rows: np.ndarray) -> None:
    if column.stray[rows].any() and np.isnan(column.values[rows]).all():
        raise InputError(
            f"column {column.name!r} has no cell that reads as a {column.kind}. "
            "Change its entry in data.types."
        )


def read_candidates(
    table: Table, data: DataSettings, label: str, splitter: str | None, rows: np.ndarray
) -> list[Candidate]:
    """Columns that are ruled out are read too, so that dropping one leaves the split as it was."""
    kinds = {table.resolve(column, "data.types"): kind for column, kind in data.types.items()}
    forced = _resolved(table, data.columns, "data.columns")
    dropped = _resolved(table, data.drop, "data.drop")
    forced |= _resolved(table, data.keep, "data.keep")

    def ruled_out(name: str) -> Reason | None:
        if name in dropped:
            return "dropped"
        if name in forced:
            return None
        if data.columns is not None:
            return "not listed"
        return "splits the rows" if name == splitter else None

    names = [name for name in table.columns if name != label]
    dialect = evidence(table.columns[name] for name in names if not ruled_out(name))

    def read(name: str) -> Column:
        stated = Stated(kinds.get(name), data.missing == "auto")
        column = infer(name, table.columns[name], rows, given_dialect(data), dialect, stated)
        if stated.kind:
            _require_a_value(column, rows)
        elif data.text and holds_prose(column, rows):
            return column._replace(kind="text")
        return column

    def candidate(name: str) -> Candidate:
        try:
            column = read(name)
        except InputError:
            if not ruled_out(name):
                raise
            column = as_words(name, "category", table.columns[name])  # its faults do not matter
        table.columns[name] = column.values  # frees the text, which is most of the memory
        place = _first_column_kind(table, name)
        return Candidate(column, place, ruled_out(name), name in forced, name in kinds)

    return by_column(candidate, names, len(rows))


def unfit(
    candidates: Sequence[Candidate], data: DataSettings, rows: np.ndarray, y: np.ndarray
) -> dict[str, Reason]:
    """The columns that what they hold in `rows` rules out. `y` has those rows' classes."""
    numbers = [each.column for each in candidates if each.column.kind == "number"]

    def reason(candidate: Candidate) -> Reason | None:
        column = candidate.column
        if candidate.forced:
            return None
        why = reason_to_leave_out(column, rows, y, candidate.place)
        if candidate.typed:
            # Whoever states a column's type means it to be used, if there is anything in it.
            return why if why in ("empty", "constant", "the label") else None
        if not data.text and why not in ("empty", "constant") and is_wordy(column, rows):
            return "free text"
        if not why and is_identifier(column, numbers[:MEASUREMENTS_COMPARED], rows, y):
            return "identifier"
        return why

    reasons = zip(candidates, by_column(reason, candidates, len(rows)), strict=True)
    return {each.column.name: why for each, why in reasons if why}


def select_columns(
    candidates: Sequence[Candidate],
    data: DataSettings,
    identifiers: Sequence[str],
    train: np.ndarray,
    y: np.ndarray,
) -> Selection:
    """`identifiers` were found in the whole table; all else is judged on the training rows."""
    left_out = {each.column.name: each.ruled_out for each in candidates if each.ruled_out}
    allowed = [each for each in candidates if not each.ruled_out]
    left_out |= unfit(allowed, data, train, y)
    for name in identifiers:
        left_out.setdefault(name, "identifier")
    columns = {
        each.column.name: each.column for each in allowed if each.column.name not in left_out
    }
    return Selection(columns, left_out)
