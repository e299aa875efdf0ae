"""What the columns of a table's first rows hold, to tell a row of data from a row of headings."""

from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from separatrix.reading.spellings import DASHES, is_missing
from separatrix.reading.values import is_value

Cells = list[str]


class Holds(Enum):
    VALUES = auto()  # numbers or dates
    CATEGORIES = auto()  # a few words, again and again
    TEXT = auto()
    NOTHING = auto()


class ColumnProfile(NamedTuple):
    holds: Holds
    cells: Counter[str]

    def fits(self, cell: str) -> bool:
        if self.holds is Holds.VALUES:
            return is_value(cell) or (cell in self.cells and not is_missing(cell))
        return self.holds is Holds.CATEGORIES and cell != "" and cell in self.cells

    def jars(self, cell: str) -> bool:
        telling = self.holds in (Holds.VALUES, Holds.CATEGORIES)
        return telling and not self.fits(cell) and not is_missing(cell)


def _column_profile(cells: tuple[str, ...]) -> ColumnProfile:
    present = Counter(cell for cell in cells if not is_missing(cell))
    values = sum(count for cell, count in present.items() if is_value(cell))
    if not present:
        holds = Holds.NOTHING
    elif values >= 0.8 * present.total():
        holds = Holds.VALUES
    else:
        holds = Holds.CATEGORIES if 5 * len(present) <= present.total() else Holds.TEXT
    return ColumnProfile(holds, Counter(cells))


class Profile:
    def __init__(self, body: list[Cells]) -> None:
        self.columns = [_column_profile(cells) for cells in zip(*body, strict=True)]

    def _beside(self, row: Cells) -> list[tuple[ColumnProfile, str]]:
        return list(zip(self.columns, row, strict=False))

    def fitting(self, row: Cells) -> int:
        return sum(column.fits(cell) for column, cell in self._beside(row))

    def jarring(self, row: Cells) -> int:
        return sum(column.jars(cell) for column, cell in self._beside(row))

    def has_words_for_values(self, row: Cells) -> bool:
        return any(c.holds is Holds.VALUES and c.jars(cell) for c, cell in self._beside(row))

    def is_names(self, row: Cells) -> bool:
        """Whether a first row is more likely a header than data."""
        if self.has_words_for_values(row):
            return True
        pairs = self._beside(row)
        worded = [(c, cell) for c, cell in pairs if c.holds in (Holds.CATEGORIES, Holds.TEXT)]
        recurring = sum(cell in column.cells or is_missing(cell) for column, cell in worded)
        if any(column.holds is Holds.VALUES and not is_missing(cell) for column, cell in pairs):
            # Numbers can be names (years, say); a category that never recurs gives them away.
            return not recurring and any(column.holds is Holds.CATEGORIES for column, _ in worded)
        return 2 * recurring < len(worded)

    def is_subheading(self, row: Cells, after_another: bool) -> bool:
        """Whether a row under the header holds units, questions, types or a rule."""
        if self.fitting(row):
            return False
        filled = [cell for cell in row if cell]
        if filled and all(cell in DASHES for cell in filled):
            return True
        return self.has_words_for_values(row) or self.jarring(row) >= (1 if after_another else 3)
