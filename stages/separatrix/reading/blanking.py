"""Empty the cells that `data.missing` lists."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from separatrix.reading import cells
from separatrix.reading.table import Table


def _marked(column: Any, marks: Sequence[str]) -> Any:
    """A number is matched by its value, so that -999 is also -999.0 and -999,00."""
    numbers = []
    for mark in marks:
        with suppress(ValueError):
            numbers.append(float(mark))
    listed = pa.array(numbers, pa.float64())
    if cells.is_numeric(column):
        return pc.is_in(column.cast(pa.float64(), safe=False), listed)
    texts, places = cells.distinct(cells.text(column))
    values = cells.floats(cells.captured(texts, r"^(?P<number>-?\d+(?:[.,]\d+)?)$")["number"])
    found = pc.or_(pc.is_in(texts, pa.array(marks, pa.string())), pc.is_in(values, listed))
    return found.take(places)


def blanked(table: Table, marks: Sequence[str]) -> Table:
    if not marks:
        return table
    columns = {
        name: pc.if_else(_marked(column, marks), pa.scalar(None, column.type), column)
        for name, column in table.columns.items()
    }
    return table._replace(columns=columns)
