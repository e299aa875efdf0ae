"""Lengths of time and times of day as numbers, and measures written in two units."""

import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from separatrix.reading import cells
from separatrix.reading.units import BARE, CLOCK, DAY, FAMILIES, SECONDS, unit_name

CLOCK_TIME = (
    r"^(?P<sign>-?)(?:(?P<days>\d+) ?(?:days?|d),? )?(?P<first>\d+):(?P<second>[0-5]\d(?:[.,]\d+)?)"
    r"(?::(?P<third>[0-5]\d(?:[.,]\d+)?))? ?(?P<half>[AaPp]\.?[Mm]\.?|)$"
)
MEASURE = re.compile(r"(\d+(?:\.\d+)?) ?([^\d\s,]+),? ?")
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


class Measures(NamedTuple):
    """For each cell."""

    values: np.ndarray  # NaN where it is not read
    units: np.ndarray
    doubtful: np.ndarray  # whether it could as well be the name of a category


def in_seconds(column: Any) -> np.ndarray:
    """Of a column whose type is a duration or a time of day."""
    ticks = column.cast(pa.int32() if pa.types.is_time32(column.type) else pa.int64())
    return cells.array(ticks.cast(pa.float64(), safe=False)) / PER_SECOND[column.type.unit]


def hour_of_day(hour: np.ndarray, half: Any) -> np.ndarray:
    """`half` holds AM, PM or nothing."""
    half = half.fill_null("")
    afternoon = cells.matching(half, "^[Pp]")
    return np.where(cells.matching(half, "."), hour % 12 + 12 * afternoon, hour)


def clock_readings(texts: Any) -> Measures:
    """`1:02:03` is 3723 seconds. `1:02` is 62 of an unknown unit, or else a score or a ratio."""
    found = cells.captured(texts, CLOCK_TIME)
    days, third = cells.floats(found["days"]), cells.floats(found["third"])
    first = hour_of_day(cells.floats(found["first"]), found["half"])
    short = 60 * first + cells.floats(found["second"])
    timed = cells.matching(found["half"].fill_null(""), ".")
    full = ~np.isnan(third) | ~np.isnan(days) | timed
    values = np.where(full, DAY * np.nan_to_num(days) + 60 * short + np.nan_to_num(third), short)
    values = np.where(cells.matching(texts, "^-"), -values, values)
    return Measures(values, np.where(full, SECONDS, CLOCK), np.full(len(texts), not full.any()))


def _compound(cell: str) -> tuple[float, str]:
    """`1h 30m`, `PT1H30M` or `5 ft 11 in`, in its first unit. NaN for anything else."""
    bare = re.sub(r"^P(\d+D)?T?", r"\1", cell)
    pairs = [(float(number), unit_name(unit)) for number, unit in MEASURE.findall(bare)]
    if pairs and not MEASURE.sub("", bare):
        for sizes in FAMILIES:
            if all(unit in sizes for _, unit in pairs):
                first = pairs[0][1]
                return sum(number * sizes[unit] for number, unit in pairs) / sizes[first], first
    return np.nan, BARE


def compounds(texts: Any) -> Measures:
    values, units = np.full(len(texts), np.nan), np.full(len(texts), BARE, object)
    likely = np.flatnonzero(cells.matching(texts, r"^P?T?\d.{1,30}$"))
    for at, cell in zip(likely, texts.take(likely).to_pylist(), strict=True):
        values[at], units[at] = _compound(cell)
    return Measures(values, units, np.zeros(len(texts), bool))
