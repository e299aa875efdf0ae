"""Which of a table's columns the models get."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.threads import in_threads
from separatrix.encoding.columns import (
    Column,
    Stated,
    holds_prose,
    infer,
    is_wordy,
    reason_to_leave_out,
)
from separatrix.encoding.settings import DataSettings
from separatrix.reading.dialect import evidence
from separatrix.reading.table import Table
from separatrix.records.notes import Reason
from separatrix.records.recipe import Dialect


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


def _require_a_value(column: Column, train: np.ndarray) -> None:
    if column.stray[train].any() and np.isnan(column.values[train]).all():
        raise InputError(
            f"column {column.name!r} has no cell that reads as a {column.kind}. "
            "Change its entry in data.types."
        )


def select_columns(
    table: Table,
    data: DataSettings,
    label: str,
    splitter: str | None,
    train: np.ndarray,
    y: np.ndarray,
) -> Selection:
    """`train` holds the numbers of the training rows, and `y` their classes."""
    kinds = {table.resolve(column, "data.types"): kind for column, kind in data.types.items()}
    forced = _resolved(table, data.columns, "data.columns")
    dropped = _resolved(table, data.drop, "data.drop")
    forced |= _resolved(table, data.keep, "data.keep")
    left_out: dict[str, Reason] = {}
    for name in (name for name in table.columns if name != label):
        if name in dropped:
            left_out[name] = "dropped"
        elif data.columns is not None and name not in forced:
            left_out[name] = "not listed"
        elif name == splitter and name not in forced:
            left_out[name] = "splits the rows"
    names = [name for name in table.columns if name != label and name not in left_out]
    dialect = evidence(table.columns[name] for name in names)

    def judge(name: str) -> tuple[Column, Reason | None]:
        stated = Stated(kinds.get(name), data.missing == "auto")
        column = infer(name, table.columns[name], train, given_dialect(data), dialect, stated)
        if stated.kind:
            _require_a_value(column, train)
        elif data.text and holds_prose(column, train):
            column = column._replace(kind="text")
        table.columns[name] = column.values  # frees the text, which is most of the memory
        why = reason_to_leave_out(column, train, y, _first_column_kind(table, name))
        if not data.text and why not in ("empty", "constant") and is_wordy(column, train):
            why = "free text"
        # Whoever states a column's type means it to be used, if there is anything in it.
        wanted = name in forced or (stated.kind and why not in ("empty", "constant", "the label"))
        return column, None if wanted else why

    judged = in_threads(judge, names)
    left_out |= {column.name: why for column, why in judged if why}
    return Selection({column.name: column for column, why in judged if not why}, left_out)
