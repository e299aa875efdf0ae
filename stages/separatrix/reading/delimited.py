"""Text with commas, semicolons, tabs, bars or blanks between its cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv

from separatrix.core.errors import InputError
from separatrix.reading.layout import (
    MAX_TITLES,
    Layout,
    find_layout,
    holds_a_name,
    ragged,
    usual_width,
)
from separatrix.reading.limits import LIMITS, MAX_CLASSES, enforce_shape
from separatrix.reading.profile import Cells
from separatrix.reading.source import Batch, Reading, Source, in_parts
from separatrix.reading.text_file import TextFile
from separatrix.reading.values import is_footnote, is_value

SEPARATORS = "\t;|, "  # on a tie the earlier wins: the later ones also occur inside cells
UNSPLIT = re.compile(r"[\t;|,]|^\d+ +\S")  # a cell that looks cut by the wrong separator
NO_SEPARATOR = "\x1f"
# Not 1.234, which may be thousands, nor 038.9, which is a code.
DECIMAL = re.compile(r"-?(0\.\d+|[1-9]\d*\.(\d\d?|\d{4,}))([eE][-+]?\d+)?")
ARROW_FROM_BYTES = 500_000


def _records(
    lines: Iterable[str], separator: str, strict: bool = True
) -> Iterator[tuple[int, Cells]]:
    """Each record with the number of the line that it starts on."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:
        padding = re.compile(rf'" +(?=[{separator}\n]|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    csv.field_size_limit(LIMITS["characters in a line"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {start:,} has a quoted cell that is not closed properly. "
            "Close the quote, and double any quote inside the cell."
        ) from None


def _head(lines: list[str], separator: str) -> list[Cells]:
    return [[cell.strip() for cell in row] for _, row in _records(lines, separator, strict=False)]


def _plausibility(rows: list[Cells]) -> float:
    width = usual_width(rows)
    fitting = [row for row in rows if len(row) == width]
    if width < 2 or 2 * len(fitting) < sum(map(any, rows)) - 4:
        return 0
    cells = [cell for row in fitting[-20:] for cell in row[:50]]
    unsplit = sum(bool(UNSPLIT.search(cell)) and not is_value(cell) for cell in cells)
    return (len(fitting) + 2) * (1 - unsplit / len(cells) / 2)


def _separator(head: list[str], reading: Reading) -> str:
    first = next((line.strip().strip('"') for line in head if line.strip()), "")
    if holds_a_name([first], reading.expected):
        return NO_SEPARATOR  # a table of one column, whose cells may hold any separator
    present = [s for s in SEPARATORS if s == "," or any(s in line for line in head)]

    def merit(separator: str) -> tuple[bool, float, bool]:
        rows = _head(head, separator)
        width, plausibility = usual_width(rows), _plausibility(rows)
        headers = (row for row in rows[:MAX_TITLES] if len(row) == width)
        # Blanks also cut sentences into words, one of which may happen to be a name.
        named = separator != " " and any(holds_a_name(row, reading.expected) for row in headers)
        return named and plausibility > 0, plausibility, separator == "," and width < 2

    return max(present, key=merit)


def _measured(rows: list[Cells], width: int) -> set[int]:
    """Columns of many different decimals. They are surely numbers, so their text need not be kept."""
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    many = min(MAX_CLASSES, max(len(rows) // 2, 10))  # the head of a wide file has few rows
    return {
        i for i, cells in enumerate(columns) if len(set(filter(DECIMAL.fullmatch, cells))) > many
    }


class Delimited(NamedTuple):
    file: TextFile
    separator: str
    layout: Layout

    @property
    def width(self) -> int:
        return len(self.layout.names)

    def records(self) -> Iterator[tuple[int, Cells]]:
        return islice(_records(self.file.lines(), self.separator), self.layout.skip, None)

    def suits_arrow(self, head: list[str]) -> bool:
        padded = self.separator == " " or any(f'{self.separator} "' in line for line in head)
        large = self.file.size >= ARROW_FROM_BYTES
        return large and self.width > 1 and not padded and self.file.quote_count % 2 == 0

    def arrow_options(self, numbers: set[int]) -> tuple[Any, ...]:
        first_line, _ = next(self.records(), (1, []))
        types = {str(i): pa.float64() if i in numbers else pa.string() for i in range(self.width)}
        return (
            pyarrow.csv.ReadOptions(
                column_names=list(types),
                skip_rows=first_line - 1,
                encoding=self.file.encoding,
                block_size=1 << 21,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator, newlines_in_values=self.file.quote_count > 0
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=["", "?", "NA", "N/A", "NULL", "null"]
            ),
        )

    def fast_batches(self, measured: set[int]) -> Iterator[Batch]:
        """Arrow reads regular files quickly. Where it gives up, `csv` goes on and names the line."""
        if measured:
            with suppress(pa.ArrowInvalid), self.file.content.open() as stream:
                whole = pyarrow.csv.read_csv(stream, *self.arrow_options(measured))
                yield from (batch.columns for batch in whole.to_batches())
                return
        done = 0
        with suppress(pa.ArrowInvalid), self.file.content.open() as stream:
            for batch in pyarrow.csv.open_csv(stream, *self.arrow_options(set())):
                done += batch.num_rows
                yield batch.columns
            return
        yield from self.batches(done)

    def batches(self, done: int = 0) -> Iterator[Batch]:
        for part in in_parts(islice(self.rows(), done, None), self.width):
            yield [pa.array(column, pa.string()) for column in zip(*part, strict=True)]

    def rows(self) -> Iterator[Cells]:
        width = self.width
        # Some programs end every line but a few with a separator.
        shortest = width - 1 if self.layout.named and not self.layout.names[-1] else width
        footnote = None  # the error to raise if rows follow it
        for line, row in self.records():
            if len(row) != width and not "".join(row).strip(" \t\x1a"):
                if width == 1:
                    yield [""]
                continue
            if len(row) == 1 < shortest and is_footnote(row[0]):
                footnote = footnote or ragged(line, len(row), width)
            elif footnote and any(row):
                raise footnote
            elif len(row) < shortest or "".join(row[width:]).strip():
                raise ragged(line, len(row), width)
            yield row if len(row) == width else [*row, *[""] * width][:width]


def read_delimited(file: TextFile, head: list[str], reading: Reading) -> Source:
    separator = _separator(head, reading)
    rows = _head(head, separator)
    layout = find_layout(rows, reading.header, reading.expected, separator == " ")
    table = Delimited(file, separator, layout)
    if reading.limited:
        enforce_shape(file.line_count - layout.skip, table.width)
    if not table.suits_arrow(head):
        batches = table.batches()
    elif reading.limited and not reading.as_written:
        batches = table.fast_batches(_measured(rows[layout.skip :], table.width))
    else:
        # A caller that streams must get one type for a column, whatever turns up later in the file.
        batches = table.fast_batches(set())
    return Source(
        layout.names,
        layout.named,
        batches,
        layout.notes,
        free_form=True,
        semicolons=separator == ";",
    )
