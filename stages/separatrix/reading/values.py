"""What a single cell looks like: a value, as a column's name seldom does, or a footnote."""

import re
from functools import lru_cache

from separatrix.reading.units import KNOWN_UNITS, unit_name

CURRENCY = "$€£¥₹₩₽₺₪฿"
SIGNS = f"[{CURRENCY}%]?"
NUMBER_LIKE = re.compile(
    rf"\(?[-+−]?{SIGNS} ?-?[.,]?\d([\d.,'\s]*\d)?\.?([eE][-+]?\d+)?\s?{SIGNS}[)-]?"
)
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE_LIKE = re.compile(
    rf"([a-z]+, )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{{4}}|\d\d)"
    rf"|\d\d?[- ]?{MONTH},?[- ]?(\d{{4}}|\d\d)|{MONTH} \d\d?,? \d{{4}})(,?[ T]\d\d?:\d\d.*)?"
    r"|\d+:\d\d(:\d\d)?",
    re.IGNORECASE,
)
CLOSING_LINE = re.compile(r"[^\w\s]{3,}$|\(\d+ \w+.*\)$")  # a rule or fence, or a count of rows
FOOTNOTE = re.compile(r"(?i)[#*©]|(sources?|notes?)\b|\S+: \S|\S+ \S+ \S")
MEASURE = re.compile(r"[<>≤≥]?[-+]?\d[\d.,]* ?(?P<unit>\D*)")


@lru_cache(4096)
def is_value(cell: str) -> bool:
    if NUMBER_LIKE.fullmatch(cell) or DATE_LIKE.fullmatch(cell):
        return True
    measure = MEASURE.fullmatch(cell)
    return measure is not None and unit_name(measure["unit"]) in KNOWN_UNITS


def is_footnote(cell: str) -> bool:
    """For a cell that stands alone in a row below a table."""
    return bool(CLOSING_LINE.match(cell) or FOOTNOTE.match(cell)) and not is_value(cell)
