"""How people write missing values, truth values and whole numbers, and the same word twice."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

CACHED = 2**16  # keys; every batch of a new file is matched with the same names and categories
DASHES = frozenset({"-", "--", "–", "—"})
SPREADSHEET_ERRORS = frozenset(
    {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?", "#nv"}
)
MISSING = (
    frozenset({"", "?", ".", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "\\n"})
    | DASHES
    | SPREADSHEET_ERRORS
)
TYPOGRAPHIC = str.maketrans("‘’“”–—", "''\"\"--")
TRUE = frozenset({"1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "ja", "oui", "sí"})
FALSE = frozenset({"0", "false", "f", "no", "n", "falsch", "faux", "falso", "nein", "non"})


def is_missing(cell: str) -> bool:
    """Whether a cell is one of the usual marks. Among categories, see `missing_among`."""
    return cell.lower() in MISSING


def missing_among(words: Collection[str]) -> set[str]:
    """The marks that mean "missing" in a column with these values.

    `None` is an answer, `NA` beside `ZA` and `BW` is Namibia, and `-` beside `+` is a sign.
    """
    marks = {word for word in words if is_missing(word) and word.lower() != "none"}
    others = [word for word in words if not is_missing(word)]
    abbreviated = all(re.fullmatch("[A-Z]{2,5}", word) for word in others)
    if abbreviated and any(len(word) == 2 and truth(word) is None for word in others):
        marks.discard("NA")
    return marks - DASHES if "+" in others else marks


def plain_integer(cell: str) -> str:
    """`+1` and `1.0` as `1`: programs rewrite whole numbers in these ways."""
    match = re.fullmatch(r"\+?(-?\d+)([.,]0+)?", cell)
    return match[1] if match else cell


def as_typed(text: str) -> str:
    """With single blanks, and the quotes and dashes of a keyboard."""
    return " ".join(text.translate(TYPOGRAPHIC).split())


@lru_cache(CACHED)
def folded(cell: str) -> str:
    """The cell without its letter case, and with full-width characters as the usual ones."""
    return plain_integer(as_typed(unicodedata.normalize("NFKC", cell))).casefold()


@lru_cache(CACHED)
def loosely(cell: str) -> str:
    """A key under which spellings of one category meet when none matches exactly."""
    key = folded(cell).rstrip(".")
    # Spreadsheets turn the code 038.90 into the number 38.9.
    number = re.fullmatch(r"0*(\d+?)(?:[.,](\d*?)0*)?", key)
    return f"{number[1]}.{number[2] or ''}".rstrip(".") if number else key


def truth(cell: str) -> bool | None:
    key = folded(cell)
    return key in TRUE if key in TRUE or key in FALSE else None


@lru_cache(CACHED)
def name_key(name: str) -> str:
    """A key under which `Body mass`, `body_mass` and `bodyMass` meet."""
    return re.sub(r"[\s_.-]+", "", folded(name)) or name
