"""Workbooks: xlsx, xlsb, xls and ods."""

import zipfile
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from separatrix.core.errors import InputError, listing, quoted
from separatrix.reading.layout import find_layout, holds_a_name
from separatrix.reading.limits import PARSED_WHOLE, enforce, enforce_shape
from separatrix.reading.profile import Cells
from separatrix.reading.source import HEAD_ROWS, Reading, Source
from separatrix.reading.typed import as_text, from_values
from separatrix.records.notes import SheetChosen

# What a zip file holds if it is a workbook.
PARTS = frozenset({"xl/workbook.xml", "xl/workbook.bin", "content.xml"})


class Merge(NamedTuple):
    """A block of merged cells, by position within the sheet's filled area."""

    rows: range
    columns: range


def _head(rows: Any) -> list[Cells]:
    return [[as_text(cell).strip() for cell in row] for row in islice(rows, HEAD_ROWS)]


def _sheet_names(book: Any, reading: Reading) -> list[str]:
    """The sheets to choose among."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names, wanted = book.sheet_names, reading.sheet
    if wanted is not None:
        if str(wanted) in names:
            return [str(wanted)]
        if isinstance(wanted, int) and wanted < len(names):
            return [names[wanted]]
        raise InputError(
            f"no sheet {quoted(wanted)} (data.sheet). Choose from {listing(names, 25)}."
        )
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    if not visible:
        raise InputError(f"no sheet is visible. Set data.sheet to one of {listing(names, 25)}.")
    return [name for name in visible if name == reading.usual_sheet] or visible


def _chosen_sheet(book: Any, reading: Reading) -> Any:
    def merit(sheet: Any) -> tuple[bool, bool, bool]:
        head = _head(sheet.iter_rows())[:30] if sheet.height else []
        named = any(holds_a_name(row, reading.expected) for row in head)
        return named, sheet.height > 3 and sheet.width > 1, sheet.height > 0

    names = _sheet_names(book, reading)
    return max((book.get_sheet_by_name(name, load_merged_cells=True) for name in names), key=merit)


def _merges(sheet: Any) -> list[Merge]:
    from python_calamine import MergedCellsNotSupported

    top, left = sheet.start or (0, 0)
    with suppress(MergedCellsNotSupported):  # ods
        return [
            Merge(
                range(first[0] - top, min(last[0] - top + 1, sheet.height)),
                range(first[1] - left, min(last[1] - left + 1, sheet.width)),
            )
            for first, last in sheet.merged_cell_ranges
            if top <= first[0] < top + sheet.height and left <= first[1] < left + sheet.width
        ]
    return []


def _filled_rows(sheet: Any) -> list[list[Any]]:
    """A merged cell stands for every row that it spans. Across columns it is a heading."""
    rows: list[list[Any]] = sheet.to_python()
    for merge in _merges(sheet):
        column = merge.columns.start
        for row in merge.rows:
            rows[row][column] = rows[merge.rows.start][column]
    return rows


def read_spreadsheet(path: Path, reading: Reading) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                enforce(PARSED_WHOLE, sum(entry.file_size for entry in archive.infolist()))
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheet = _chosen_sheet(book, reading)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"not a readable spreadsheet ({error}). Remove any password, or save it as CSV."
        ) from None
    enforce_shape(sheet.height, sheet.width)
    rows = _filled_rows(sheet)
    layout = find_layout(_head(rows), reading.header, reading.expected)
    notes = layout.notes
    if len(book.sheet_names) > 1:
        notes += (SheetChosen(sheet.name, len(book.sheet_names)),)
    # Empty rows are passed over, as empty lines of text are. In a lone column they are blank cells.
    body = [row for row in rows[layout.skip :] if len(row) == 1 or any(c != "" for c in row)]
    columns = [from_values(cells) for cells in zip(*body, strict=True)]
    return Source(layout.names, layout.named, iter([columns]), notes, free_form=True)
