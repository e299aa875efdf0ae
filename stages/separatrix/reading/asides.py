"""Rows that stand among the data without being data: headers again, rules, totals, footnotes."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from separatrix.reading import cells
from separatrix.reading.numbers import quantities, spelled
from separatrix.reading.spellings import name_key
from separatrix.reading.table import Table
from separatrix.reading.values import CLOSING_LINE, is_footnote, is_value
from separatrix.records.notes import Aside, RowsPassedOver

RULE = re.compile(r"[-=_+: ]{3,}")
TOTAL = (
    r"(?i)(^|[ :])((sub-?)?tota(ls?|le|al)|sum(me|ma)?|gesamt[a-z]*|average|mean|итого|всего"
    r"|[合小总總][計计]|합계)($|[ :])"
)
FOOT_ROWS = 20
SUBTOTALS_UP_TO = 100_000  # rows
MAX_TOTALS = 500


def _rows_as_text(table: Table, rows: np.ndarray) -> list[tuple[str, ...]]:
    start, stop = rows.min(initial=table.rows), rows.max(initial=0) + 1
    parts = (column[start:stop].take(rows - start) for column in table.columns.values())
    return list(zip(*(cells.text(part).to_pylist() for part in parts), strict=True))


def _written(table: Table) -> list[Any]:
    return [column for column in table.columns.values() if cells.is_written(column)]


def _headers(table: Table) -> Iterator[int]:
    """Pasted exports and printed pages repeat the header, and the rule under it."""
    names = list(table.columns)
    if not table.named or len(_written(table)) < len(names):
        return
    probe, keys = cells.text(table.columns[names[-1]]), list(map(name_key, names))
    # A blank last name gets here as a made-up one, so the first column is tried as well.
    first = cells.text(table.columns[names[0]])
    suspects = pc.or_(pc.equal(probe, names[-1]), pc.equal(first, names[0]))
    suspects = pc.or_(suspects, pc.or_(pc.starts_with(first, "---"), pc.starts_with(first, "===")))
    rows = np.flatnonzero(cells.array(suspects))
    for at, row in zip(rows.tolist(), _rows_as_text(table, rows), strict=True):
        filled = [(cell, key) for cell, key in zip(row, keys, strict=True) if cell]
        repeated = all(name_key(cell) == key and not is_value(cell) for cell, key in filled)
        if len(filled) > 1 and (repeated or RULE.fullmatch("".join(row))):
            yield at


def _foot(table: Table) -> tuple[list[int], list[int]]:
    """The notes below the table, and the empty rows there."""
    rows = np.arange(max(table.rows - _empty_tail(table) - FOOT_ROWS, 0), table.rows)
    notes, empty = [], []
    # In a column of sentences, one more is a row whose other cells are blank.
    wordless = table.rows > 5 and not _has_sentences(table)
    for at, row in zip(rows[::-1].tolist(), _rows_as_text(table, rows)[::-1], strict=True):
        if not any(row):
            empty.append(at)
        elif not any(row[1:]) and (is_footnote if wordless else CLOSING_LINE.match)(row[0]):
            notes.append(at)
        else:
            break
    # One empty row may be a case with no answers. A run of them is a spreadsheet's padding.
    return notes, empty if notes or len(empty) > 1 else []


def _has_sentences(table: Table) -> bool:
    first = next(iter(table.columns.values()))[: table.rows // 2][:100]
    return bool(cells.matching(cells.text(first), r"\S \S+ \S").any())


def _empty_tail(table: Table) -> int:
    """How many rows at the end are wholly empty."""
    if any(_rows_as_text(table, np.array([table.rows - 1]))[0]):
        return 0
    filled = np.zeros(table.rows, bool)
    for column in table.columns.values():
        filled |= cells.array(pc.not_equal(cells.text(column), ""))
    return int(filled[::-1].argmax()) if filled.any() else table.rows


def _numbers(column: Any) -> np.ndarray:
    return quantities(column, min(spelled(column).marks(), default="point")).values


def _marked_as_totals(table: Table) -> np.ndarray:
    start = 0 if table.rows <= SUBTOTALS_UP_TO else table.rows - FOOT_ROWS
    marked = np.zeros(table.rows - start, bool)
    for column in _written(table)[:3]:
        if not cells.is_long(column):
            texts = cells.text(column[start:])
            marked |= cells.matching(texts, TOTAL) & (cells.array(pc.utf8_length(texts)) < 40)
    rows = start + np.flatnonzero(marked)
    return rows if len(rows) <= MAX_TOTALS else rows[:0]


def _last_row_towers(table: Table) -> bool:
    """A quick test that the last row may hold sums, before whole columns are added up."""
    towering = 0
    for column in list(table.columns.values())[:50]:
        if not is_value(cells.text(column[-1:])[0].as_py()):
            continue
        values = np.nan_to_num(np.abs(_numbers(column[-FOOT_ROWS:])))
        towering += values[-1] / 2 > values[:-1].max(initial=0) > 0
    return towering >= 2


def _sums_up(total: float, parts: np.ndarray, marked: bool) -> bool:
    parts = parts[np.isfinite(parts)]
    if np.count_nonzero(parts) < 2 or not total:
        return False
    close = abs(total - parts.sum()) <= 1e-3 * abs(total)
    averaged = marked and total % 1 != 0 and abs(total - parts.mean()) <= 0.006
    return bool(close or averaged)


def _totals(table: Table) -> Iterator[int]:
    """Rows whose numbers are the sums of those above: all of them, or since the last such row."""
    marked = _marked_as_totals(table).tolist()
    last = table.rows - 1
    unmarked = last not in marked and table.rows > 5 and _last_row_towers(table)
    if not marked and not unmarked:
        return
    columns = [c for c in list(table.columns.values())[:50] if not cells.is_long(c)]
    numbers = np.array([_numbers(column) for column in columns])
    section = 0
    for at in [*marked, last] if unmarked else marked:
        named = at in marked
        given = [values for values in numbers if np.isfinite(values[at]) and values[at]]
        agreeing = sum(
            any(_sums_up(values[at], values[start:at], named) for start in (section, 0))
            # The rows of earlier batches are gone, but their total exceeds this batch's.
            or (
                table.first_row > 1
                and named
                and at == last
                and values[at] > np.nansum(values[:at]) > 0
            )
            for values in given
        )
        if agreeing >= max(len(given) / 2, 1 if named else 2):
            numbers[:, at] = np.nan
            section = at + 1
            yield at


def _without(table: Table, rows: list[int], what: Aside | None) -> Table:
    if not rows:
        return table
    kept = np.ones(table.rows, bool)
    kept[rows] = False
    notes = table.notes
    if what:
        first = next(filter(None, _rows_as_text(table, np.array([min(rows)]))[0]))
        word = re.search(TOTAL, first) if what == "totals" else None
        notes += (RowsPassedOver(what, len(rows), word[2] if word else ""),)
    columns = {name: column.filter(kept) for name, column in table.columns.items()}
    return table._replace(columns=columns, notes=notes)


def data_rows(table: Table, ends_file: bool) -> Table:
    """The table without its asides, and with a note on each kind."""
    if len(table.columns) < 2 or not table.rows:
        return table
    table = _without(table, list(_headers(table)), "headers")
    if ends_file and table.rows:
        notes, empty = _foot(table)
        table = _without(table, notes, "footnotes")
        table = _without(table, list(range(table.rows - len(empty), table.rows)), None)
    return _without(table, list(_totals(table)), "totals") if table.rows else table
