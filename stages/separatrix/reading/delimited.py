"""Text with commas, semicolons, tabs, bars or blanks between its cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from separatrix.core.errors import InputError
from separatrix.reading.layout import Cells, Layout, find_layout, ragged, usual_width
from separatrix.reading.limits import LIMITS, MAX_CLASSES, enforce_shape
from separatrix.reading.source import HEAD_ROWS, Batch, Reading, Source, in_batches, title_notes
from separatrix.reading.spellings import is_value
from separatrix.reading.text_file import TextFile

SEPARATORS = "\t;|, "  # on a tie the earlier wins: the later ones also occur inside cells
UNSPLIT = re.compile(r"[\t;|,]|^\d+ +\S")  # a cell that looks cut by the wrong separator
DECIMAL = re.compile(
    r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))([eE][-+]?\d+)?"
)  # not 1.234, which may be thousands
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


def read_delimited(file: TextFile, head: list[str], reading: Reading) -> Source:
    present = [s for s in SEPARATORS if s == "," or any(s in line for line in head)]
    heads = {separator: _head(head, separator) for separator in present}
    separator = max(
        heads, key=lambda s: (_plausibility(heads[s]), s == "," and usual_width(heads[s]) < 2)
    )
    first = next((line.strip().strip('"') for line in head if line.strip()), "")
    if first in reading.expected:
        # A table of one column, whose cells may hold any separator.
        separator = "\x1f"
    rows = _head(head, separator)
    layout = find_layout(rows, reading.header, reading.expected, separator == " ")
    if reading.limited:
        enforce_shape(file.line_count - layout.skip, len(layout.names))
    simple = separator != " " and file.quote_count % 2 == 0
    simple = simple and not any(f'{separator} "' in line for line in head)
    fast = simple and file.size >= ARROW_FROM_BYTES and len(layout.names) > 1
    # A caller that streams must get one type for a column, whatever turns up later in the file.
    measured = _measured(rows[layout.skip :], len(layout.names)) if reading.limited else set()
    batches = _batches(file, separator, layout, fast, measured)
    return Source(layout.names, layout.named, batches, title_notes(layout.titles))


def _measured(rows: list[Cells], width: int) -> set[int]:
    """Columns of many different decimals. They are surely numbers, so their text need not be kept."""
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    return {
        i
        for i, cells in enumerate(columns)
        if len(set(filter(DECIMAL.fullmatch, cells))) > MAX_CLASSES
    }


def _batches(
    file: TextFile, separator: str, layout: Layout, fast: bool, measured: set[int]
) -> Iterator[Batch]:
    """Arrow reads regular files quickly. Where it gives up, `csv` goes on and can name the line."""
    done, width = 0, len(layout.names)

    def options(numbers: set[int]) -> tuple[Any, ...]:
        start, _ = next(islice(_records(file.lines(), separator), layout.skip, None), (1, []))
        types = {str(i): pa.float64() if i in numbers else pa.string() for i in range(width)}
        return (
            pyarrow.csv.ReadOptions(
                column_names=list(types),
                skip_rows=start - 1,
                encoding=file.encoding,
                block_size=1 << 21,
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=file.quote_count > 0),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=["", "?", "NA", "N/A", "NULL", "null"]
            ),
        )

    if fast and measured:
        with suppress(pa.ArrowInvalid), file.raw() as stream:
            yield from (
                batch.columns
                for batch in pyarrow.csv.read_csv(stream, *options(measured)).to_batches()
            )
            return
    if fast:
        with suppress(pa.ArrowInvalid), file.raw() as stream:
            for batch in pyarrow.csv.open_csv(stream, *options(set())):
                done += batch.num_rows
                yield batch.columns
            return
    yield from in_batches(islice(_rows(file, separator, layout), done, None), width)


def _rows(file: TextFile, separator: str, layout: Layout) -> Iterator[Cells]:
    width = len(layout.names)
    # Some programs end every line but a few with a separator.
    optional = layout.names[-1] == f"column_{width - 1}" and layout.named
    for line, row in islice(_records(file.lines(), separator), layout.skip, None):
        if len(row) == width:
            yield row
        elif width == 1 and not row:
            yield [""]
        elif "".join(row).strip(" \t\x1a"):
            if len(row) < width - optional or "".join(row[width:]).strip():
                raise ragged(line, len(row), width)
            yield [*row, ""][:width]


def head_lines(file: TextFile) -> list[str]:
    """Enough of the file to judge its form, and no more than a few megabytes."""
    lines, size = [], 0
    for line in islice(file.lines(), HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > 1 << 20 and len(lines) > 5:
            break
    return lines
