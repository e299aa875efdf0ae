"""Where a table starts among the first rows of a file, and what its columns are called."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from separatrix.core.errors import InputError
from separatrix.reading.spellings import is_missing, is_value

Cells = list[str]


class Layout(NamedTuple):
    names: list[str]
    named: bool  # whether the file has a header
    skip: int  # rows before the first data row
    titles: int  # how many of those hold text that was passed over


def usual_width(rows: list[Cells]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    # On a tie the first row decides, unless it is a lone title.
    return max(widths, key=lambda width: (widths[width], width > 1), default=0)


def tidy_name(written: str) -> str:
    return unicodedata.normalize("NFC", " ".join(written.split()))


def unique_names(names: list[str]) -> list[str]:
    result: dict[str, None] = {}
    for position, written in enumerate(names):
        name = tidy_name(written) or f"column_{position}"
        while name in result:
            name += f"_{position}"
        result[name] = None
    return list(result)


def _holds(row: Cells, expected: Collection[str]) -> bool:
    return any(cell in expected and not is_value(cell) for cell in row)


def _is_header(row: Cells, body: list[Cells], expected: Collection[str]) -> bool:
    if _holds(row, expected):
        return True
    if not body:
        return not any(map(is_value, row))
    if len(row) > 2 and row == [str(i) for i in range(len(row))] and row not in body:
        return True
    texts, valued = [], False
    for cell, *column in zip(row, *body, strict=True):
        present = [value for value in column if not is_missing(value)]
        if present and sum(map(is_value, present)) >= 0.8 * len(present):
            if not is_missing(cell) and not is_value(cell) and cell not in present:
                return True
            valued = valued or not is_missing(cell)
        elif present:
            texts.append(
                (cell in column or is_missing(cell), 5 * len(set(present)) <= len(present))
            )
    recurring = sum(recurs for recurs, _ in texts)
    if valued:
        # Numbers can be names (years, say); a category that never recurs gives them away.
        return not recurring and any(repeats for _, repeats in texts)
    return 2 * recurring < len(texts)


def find_layout(
    rows: list[Cells], header: bool | str, expected: Collection[str], spaced: bool = False
) -> Layout:
    """`expected` holds names that mark a header; `spaced` says that blanks separate the cells."""
    width = usual_width(rows)
    if not width:
        raise InputError("the file is empty. Give a table with a label column and feature columns.")
    used = sum(any(row[i] for row in rows if i < len(row)) for i in range(width))

    def body(after: int) -> list[Cells]:
        return [row for row in rows[after + 1 :] if len(row) == width and any(row)]

    def is_header(at: int) -> bool:
        return _is_header([*rows[at], *[""] * width][:width], body(at), expected)

    full = next(i for i, row in enumerate(rows) if len(row) == width and any(row))
    for at, row in enumerate(rows):
        filled, below = sum(map(bool, row)), body(at)
        after = rows.index(below[0], at + 1) if below else at
        titled = after > at and is_header(after)
        if not filled or (titled and row[0].startswith("#")):
            continue
        if len(row) == width or (len(row) > width and not any(row[width:])):
            sparse = used > 1 and (filled == 1 or (titled and 2 * filled <= used))
            wordy = any(cell and not is_value(cell) for cell in row)
            if (sparse and wordy and below and not row[-1]) or (
                spaced and titled and is_header(at)
            ):
                continue
        elif at < full and filled > 1 and not is_header(full):
            if len(row) == width - 1 and not all(map(is_value, row)) and at + 1 == full:
                # Either every row ends in a separator, or R left its row names unnamed.
                trailing = not any(line[-1] for line in below)
                rows = [*rows[:at], [*row, ""] if trailing else ["", *row], *rows[at + 1 :]]
                if not trailing and len({line[0] for line in below}) < len(below):
                    raise ragged(at + 1, len(row), width)
            elif spaced and row[0] == "#" and len(row) == width + 1:
                rows = [*rows[:at], row[1:], *rows[at + 1 :]]
            elif (spaced or row[0].startswith("#")) and not any(map(is_value, row[:1])):
                continue
            else:
                raise ragged(at + 1, len(row), width)
        else:
            continue
        named = is_header(at) if header == "auto" else bool(header) or _holds(row, expected)
        names = unique_names(rows[at][:width] if named else [""] * width)
        return Layout(names, named, at + named, sum(any(line) for line in rows[:at]))
    raise InputError("no rows of data were found. Give a table with one row per line.")


def ragged(line: int, found: int, width: int) -> InputError:
    return InputError(
        f"line {line:,} has {found} cells where the table has {width}. "
        "Mend that line, and put quotes around cells that hold the separator."
    )
