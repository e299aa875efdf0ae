"""Tables in formats other than delimited text."""

import re
import zipfile
from collections.abc import Iterator
from datetime import date, time
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from separatrix.core.errors import InputError
from separatrix.reading.layout import find_layout, unique_names
from separatrix.reading.limits import enforce, enforce_shape
from separatrix.reading.source import (
    BATCH_CELLS,
    HEAD_ROWS,
    Batch,
    Reading,
    Source,
    in_batches,
    title_notes,
)
from separatrix.reading.text_file import TextFile
from separatrix.records.notes import SheetChosen

LIBSVM_LINE = re.compile(r"\s*([^\s:,;]+)?((\s+|^)(\d+|qid):[-+.\w]+)+\s*")


def as_text(cell: Any) -> str:
    """A typed cell as a spreadsheet would show it in full."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, date | time):
        return cell.isoformat()
    return "" if cell is None else str(cell).strip()


def read_spreadsheet(path: Path, reading: Reading) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(entry.file_size for entry in archive.infolist())
            enforce("unpacked bytes of spreadsheet or ARFF", size)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"not a readable spreadsheet ({error}). Unpack it, or save it as CSV."
        ) from None

    def rows(sheet: Any) -> Iterator[list[str]]:
        return (
            [as_text(cell) for cell in row] for row in (sheet.iter_rows() if sheet.height else ())
        )

    def merit(sheet: Any) -> tuple[bool, bool]:
        named = any(cell in reading.expected for row in islice(rows(sheet), 20) for cell in row)
        return named, sheet.height > 3 and sheet.width > 1

    sheet = max(sheets, key=merit)
    enforce_shape(sheet.height, sheet.width)
    layout = find_layout(list(islice(rows(sheet), HEAD_ROWS)), reading.header, reading.expected)
    notes = title_notes(layout.titles)
    if len(sheets) > 1:
        notes += (SheetChosen(sheet.name, len(sheets)),)
    batches = in_batches(islice(rows(sheet), layout.skip, None), len(layout.names))
    return Source(layout.names, layout.named, batches, notes)


def read_parquet(path: Path, reading: Reading) -> Source:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(path)
    names, facts = file.schema_arrow.names, file.metadata
    if reading.limited:
        enforce_shape(facts.num_rows, len(names))
        groups = map(facts.row_group, range(facts.num_row_groups))
        enforce("unpacked bytes", sum(group.total_byte_size for group in groups))
    batches = file.iter_batches(max(BATCH_CELLS // max(len(names), 1), 1))
    return Source(unique_names(names), True, (batch.columns for batch in batches))


def read_arff(file: TextFile) -> Source:
    import arff

    enforce("unpacked bytes of spreadsheet or ARFF", file.size)
    # The parser has no date type; as text, dates go the same way as in any other file.
    dated = re.compile(r"""^(\s*@attribute\s+('.*?'|".*?"|\S+)\s+)date\b.*""", re.IGNORECASE)
    lines = (dated.sub(r"\1string", line) if "@" in line else line for line in file.lines())
    lines = (line.replace("\t", " ") if line.startswith("@") else line for line in lines)

    def explained(error: Exception) -> InputError:
        return InputError(f"not valid ARFF ({error}). Mend that line, or save the table as CSV.")

    def rows() -> Iterator[list[str]]:
        try:
            yield from ([as_text(cell) for cell in row] for row in parsed["data"])
        except arff.ArffException as error:
            raise explained(error) from None

    try:
        parsed = arff.load(lines, return_type=arff.DENSE_GEN)
    except arff.ArffException as error:
        raise explained(error) from None
    names = unique_names([name for name, _ in parsed["attributes"]])
    enforce_shape(file.line_count - len(names), len(names))
    return Source(names, True, in_batches(rows(), len(names)))


def is_libsvm(head: list[str]) -> bool:
    lines = [words for line in head[:50] if (words := line.partition("#")[0].strip())]
    paired = [line for line in lines if len(line.split()) > 1 or ":" in line]
    return bool(paired) and bool(LIBSVM_LINE.fullmatch(paired[0])) and ":" in "".join(lines[:3])


def read_libsvm(file: TextFile, reading: Reading) -> Source:
    """`label index:value …`, read twice: for its width, then for its rows."""

    def records() -> Iterator[tuple[int, str, list[str]]]:
        for number, line in enumerate(file.lines(), 1):
            if words := [w for w in line.partition("#")[0].split() if not w.startswith("qid:")]:
                yield (number, "", words) if ":" in words[0] else (number, words[0], words[1:])

    def numbers(line: int, pairs: list[str]) -> np.ndarray:
        try:
            table = np.array(":".join(pairs).split(":") if pairs else [], float).reshape(
                len(pairs), 2
            )
        except ValueError:
            table = np.array([[-1, 0]])
        if not (table[:, 0] >= 0).all():
            raise InputError(
                f"line {line:,} is not in LIBSVM's form. Write it as: label index:value …"
            )
        return table

    first, last = 1, 1
    for line, _, pairs in records():
        indices = numbers(line, pairs)[:, 0]
        first, last = int(indices.min(initial=first)), int(min(indices.max(initial=last), 2**31))
    enforce_shape(file.line_count if reading.limited else 1, last + 1)

    def batches() -> Iterator[Batch]:
        waiting = records()
        while part := list(islice(waiting, max(BATCH_CELLS // last, 1))):
            dense = np.zeros((last + 1, len(part)))
            for row, (line, _, pairs) in enumerate(part):
                indices, values = numbers(line, pairs).T
                dense[indices.astype(int), row] = values
            yield [pa.array([label for _, label, _ in part]), *map(pa.array, dense[first:])]

    names = ["label", *(f"feature_{i}" for i in range(first, last + 1))]
    return Source(names, True, batches(), sparse=True)
