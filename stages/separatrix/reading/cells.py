"""A column of cells, which is an Arrow array: what type it has, and its cells as text."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from separatrix.reading.spellings import MISSING

# A spreadsheet column with cells of several types: each as text, and the numbers also as they are.
MIXED = pa.struct([("text", pa.string()), ("number", pa.float64())])
LONG_CELL = 200  # bytes
UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00\u200b\ufeff]")


def is_numeric(column: Any) -> bool:
    kind = column.type
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def is_dated(column: Any) -> bool:
    return bool(pa.types.is_date(column.type) or pa.types.is_timestamp(column.type))


def is_timed(column: Any) -> bool:
    """Whether the column holds lengths of time, or times of day."""
    return bool(pa.types.is_duration(column.type) or pa.types.is_time(column.type))


def is_categorical(column: Any) -> bool:
    return bool(pa.types.is_dictionary(column.type) or pa.types.is_boolean(column.type))


def is_written(column: Any) -> bool:
    """Whether the column holds text, whose meaning its file does not declare."""
    return bool(pa.types.is_string(column.type) or column.type == MIXED)


def is_long(column: Any) -> bool:
    """Whether the cells are far longer than any number, date or name."""
    return pa.types.is_string(column.type) and column.nbytes > LONG_CELL * len(column)


def array(column: Any) -> np.ndarray:
    return np.asarray(column.to_numpy(zero_copy_only=False))


def stored_values(column: Any) -> Any:
    """The column, without any declaration that it holds categories."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def written(column: Any) -> Any:
    """The cells as text, exactly as in the file where that is text. A missing one is empty."""
    column = stored_values(column)
    if column.type == MIXED:
        column = pc.struct_field(column, "text")
    elif pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    elif pa.types.is_duration(column.type):
        column = pa.array([None if cell is None else str(cell) for cell in column.to_pylist()])
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    elif pa.types.is_timestamp(column.type) or pa.types.is_time(column.type):
        column = pc.replace_substring_regex(column.cast(pa.string()), r"\.0+(\D|$)", r"\1")
    return column.cast(pa.string()).fill_null("")


def text(column: Any) -> Any:
    return pc.utf8_trim_whitespace(written(column))


def missing(cells: Any) -> np.ndarray:
    """Which cells of `text` are a usual mark for a missing value."""
    return array(pc.is_in(pc.utf8_lower(cells), pa.array(sorted(MISSING))))


def distinct(cells: Any) -> tuple[Any, np.ndarray]:
    """The different cells in order of first appearance, and each row's place among them."""
    different = pc.unique(cells)
    return different, array(pc.index_in(cells, different))


def _as_seen(word: str) -> str:
    """An accent can be stored two ways, and a blank can be a no-break one; both look the same."""
    if word.isascii() and word.isprintable():
        return word
    return UNSEEN.sub("", unicodedata.normalize("NFC", word)).replace("\xa0", " ")


def _numbered(words: Iterable[str]) -> tuple[np.ndarray, list[str]]:
    places: dict[str, int] = {}
    codes = [places.setdefault(_as_seen(word), len(places)) for word in words]
    return np.array(codes, np.int32), list(places)


def coded(column: Any) -> tuple[np.ndarray, list[str]]:
    """Each row's place in the list of distinct cells, which is in order of first appearance."""
    if is_long(column):
        # Documents go a few at a time, since Arrow would hold two more copies of them all.
        parts = (text(column[at : at + 1000]).to_pylist() for at in range(0, len(column), 1000))
        return _numbered(word for part in parts for word in part)
    different, places = distinct(text(column))
    codes, words = _numbered(different.to_pylist())
    return places if len(words) == len(different) else codes[places], words


def sample(column: Any, size: int = 2000) -> Any:
    """The first and last cells."""
    if len(column) <= size:
        return column
    ends = [column[: size // 2], column[-size // 2 :]]
    return pa.chunked_array([chunk for end in ends for chunk in getattr(end, "chunks", [end])])


def matching(cells: Any, pattern: str) -> np.ndarray:
    return array(pc.match_substring_regex(cells, pattern))


def captured(cells: Any, pattern: str) -> dict[str, Any]:
    """The text of each named group: null where the cell does not match, empty if it is skipped."""
    found = pc.extract_regex(cells, pattern)
    return {field.name: pc.struct_field(found, field.name) for field in found.type}


def floats(digits: Any, absent: float = np.nan) -> np.ndarray:
    """A group of `captured` as numbers: NaN where it is null, and `absent` where it is empty."""
    filled = pc.if_else(pc.equal(digits, ""), str(absent), digits)
    return array(pc.replace_substring(filled, ",", ".").cast(pa.float64()))
