"""What every file format is read into: names, and the rows in batches."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from separatrix.records.notes import Note, TitleLines

Batch = list[pa.Array]  # one array a column; text as written, unless the format stores types
BATCH_CELLS = 1_000_000
HEAD_ROWS = 200


class Reading(NamedTuple):
    header: bool | str = "auto"
    expected: Collection[str] = ()  # names that mark a header row
    limited: bool = True  # False for a caller that streams


class Source(NamedTuple):
    names: list[str]
    named: bool  # False when the names only stand for positions
    batches: Iterator[Batch]
    notes: tuple[Note, ...] = ()
    sparse: bool = False  # columns past the last one named are zero


def in_batches(rows: Iterable[list[str]], width: int) -> Iterator[Batch]:
    rows = iter(rows)
    while part := list(islice(rows, max(BATCH_CELLS // width, 1))):
        yield [pa.array(column, pa.string()) for column in zip(*part, strict=True)]


def title_notes(count: int) -> tuple[Note, ...]:
    return (TitleLines(count),) if count else ()
