"""How people write missing values, numbers and dates."""

import re
import unicodedata

MISSING = frozenset(
    {
        "",
        "?",
        "-",
        "--",
        ".",
        "–",
        "—",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "nat",
        "<na>",
        "null",
        "none",
        "\\n",
    }
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#null!"}
)
CURRENCY = "$€£¥₹%"
NUMBER_LIKE = re.compile(
    rf"\(?[-+−]?[{CURRENCY}]? ?-?[.,]?\d([\d.,'\s]*\d)?\.?([eE][-+]?\d+)?\s?[{CURRENCY}]?\)?"
)
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE_LIKE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{{4}}|\d\d)"
    rf"|\d\d?[- ]{MONTH},?[- ](\d{{4}}|\d\d)|{MONTH} \d\d?,? \d{{4}})(,?[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, as a column's name seldom is."""
    return bool(NUMBER_LIKE.fullmatch(cell) or DATE_LIKE.fullmatch(cell))


def plain_integer(cell: str) -> str:
    """`+1` and `1.0` as `1`: programs rewrite whole numbers in these ways."""
    match = re.fullmatch(r"\+?(-?\d+)([.,]0+)?", cell)
    return match[1] if match else cell


def loosely(cell: str) -> str:
    """A key under which spellings of one category meet when none matches exactly."""
    if is_missing(cell):
        return ""
    return (
        re.sub(r"^0+(?=\d+$)", "", plain_integer(unicodedata.normalize("NFKC", cell)))
        .casefold()
        .rstrip(".")
    )
