"""A sheet's merged cells that span several rows."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

ODS_CONTENT = "content.xml"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Merge(NamedTuple):
    """By 0-based position in the sheet. Its value is in its first row."""

    rows: range
    column: int  # the first, if it spans several


def _in_ods_table(table: ElementTree.Element) -> Iterator[Merge]:
    top = 0
    for row in table.iter(f"{TABLE}table-row"):
        column = 0
        for cell in row:
            if (spanned := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                yield Merge(range(top, top + spanned), column)
            column += int(cell.get(f"{TABLE}number-columns-repeated", 1))
        top += int(row.get(f"{TABLE}number-rows-repeated", 1))


def in_ods(path: Path, sheet: str) -> Iterator[Merge]:
    """Calamine does not report these."""
    with zipfile.ZipFile(path) as archive:
        content = archive.read(ODS_CONTENT)
    if b"number-rows-spanned" in content:
        for table in ElementTree.fromstring(content).iter(f"{TABLE}table"):
            if table.get(f"{TABLE}name") == sheet:
                yield from _in_ods_table(table)


def in_excel(sheet: Any) -> Iterator[Merge]:
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        yield Merge(range(top, bottom + 1), left)
