"""Which rows are held out for the test: within each class, by group or by time."""

from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.sampling import deal
from separatrix.encoding.columns import infer
from separatrix.encoding.settings import SplitSettings
from separatrix.reading import cells
from separatrix.reading.table import Table
from separatrix.records.dataset import SplitBy
from separatrix.records.recipe import Dialect


def held_out(
    y: np.ndarray, fraction: float, by: str | None, keys: np.ndarray, seed: int
) -> np.ndarray:
    """A mask of test rows. `by` is None, "group" or "time", and `keys` that column's values."""
    if by == "time":
        cut = np.quantile(keys, 1 - fraction, method="lower")
        return np.asarray(keys > cut if cut < keys.max() or not fraction else keys == cut)
    through = deal(y, keys if by else None, np.random.default_rng(seed)).through
    test = through < fraction
    if by and fraction and not test.any():
        test = keys == keys[through.argmin()]
    return np.asarray(test)


def _groups(table: Table, name: str, rows: np.ndarray) -> np.ndarray:
    codes, words = cells.coded(table.columns[name])
    # Rows with no group are not known to belong together.
    blank = words.index("") if "" in words else -1
    return np.where(codes[rows] == blank, len(words) + rows, codes[rows])


def _times(table: Table, name: str, rows: np.ndarray, given: Dialect) -> np.ndarray:
    column = infer(name, table.columns[name], rows, given, Dialect())
    times = column.values[rows]
    if column.kind == "category" or np.isnan(times).any():
        row = rows[0 if column.kind == "category" else np.isnan(times).argmax()] + 1
        raise InputError(
            f"column {name!r} (split.time) has no date or number in row {row:,}. "
            "Fill it in, or choose another column."
        )
    return np.asarray(times)


class Keys(NamedTuple):
    """What ties rows together, or puts them in order."""

    by: SplitBy | None
    column: str | None
    values: np.ndarray


def split_keys(table: Table, settings: SplitSettings, rows: np.ndarray, given: Dialect) -> Keys:
    if settings.group is not None:
        name = table.resolve(settings.group, "split.group")
        return Keys("group", name, _groups(table, name, rows))
    if settings.time is not None:
        name = table.resolve(settings.time, "split.time")
        return Keys("time", name, _times(table, name, rows, given))
    return Keys(None, None, rows)
