"""What every file format is read into: names, and the rows in batches."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, TypeVar

import pyarrow as pa

from separatrix.records.notes import Note

Batch = list[pa.Array]  # one array a column; text as written, unless the format stores types
BATCH_CELLS = 1_000_000
HEAD_ROWS = 200

Row = TypeVar("Row")


class Reading(NamedTuple):
    """What the caller knows about a file before it is opened."""

    header: bool | str = "auto"
    expected: Collection[str] = ()  # names that mark a header row
    limited: bool = True  # False for a caller that streams
    encoding: str | None = None  # None detects it
    code_page: str | None = None  # the encoding to take unless the file is in Unicode
    sheet: str | int | None = None
    usual_sheet: str | None = None  # the one to take if the workbook has it
    as_written: bool = False  # keep the text even of columns that are surely numbers


class Source(NamedTuple):
    names: list[str]  # as written: they may be blank, or repeat
    named: bool  # False when the file has no header
    batches: Iterator[Batch]
    notes: tuple[Note, ...] = ()
    sparse: bool = False  # columns past the last one named are zero
    free_form: bool = False  # whether headers, totals and footnotes can stand among the rows
    declares_text: bool = False  # whether a column of text was stored as such on purpose
    semicolons: bool = False  # between cells, as in places where a point marks thousands


def in_parts(rows: Iterable[Row], width: int) -> Iterator[list[Row]]:
    """As many rows at a time as make a batch."""
    rows = iter(rows)
    while part := list(islice(rows, max(BATCH_CELLS // width, 1))):
        yield part
