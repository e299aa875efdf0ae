"""Where a table starts among the first rows of a file, and what its columns are called."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from separatrix.core.errors import InputError
from separatrix.reading.profile import Cells, Profile
from separatrix.reading.spellings import name_key
from separatrix.reading.values import is_value
from separatrix.records.notes import Note, Subheadings, TitleLines

MAX_TITLES = 40
MAX_SUBHEADINGS = 4


class Layout(NamedTuple):
    names: list[str]  # as written
    named: bool  # whether the file has a header
    skip: int  # rows before the first data row
    notes: tuple[Note, ...]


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


def holds_a_name(row: Cells, expected: Collection[str]) -> bool:
    keys = set(map(name_key, expected))
    return any(name_key(cell) in keys and not is_value(cell) for cell in row)


def ragged(line: int, found: int, width: int) -> InputError:
    return InputError(
        f"line {line:,} has {found} cells where the table has {width}. "
        "Mend that line, and put quotes around cells that hold the separator."
    )


class Head:
    """A file's first rows. `expected` holds names that mark a header."""

    def __init__(self, rows: list[Cells], expected: Collection[str], spaced: bool) -> None:
        self.rows, self.expected = rows, expected
        self.spaced = spaced  # whether blanks separate the cells, so that a title has many
        self.width = usual_width(rows)
        self.full = [at for at, row in enumerate(rows) if len(row) == self.width and any(row)]
        self.used = sum(any(row[i] for row in rows if i < len(row)) for i in range(self.width))
        self._profiles: dict[int, Profile] = {}

    def below(self, at: int) -> list[int]:
        return [row for row in self.full if row > at]

    def profile(self, after: int) -> Profile:
        if after not in self._profiles:
            self._profiles[after] = Profile([self.rows[at] for at in self.below(after)])
        return self._profiles[after]

    def is_header(self, at: int) -> bool:
        row = [*self.rows[at], *[""] * self.width][: self.width]
        if holds_a_name(row, self.expected):
            return True
        if not self.below(at):
            return not any(map(is_value, row))
        numbered = len(row) > 2 and row == [str(i) for i in range(len(row))]
        return (numbered and row not in self.rows[at + 1 :]) or self.profile(at).is_names(row)

    def best_heading(self) -> int:
        """Of the rows of words that come before any data, the one most like a header; else 0."""
        if len(self.full) < 2:
            return 0
        leading = self.full[: min(MAX_TITLES, len(self.full) - 1)]
        body = self.profile(leading[min(len(leading) - 1, len(self.full) // 2)])
        headings = []
        for at in leading:
            row = self.rows[at]
            fitting, jarring = body.fitting(row), body.jarring(row)
            if fitting > jarring and 2 * fitting > self.used:
                break
            if not fitting and (body.has_words_for_values(row) or holds_a_name(row, self.expected)):
                headings.append(at)

        def merit(at: int) -> tuple[bool, int]:
            names = len(set(filter(None, self.rows[at])))
            return 2 * names > self.used and holds_a_name(self.rows[at], self.expected), names

        best = max(headings, key=merit, default=0)
        # A header of another width, or with numbers for names, is no candidate but may come first.
        above = (at for at in range(best) if len(self.rows[at]) >= self.width - 1)
        return best if all(merit(at) < merit(best) for at in above) else 0

    def is_title(self, at: int) -> bool:
        """Whether a row that is as wide as the table is only text above it."""
        row, below = self.rows[at], self.below(at)
        filled = sum(map(bool, row))
        header_follows = bool(below) and self.is_header(below[0])
        if header_follows and (row[0].startswith("#") or (self.spaced and self.is_header(at))):
            return True
        sparse = self.used > 1 and (filled == 1 or (header_follows and 2 * filled <= self.used))
        wordy = any(cell and not is_value(cell) for cell in row)
        return sparse and wordy and bool(below) and not row[-1]

    def widened(self, at: int) -> Cells | None:
        """A row of another width as the table's header, or None if it is only text above it."""
        row, first = self.rows[at], self.full[0]
        if at > first or sum(map(bool, row)) < 2 or self.is_header(first):
            return None
        if len(row) == self.width - 1 and not all(map(is_value, row)) and at + 1 == first:
            # Either every row ends in a separator, or R left its row names unnamed.
            body = [self.rows[below] for below in self.full]
            if not any(cells[-1] for cells in body):
                return [*row, ""]
            if len({cells[0] for cells in body}) == len(body):
                return ["", *row]
        elif self.spaced and row[0] == "#" and len(row) == self.width + 1:
            return row[1:]
        elif (self.spaced or row[0].startswith("#")) and not is_value(row[0]):
            return None
        raise ragged(at + 1, len(row), self.width)

    def first_row(self, start: int) -> int:
        """The table's header, or its first row of data."""
        for at, row in enumerate(self.rows[start:], start):
            if not any(row):
                continue
            if len(row) >= self.width and not any(row[self.width :]):
                if not self.is_title(at):
                    return at
            elif header := self.widened(at):
                self.rows[at] = header
                return at
        raise InputError("no rows of data were found. Give a table with one row per line.")

    def subheadings(self, header: int) -> int:
        """How many rows of units, questions or types lie between the header and the data."""
        below = self.below(header)
        if len(below) < 2 or self.width < 2:
            return 0
        tried = below[: min(MAX_SUBHEADINGS, len(below) // 2)]
        body, last = self.profile(tried[-1]), header
        for at in tried:
            if not body.is_subheading(self.rows[at], after_another=last > header):
                break
            last = at
        return last - header


def find_layout(
    rows: list[Cells], header: bool | str, expected: Collection[str], spaced: bool = False
) -> Layout:
    head = Head(list(rows), expected, spaced)
    if not head.width:
        raise InputError("the file is empty. Give a table with a label column and feature columns.")
    at = head.first_row(head.best_heading() if header else 0)
    row = head.rows[at][: head.width]
    named = head.is_header(at) if header == "auto" else bool(header) or holds_a_name(row, expected)
    subheadings = head.subheadings(at) if named else 0
    notes: list[Note] = []
    if titles := sum(map(any, rows[:at])):
        notes.append(TitleLines(titles))
    if subheadings:
        notes.append(Subheadings(subheadings))
    return Layout(row if named else [""] * head.width, named, at + named + subheadings, (*notes,))
