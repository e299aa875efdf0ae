"""A column of cells as text, numbers or dates."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from separatrix.core.errors import InputError
from separatrix.reading.spellings import CURRENCY, DATE_LIKE, MISSING
from separatrix.records.recipe import Dialect

EXPONENT = r"([eE][-+]?\d+)?"
# Each pattern is a number under that decimal mark, with or without grouped thousands.
POINT = rf"^[-+]?([1-9]\d{{0,2}}((,\d\d)*,\d{{3}})+|\d+|)(\.\d*)?{EXPONENT}$"
COMMA = rf"^[-+]?([1-9]\d{{0,2}}(\.\d{{3}})+|\d+|)(,\d+)?{EXPONENT}$"
SHORT_DATE = r"^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)\b"


class Parsed(NamedTuple):
    values: np.ndarray  # float64, NaN where missing or unreadable
    stray: np.ndarray  # rows whose text is neither a value nor a usual mark for a missing one


def is_numeric(column: Any) -> bool:
    kind = column.type
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def is_dated(column: Any) -> bool:
    return bool(pa.types.is_date(column.type) or pa.types.is_timestamp(column.type))


def array(column: Any) -> np.ndarray:
    return np.asarray(column.to_numpy(zero_copy_only=False))


def text(column: Any) -> Any:
    if pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    elif pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    return pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))


def coded(column: Any) -> tuple[np.ndarray, list[str]]:
    """Each row's place in the list of distinct cells, which is in order of first appearance."""
    cells = text(column)
    distinct = pc.unique(cells)
    codes, words = array(pc.index_in(cells, distinct)), distinct.to_pylist()
    if all(map(str.isascii, words)):
        return codes, words
    # An accent can be stored two ways, and a blank can be a no-break one; both look the same.
    places: dict[str, int] = {}
    forms = (unicodedata.normalize("NFC", word).replace("\xa0", " ") for word in words)
    return np.array([places.setdefault(form, len(places)) for form in forms])[codes], list(places)


def _missing(cells: Any) -> Any:
    return pc.is_in(pc.utf8_lower(cells), pa.array(sorted(MISSING)))


def _bare(cells: Any) -> Any:
    """Numbers without currency, per cent, blanks or apostrophes between thousands, or brackets."""
    cells = pc.utf8_normalize(cells, "NFKD")  # full-width digits, and narrow or no-break blanks
    for pattern, replacement in (
        (rf"\s*[{CURRENCY}]\s*", ""),
        (r"(\d)[ '’](\d{3})", r"\1\2"),
        (r"(\d)[ '’](\d{3})", r"\1\2"),
        (r"^\((.*)\)$|^−(.*)|^(.*\d)-$", r"-\1\2\3"),
    ):
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _readings(cells: Any) -> tuple[np.ndarray, np.ndarray]:
    """The cells' values with a decimal point and with a decimal comma; NaN where not a number."""
    cells, results = _bare(cells), []
    digits = pc.match_substring_regex(cells, r"^[-+]?[.,]?\d")
    for pattern, grouping in ((POINT, ","), (COMMA, ".")):
        valid = pc.if_else(pc.and_(digits, pc.match_substring_regex(cells, pattern)), cells, None)
        plain = pc.replace_substring(pc.replace_substring(valid, grouping, ""), ",", ".")
        results.append(array(plain.cast(pa.float64())))
    return results[0], results[1]


def _plain_numbers(column: Any) -> np.ndarray | None:
    try:
        # A failing cast is slow, so a few cells go first.
        column[:64].cast(pa.float64(), safe=False)
        return array(column.cast(pa.float64(), safe=False))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def sample(column: Any, size: int = 2000) -> Any:
    """The first and last cells, as text."""
    if len(column) <= size:
        return text(column)
    ends = [column[: size // 2], column[-size // 2 :]]
    return text(pa.chunked_array([c for end in ends for c in getattr(end, "chunks", [end])]))


def evidence(columns: Iterable[Any]) -> Dialect:
    """What the cells that can be read only one way say about those that can be read two."""
    marks, orders = set(), set()
    for column in columns:
        if is_numeric(column) or is_dated(column):
            if (
                pa.types.is_floating(column.type)
                and (np.nan_to_num(array(column[:200]), posinf=0, neginf=0) % 1).any()
            ):
                marks.add("point")
            continue
        cells = pc.unique(sample(column))
        plain = _plain_numbers(cells[:200])
        if plain is not None and "point" in marks:
            continue
        point, comma = (~np.isnan(values) for values in _readings(cells))
        if 2 * (point | comma).sum() > len(cells):
            marks |= {"point"} if (point & ~comma).any() else set()
            marks |= {"comma"} if (comma & ~point).any() else set()
        elif pc.any(pc.match_substring_regex(cells, SHORT_DATE)).as_py():
            days = pc.unique(pc.utf8_slice_codeunits(text(column), 0, 10)).to_pylist()
            for match in filter(None, (re.match(SHORT_DATE, day) for day in days)):
                orders |= {True} if int(match[1]) > 12 or match[2] == "." else set()
                orders |= {False} if int(match[3]) > 12 and match[2] != "." else set()
    return Dialect(
        marks.pop() if len(marks) == 1 else None, orders.pop() if len(orders) == 1 else None
    )


def numbers(column: Any, dialect: Dialect) -> Parsed:
    typed = is_numeric(column)
    if (typed or dialect.decimal != "comma") and (values := _plain_numbers(column)) is not None:
        return Parsed(values, np.zeros(len(values), bool))
    cells = text(column)
    missing = _missing(cells)
    values = (
        _plain_numbers(pc.if_else(missing, None, cells)) if dialect.decimal != "comma" else None
    )
    if values is None:
        distinct = pc.unique(cells)
        point, comma = _readings(distinct)
        twofold = (point != comma) & ~np.isnan(point + comma)
        commas = twofold & array(pc.match_substring(distinct, ","))
        if dialect.decimal is None and commas.any() and 2 * np.isnan(point).sum() < len(point):
            at = int(commas.argmax())
            raise InputError(
                f"{distinct[at].as_py()!r} could be {comma[at]:g} or {point[at]:g}. "
                "Set data.decimal to comma or point."
            )
        first, second = (comma, point) if dialect.decimal == "comma" else (point, comma)
        values = np.where(np.isnan(first), second, first)
        values[array(pc.match_substring_regex(distinct, r"(?i)^[-+]?(inf|infinity|∞)$"))] = np.inf
        values = values[array(pc.index_in(cells, distinct))]
    return Parsed(values, np.isnan(values) & ~array(missing))


def looks_dated(column: Any) -> bool:
    if is_dated(column) or is_numeric(column):
        return is_dated(column)
    cells = sample(column, 200)
    present = cells.filter(pc.invert(_missing(cells))).to_pylist()
    return sum(bool(DATE_LIKE.fullmatch(cell)) for cell in present) > 0.8 * len(present)


def dates(column: Any, dialect: Dialect) -> Parsed:
    """Days since 1970, in UTC where a zone is given."""
    import pandas as pd

    cells = text(column)
    distinct = pc.unique(cells)
    short = pc.match_substring_regex(distinct, SHORT_DATE)
    if dialect.day_first is None:
        for cell in distinct.filter(short).to_pylist():
            match = re.match(SHORT_DATE, cell)
            if match and int(match[1]) != int(match[3]) and max(int(match[1]), int(match[3])) <= 12:
                raise InputError(
                    f"{cell!r} could have its day or its month first. "
                    "Set data.day_first to true or false."
                )
    order = r"\4-\3-\1" if dialect.day_first else r"\4-\1-\3"
    written = pd.Series(
        pc.replace_substring_regex(distinct, SHORT_DATE.replace(r"|\d\d)", ")"), order)
    )
    times = pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    rest = times.isna() & pd.Series(distinct).map(lambda cell: bool(DATE_LIKE.fullmatch(cell)))
    if rest.any():
        times[rest] = pd.to_datetime(
            pd.Series(distinct)[rest],
            format="mixed",
            dayfirst=bool(dialect.day_first),
            errors="coerce",
            utc=True,
        ).dt.as_unit("us")
    days = ((times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)).to_numpy(float)
    values = days[array(pc.index_in(cells, distinct))]
    return Parsed(values, np.isnan(values) & ~array(_missing(cells)))
