"""Dates on one clock and in one century for each column, and the cycles within them."""

import re
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from separatrix.encoding.guess import name_words
from separatrix.reading.dates import Moments, short_years
from separatrix.records.recipe import Form

BIRTH = re.compile(r"birth|\b(born|dob|geburt\w*|naissance|nacimiento)\b")
LATEST_SHORT_YEAR = 2049
NEVER = 300_000  # days since 1970; databases write 9999-12-31 for an open end


class Cycle(NamedTuple):
    days: int
    parts: list[str]


CYCLES = {
    "month": Cycle(
        365, ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
    ),
    "weekday": Cycle(7, ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
    "hour": Cycle(1, [f"{hour:02}–{hour + 3:02} h" for hour in range(0, 24, 3)]),
}


def part_of_cycle(days: np.ndarray, cycle: str) -> np.ndarray:
    """Places in the cycle's parts, or −1 for a missing date."""
    known = np.nan_to_num(days)
    if cycle == "month":
        part = np.floor(known).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
    elif cycle == "weekday":
        part = (np.floor(known) + 3) % 7  # 1970 began on a Thursday
    else:
        part = (known + 1e-9) % 1 * 8
    return np.where(np.isnan(days), -1, part.astype(int))


def middle_of_short_years(name: str, seen: Any) -> float:
    """The year around which a column's two-digit years lie closest together.

    45 to 99 and 00 to 05 are one run of years, which ends where the longest gap begins.
    """
    years = short_years(seen)
    if not len(years):
        return 2000.0
    latest = date.today().year if BIRTH.search(name_words(name)) else LATEST_SHORT_YEAR
    gaps = np.diff(years, append=years[0] + 100)
    if gaps.max() < 5:
        return date.today().year - 49.5  # a whole century, which cannot reach into the future
    end = 2000 + years[gaps.argmax()]
    return float((end if end <= latest else end - 100) - (100 - gaps.max()) / 2)


def learn_form(found: Moments, train: np.ndarray) -> Form:
    days, offsets = found.days[train], found.offset[train]
    days, offsets = days[~np.isnan(days)], offsets[~np.isnan(offsets)]
    real = days[days < NEVER]
    middle = 1970 + (real.min() + real.max()) / 2 / 365.25 if len(real) else 2000
    if 2 * len(offsets) <= len(days):
        return Form(zoned=False, middle_year=float(middle))
    zones, counts = np.unique(offsets, return_counts=True)
    return Form(zoned=True, offset=float(zones[counts.argmax()]), middle_year=float(middle))


def on_clock(found: Moments, form: Form) -> np.ndarray:
    """Days since 1970 on the training column's clock. If that had no zone, times stay as written."""
    shift = np.nan_to_num(form.offset - found.offset)
    if form.zoned is False or not shift.any():
        return found.days
    return np.asarray((np.round(found.days * 86_400e6) + shift * 60e6) / 86_400e6)


def zones_differ(found: Moments, form: Form) -> np.ndarray:
    """Rows with a zone where the training column had none, or the reverse."""
    unlike = np.isnan(found.offset) == form.zoned
    return np.asarray(unlike & ~np.isnan(found.days))
