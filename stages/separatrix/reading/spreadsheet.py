"""Workbooks: xlsx, xlsb, xls and ods."""

import zipfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from separatrix.core.errors import InputError, listing, quoted
from separatrix.reading import merges
from separatrix.reading.layout import MAX_TITLES, find_layout, holds_a_name
from separatrix.reading.limits import PARSED_WHOLE, enforce, enforce_shape
from separatrix.reading.profile import Cells
from separatrix.reading.source import HEAD_ROWS, Reading, Source
from separatrix.reading.typed import as_text, from_values
from separatrix.records.notes import SheetChosen

# What a zip file holds if it is a workbook.
PARTS = frozenset({"xl/workbook.xml", "xl/workbook.bin", merges.ODS_CONTENT})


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


def _merit(sheet: Any, reading: Reading) -> tuple[bool, bool, bool]:
    """Whether it has an expected name, the size of a table, and anything at all."""
    head = _head(sheet.iter_rows())[:MAX_TITLES] if sheet.height else []
    named = any(holds_a_name(row, reading.expected) for row in head)
    return named, sheet.height > 3 and sheet.width > 1, sheet.height > 0


def _filled_rows(sheet: Any, merged: Iterable[merges.Merge]) -> list[list[Any]]:
    """A merged cell stands for every row that it spans. Across columns it is a heading."""
    rows: list[list[Any]] = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for merge in merged:
        first, column = merge.rows.start - top, merge.column - left
        if 0 <= first < sheet.height and 0 <= column < sheet.width:
            for row in rows[first : merge.rows.stop - top]:
                row[column] = rows[first][column]
    return rows


def _parts(path: Path) -> list[str]:
    """The files within a zipped workbook."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        enforce(PARSED_WHOLE, sum(entry.file_size for entry in archive.infolist()))
        return archive.namelist()


def read_spreadsheet(path: Path, reading: Reading) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        ods = merges.ODS_CONTENT in _parts(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = _sheet_names(book, reading)
        sheets = (book.get_sheet_by_name(name, load_merged_cells=not ods) for name in names)
        sheet = max(sheets, key=lambda sheet: _merit(sheet, reading))
        enforce_shape(sheet.height, sheet.width)
        rows = _filled_rows(
            sheet, merges.in_ods(path, sheet.name) if ods else merges.in_excel(sheet)
        )
    except (CalamineError, zipfile.BadZipFile, ParseError) as error:
        raise InputError(
            f"not a readable spreadsheet ({error}). Remove any password, or save it as CSV."
        ) from None
    layout = find_layout(_head(rows), reading.header, reading.expected)
    notes = layout.notes
    if len(book.sheet_names) > 1:
        notes += (SheetChosen(sheet.name, len(book.sheet_names)),)
    # Empty rows are passed over, as empty lines of text are. In a lone column they are blank cells.
    body = [row for row in rows[layout.skip :] if len(row) == 1 or any(c != "" for c in row)]
    columns = [from_values(cells) for cells in zip(*body, strict=True)]
    return Source(layout.names, layout.named, iter([columns]), notes, free_form=True)
