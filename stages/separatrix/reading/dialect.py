"""What the cells that can be read only one way say about those that can be read two."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from separatrix.reading import cells
from separatrix.reading.dates import day_orders
from separatrix.reading.numbers import is_plain, spelled
from separatrix.records.recipe import Dialect


def _has_fractions(column: Any) -> bool:
    if not pa.types.is_floating(column.type):
        return False
    return bool((np.nan_to_num(cells.array(column[:200]), posinf=0, neginf=0) % 1).any())


def evidence(columns: Iterable[Any]) -> Dialect:
    marks: set[str] = set()
    orders: set[bool] = set()
    for column in columns:
        if _has_fractions(column):
            marks.add("point")  # in delimited text, these were parsed as they were read
        elif cells.is_written(column) and not cells.is_long(column):
            marks |= spelled(column).marks()
            if not is_plain(column[:200]):
                orders |= day_orders(column)
    return Dialect(
        marks.pop() if len(marks) == 1 else None, orders.pop() if len(orders) == 1 else None
    )
