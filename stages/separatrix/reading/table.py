"""A table in memory: named Arrow columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from separatrix.core.errors import InputError, listing
from separatrix.reading import cells
from separatrix.reading.layout import tidy_name
from separatrix.reading.spellings import name_key
from separatrix.records.notes import Note


class Table(NamedTuple):
    columns: dict[str, Any]  # Arrow arrays
    named: bool = True
    notes: tuple[Note, ...] = ()
    sparse: bool = False
    first_row: int = 1  # of a batch, within its file
    repeats: tuple[tuple[str, str], ...] = ()  # a name that the header repeats, and what it became
    semicolons: bool = False  # as `Source` has it

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def kept(self, columns: Sequence[str]) -> dict[str, Any]:
        """The columns of `--keep`, as text exactly as written."""
        names = (self.resolve(column, "--keep") for column in columns)
        return {name: cells.written(self.columns[name]) for name in names}

    def resolve(self, column: str | int, key: str) -> str:
        """The name that a setting refers to, by name or by 0-based position."""
        names, text = list(self.columns), tidy_name(str(column))
        if isinstance(column, str) and text in names:
            return text
        if text.isdecimal() and int(text) < len(names):
            return names[int(text)]
        alike = [name for name in names if name_key(name) == name_key(text)]
        if len(alike) == 1:
            return alike[0]
        remedy = f"Choose from {listing(names, 25)}, or" if self.named else "With no header row,"
        raise InputError(
            f"no column {column!r} ({key}). {remedy} give a position from 0 to {len(names) - 1}."
        )
