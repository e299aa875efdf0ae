"""Values whose types a file declares, as the few kinds of Arrow array that `cells` works with."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from separatrix.reading.cells import MIXED, matching
from separatrix.reading.limits import MAX_CATEGORIES

EXACT_UP_TO = 2**53  # a longer whole number is a code, whose digits a float would lose


def as_text(cell: Any) -> str:
    """A typed cell as a spreadsheet would show it in full."""
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, bytes):
        decoded = cell.decode(errors="replace")
        return decoded if decoded.isprintable() and "\ufffd" not in decoded else cell.hex()
    return "" if cell is None else str(cell)


def _is_number(cell: Any) -> bool:
    if isinstance(cell, int | np.integer):
        return not isinstance(cell, bool) and abs(int(cell)) < EXACT_UP_TO
    return isinstance(cell, float | np.floating | Decimal)


def _numbers(cells: Sequence[Any]) -> pa.Array:
    values = np.array(cells, float)
    present = values[~np.isnan(values)]
    whole = (np.abs(present) < EXACT_UP_TO).all() and not (present % 1).any()
    numbers = pa.array(values, mask=np.isnan(values))
    return numbers.cast(pa.int64()) if whole else numbers


def _midnight(cell: date | None) -> datetime | None:
    return cell if cell is None or isinstance(cell, datetime) else datetime.combine(cell, time())


def from_values(values: Sequence[Any]) -> pa.Array:
    """A column of Python values, in which None and the empty string are missing."""
    cells: list[Any] = [None if isinstance(cell, str) and not cell else cell for cell in values]
    present = [cell for cell in cells if cell is not None]
    kinds = set(map(type, present))
    numeric = list(map(_is_number, present)) if kinds != {str} else []
    if numeric and all(numeric):
        return _numbers(cells)
    if kinds in ({bool}, {date}, {time}, {timedelta}):
        return pa.array(cells)
    if kinds in ({datetime}, {date, datetime}):
        moments = list(map(_midnight, cells))
        if not any(moment and moment.tzinfo for moment in moments):
            return pa.array(moments)
    texts = pa.array(map(as_text, cells), pa.string())
    if not any(numeric):
        return texts
    numbers = pa.array([float(cell) if _is_number(cell) else None for cell in cells], pa.float64())
    return pa.StructArray.from_arrays([texts, numbers], fields=list(MIXED))


def from_arrow(column: pa.Array) -> pa.Array:
    """Bytes, UUIDs, lists and the like become text."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return pa.DictionaryArray.from_arrays(column.indices, from_arrow(column.dictionary))
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return column.cast(pa.string())
    if types.is_float16(kind):
        return column.cast(pa.float32())
    plain = (types.is_integer, types.is_floating, types.is_decimal, types.is_boolean)
    if types.is_temporal(kind) or any(test(kind) for test in plain):
        return column
    return pa.array(map(as_text, column.to_pylist()), pa.string())


def with_codes_declared(column: Any) -> Any:
    """Digits that were stored as text on purpose are codes, if there are few enough to list."""
    if not pa.types.is_string(column.type) or not pc.any(pc.utf8_is_digit(column[:1000])).as_py():
        return column
    different = pc.unique(column).drop_null()
    listed = len(different) <= MAX_CATEGORIES and matching(different, r"^\d*$").all()
    return column.dictionary_encode() if listed else column
