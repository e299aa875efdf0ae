"""A column of cells as numbers, each with the unit that it was written in."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from separatrix.core.errors import Ambiguous
from separatrix.reading import cells
from separatrix.reading.durations import Measures, clock_readings, compounds, in_seconds
from separatrix.reading.units import BARE, KNOWN_UNITS, SECONDS, unit_name
from separatrix.reading.values import CURRENCY

EXPONENT = r"(?:[eE][-+]?\d+)?"
# Each pattern is a number under that decimal mark, with or without grouped thousands.
POINT = rf"^[-+]?([1-9]\d{{0,2}}((,\d\d)*,\d{{3}})+|\d+|)(\.\d*)?{EXPONENT}$"
COMMA = rf"^[-+]?([1-9]\d{{0,2}}(\.\d{{3}})+|\d+|)(,\d+)?{EXPONENT}$"
MONEY = (
    rf"(?:US|R|A|C|HK)?[{CURRENCY}]|^Rs\.?"
    r"|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr)\b\.?"
)
CURRENCY_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
PARTS = (
    rf"^(?P<bound>[<>≤≥~≈]=?|) ?(?P<digits>[-+]?[.,]?\d[\d.,]*{EXPONENT})(?P<open>\+?)"
    r"(?P<unit>| ?[^\d\s.,:;+/()-][^\d\s]{0,11}(?: [^\d\s]{1,8}|/\d+[a-z]{1,3})?[23]?)$"
)
MULTIPLIERS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9, " million": 1e6, " billion": 1e9}


class Quantities(NamedTuple):
    values: np.ndarray  # float64, NaN where missing or unreadable
    stray: np.ndarray  # rows whose text is neither a value nor a usual mark for a missing one
    doubtful: np.ndarray  # rows that could as well be names of categories, as `>2` and `4WD` are
    unit: np.ndarray  # each row's place in `units`
    units: list[str]

    def take(self, rows: np.ndarray) -> "Quantities":
        return Quantities(
            self.values[rows], self.stray[rows], self.doubtful[rows], self.unit[rows], self.units
        )


class Parts(NamedTuple):
    """Of cells that hold a number. The digits are null for the others."""

    digits: Any
    suffix: Any
    bounded: np.ndarray  # whether the number is a bound, as in `<0.3` and `65+`


def _in_one_unit(values: np.ndarray, unit: str = BARE) -> Quantities:
    nowhere = np.broadcast_to(False, len(values))
    return Quantities(values, nowhere, nowhere, np.broadcast_to(0, len(values)), [unit])


def _parts(texts: Any) -> Parts:
    texts = pc.utf8_normalize(texts, "NFKD")  # full-width digits, and narrow or no-break blanks
    for pattern, replacement in (
        (rf"\s*(?:{MONEY})\s*", ""),
        (r"^\+\d{1,3} \d.*", ""),  # a telephone number
        (r"^% ?(.*)", r"\1%"),
        (r"(\d)[ '’](\d{3})", r"\1\2"),
        (r"(\d)[ '’](\d{3})", r"\1\2"),  # again, since the groups overlap
        (r"^\((.*)\)$|^[−–](.*)|^(.*\d)-$", r"-\1\2\3"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    found = cells.captured(texts, PARTS)
    marks = pc.binary_join_element_wise(found["bound"], found["open"], "").fill_null("")
    return Parts(found["digits"], found["unit"].fill_null(""), cells.array(pc.not_equal(marks, "")))


def _readings(digits: Any) -> tuple[np.ndarray, np.ndarray]:
    """The values with a decimal point and with a decimal comma; NaN where not a number."""

    def reading(pattern: str, grouping: str) -> np.ndarray:
        valid = pc.if_else(pc.match_substring_regex(digits, pattern), digits, None)
        return cells.floats(pc.replace_substring(valid, grouping, ""))

    return reading(POINT, ","), reading(COMMA, ".")


def _plain(column: Any) -> np.ndarray | None:
    try:
        # A failing cast is slow, so a few cells go first.
        column[:64].cast(pa.float64(), safe=False)
        return cells.array(column.cast(pa.float64(), safe=False))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def is_plain(column: Any) -> bool:
    """Whether every cell is a number as programs write them, which spares all other tests."""
    return cells.is_numeric(column) or (cells.is_written(column) and _plain(column) is not None)


def _typed_apart(column: Any) -> Any:
    """The cells as text, with those that the file stores as numbers left blank."""
    if column.type != cells.MIXED:
        return cells.text(column)
    return pc.if_else(pc.is_valid(pc.struct_field(column, "number")), "", cells.text(column))


class Spelled(NamedTuple):
    """A sample of a column's different cells, under each decimal mark."""

    texts: Any
    point: np.ndarray
    comma: np.ndarray

    @property
    def twofold(self) -> np.ndarray:
        return np.asarray((self.point != self.comma) & ~np.isnan(self.point + self.comma))

    @property
    def hundreds(self) -> np.ndarray:
        """Whole numbers just too small for a thousands mark. 999 often means missing."""
        size = np.abs(self.point)
        return np.asarray((self.point == self.comma) & (size >= 100) & (size < 999))

    def marks(self) -> set[str]:
        """The decimal marks that the cells show, if they are mostly numbers."""
        point, comma = ~np.isnan(self.point), ~np.isnan(self.comma)
        if 2 * (point | comma).sum() <= len(point):
            return set()
        shown = {"point": (point & ~comma).any(), "comma": (comma & ~point).any()}
        marks = {mark for mark, seen in shown.items() if seen}
        if marks or self.twofold.sum() < 5 or self.hundreds.sum() < 3:
            return marks
        # Beside 600, 750 and 980, three digits after every mark are thousands.
        dotted = cells.matching(self.texts, r"\d\.\d")[self.twofold]
        return {"comma" if dot else "point" for dot in np.unique(dotted)}

    def two_readings(self) -> dict[str, np.ndarray]:
        """By decimal mark, the values of the cells that can be read under both."""
        return {"point": self.point[self.twofold], "comma": self.comma[self.twofold]}

    def settled_mark(self) -> str | None:
        """For when only these cells can tell. None if it does not matter, or 1.234 stands alone."""
        if len(marks := self.marks()) == 1:
            return marks.pop()
        doubted = self.twofold & (cells.matching(self.texts, ",") | self.hundreds.any())
        if doubted.any() and 2 * np.isnan(self.point).sum() < len(self.point):
            at = int(doubted.argmax())
            raise Ambiguous(
                f"{self.texts[at].as_py()!r} could be {self.comma[at]:g} or {self.point[at]:g}. "
                "Set data.decimal to comma or point."
            )
        return None


def spelled(column: Any) -> Spelled:
    """Of the first and last cells."""
    written = cells.is_written(column) and not cells.is_long(column)
    texts = pc.unique(_typed_apart(cells.sample(column))) if written else pa.array([], pa.string())
    if not cells.matching(texts, r"\d[.,，．]|[.,]\d").any():
        return Spelled(texts[:0], np.zeros(0), np.zeros(0))
    texts = texts.filter(~cells.missing(texts))
    return Spelled(texts, *_readings(texts if is_plain(texts) else _parts(texts).digits))


def currencies(column: Any) -> tuple[np.ndarray, list[str]]:
    """Each row's place in a list of currencies, in which a row that names none has a blank."""
    signs = cells.captured(cells.text(column), f"(?P<sign>{MONEY})")["sign"]
    codes, words = cells.coded(signs)
    return codes, [CURRENCY_SIGNS.get(word, word) for word in words]


def _decimals(texts: Any, parts: Parts, decimal: str | None) -> np.ndarray:
    point, comma = _readings(parts.digits)
    if decimal is None:
        decimal = Spelled(texts, point, comma).settled_mark()
    first, second = (comma, point) if decimal == "comma" else (point, comma)
    values = np.where(np.isnan(first), second, first)
    values[cells.matching(texts, r"(?i)^[-+]?(inf|infinity|∞)$")] = np.inf
    return values


def _with_suffixes(texts: Any, decimal: str | None) -> Measures:
    parts = _parts(texts)
    different, suffix = cells.distinct(parts.suffix)
    suffixes = different.to_pylist()
    scale = np.array([MULTIPLIERS.get(word, 1.0) for word in suffixes])[suffix]
    units = [BARE if word in MULTIPLIERS else unit_name(word) for word in suffixes]
    # 3G and 4T are more often names than grams and tonnes.
    known = [
        unit in KNOWN_UNITS and not re.fullmatch("[A-Z]", word)
        for unit, word in zip(units, suffixes, strict=True)
    ]
    return Measures(
        values=_decimals(texts, parts, decimal) * scale,
        units=np.array(units, object)[suffix],
        doubtful=parts.bounded | (scale != 1) | ~np.array(known, bool)[suffix],
    )


def _parsed(texts: Any, decimal: str | None) -> Quantities:
    values, units, doubtful = _with_suffixes(texts, decimal)
    for reader in (clock_readings, compounds):
        rest = np.flatnonzero(np.isnan(values))
        values[rest], units[rest], doubtful[rest] = reader(texts.take(rest))
    unread = np.isnan(values)
    units[unread] = BARE
    used, codes = cells.distinct(pa.array(units, pa.string()))
    stray = unread & ~cells.missing(texts)
    return Quantities(values, stray, doubtful & ~unread, codes, used.to_pylist())


def _written(texts: Any, decimal: str | None) -> Quantities:
    if decimal != "comma":
        values = _plain(texts)
        if values is None:
            values = _plain(pc.if_else(cells.missing(texts), None, texts))
        if values is not None:
            return _in_one_unit(values)
    different, places = cells.distinct(texts)
    found = _parsed(different, decimal)
    return found.take(places)


def quantities(column: Any, decimal: str | None) -> Quantities:
    """`decimal` is the decimal mark, or None if nothing says which is used."""
    column = cells.stored_values(column)
    if cells.is_timed(column):
        return _in_one_unit(in_seconds(column), SECONDS)
    direct = cells.is_numeric(column) or pa.types.is_boolean(column.type)
    direct = direct or (pa.types.is_string(column.type) and decimal != "comma")
    if direct and (values := _plain(column)) is not None:
        return _in_one_unit(values)
    found = _written(_typed_apart(column), decimal)
    if column.type != cells.MIXED:
        return found
    stored = cells.array(pc.struct_field(column, "number"))
    return found._replace(values=np.where(np.isnan(stored), found.values, stored))
