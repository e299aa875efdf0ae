"""A column of cells as dates: days since 1970 on the clock as written, and that clock's zone."""

import re
import unicodedata
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from separatrix.core.errors import Ambiguous
from separatrix.reading import cells
from separatrix.reading.durations import hour_of_day
from separatrix.reading.units import DAY

MICROSECONDS = DAY * 1e6  # in a day
SERIAL_1970 = 25569  # spreadsheets count days from the end of 1899
WEEKDAY = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
UNIX_STYLE = r"^([A-Za-z]{3}) +(\d\d?) (\d\d:\d\d:\d\d.*) (\d{4})$"
NAME = r"(?P<month>[^\d\s.,/-]{3,10})\.?"
YEAR = r"(?P<year>\d{4}|\d\d)"
ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
TIME = r"(?P<time>|(?:,? +(?:at )?|[T:_])\d\d?(?:[:.h]?\d\d| ?[AaPp][Mm]).*)$"
SHORT = rf"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.]{YEAR}{TIME}"
LAYOUTS = (
    rf"^(?P<year>\d{{4}})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[.日일]?{TIME}",
    rf"^{ORDINAL}(?:[-/ ]| de | of )?{NAME},?(?:[-/ ]| de )?{YEAR}{TIME}",
    rf"^{NAME}[-/ ]{ORDINAL},?[-/ ]{YEAR}{TIME}",
    rf"^(?P<year>\d{{4}})[-/ ]{NAME}[-/ ]{ORDINAL}{TIME}",
    rf"^(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d){TIME}",
    r"^(?P<year>(?:19|20)\d\d)[-/](?P<month>[01]\d)(?P<day>)(?P<time>)$",
    rf"^{NAME}[- ](?P<year>\d{{4}})(?P<day>)(?P<time>)$",
)
CLOCK = (
    r"^(?:,? +(?:at )?|[T:_])(?P<hour>\d\d?)[:.h]?(?P<minute>[0-5]\d|)"
    r"(?:[:.]?(?P<second>[0-6]\d(?:[.,]\d+)?))? ?(?P<half>[AaPp]\.?[Mm]\.?|) ?"
    r"(?P<zone>[A-Z]{0,5} ?(?:[-+]\d\d?(?::?\d\d)?)?)(?: ?[(\[].*| [A-Z]{3,4}| \w+/\S+)?$"
)
# How each month begins in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|mrz|maa|mrt", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
)  # fmt: skip
ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6,
    "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}  # fmt: skip


class Moments(NamedTuple):
    days: np.ndarray  # NaN where missing or unreadable
    offset: np.ndarray  # minutes ahead of UTC; NaN where no zone is given
    stray: np.ndarray  # rows whose text is neither a date nor a usual mark for a missing one


class Fields(NamedTuple):
    """Of each cell; NaN where it is no date."""

    year: np.ndarray
    month: np.ndarray
    day: np.ndarray
    time: np.ndarray  # the text that follows the date


def _by_word(texts: Any, meaning: Any) -> np.ndarray:
    words, places = cells.distinct(texts.fill_null(""))
    return np.array([meaning(word) for word in words.to_pylist()], float)[places]


def _month(word: str) -> float:
    if word.isdecimal():
        return int(word)
    plain = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode().lower()
    return next((at for at, start in enumerate(MONTHS, 1) if re.match(start, plain)), np.nan)


def _zone_minutes(zone: str) -> float:
    if shift := re.search(r"([-+])(\d\d?):?(\d\d)?$", zone):
        return (60 * int(shift[2]) + int(shift[3] or 0)) * (-1 if shift[1] == "-" else 1)
    return 60 * ZONE_HOURS.get(zone.strip(), np.nan)


def _tidied(texts: Any) -> Any:
    texts = pc.replace_substring_regex(texts, r"[\x{a0}\x{202f}]", " ")
    texts = pc.replace_substring_regex(texts, WEEKDAY, "")
    return pc.replace_substring_regex(texts, UNIX_STYLE, r"\1 \2 \4 \3")


def day_orders(column: Any) -> set[bool]:
    """Whether the day comes first, as told by each cell that can be read only one way."""
    if not cells.matching(cells.text(cells.sample(column, 200)), r"\b\d\d?[-/.]\d\d?[-/.]\d").any():
        return set()
    found = cells.captured(_tidied(pc.unique(cells.text(column))), SHORT)
    first, second = cells.floats(found["first"]), cells.floats(found["second"])
    dotted = cells.matching(found["mark"].fill_null(""), r"\.")
    shown = {True: (first > 12) | (dotted & (second <= 12)), False: second > 12}
    return {order for order, rows in shown.items() if rows.any()}


def _short_dates(texts: Any, day_first: bool | None) -> dict[str, Any]:
    found = cells.captured(texts, SHORT)
    first, second = cells.floats(found["first"]), cells.floats(found["second"])
    twofold = (first != second) & (np.maximum(first, second) <= 12)
    if day_first is None and twofold.any():
        raise Ambiguous(
            f"{texts[int(twofold.argmax())].as_py()!r} could have its day or its month first. "
            "Set data.day_first to true or false."
        )
    leads = (first > 12) | (twofold & bool(day_first))
    found["day"] = pc.if_else(leads, found["first"], found["second"])
    found["month"] = pc.if_else(leads, found["second"], found["first"])
    return found


def _fields(texts: Any, day_first: bool | None) -> Fields:
    year, month, day = np.full((3, len(texts)), np.nan)
    time = np.full(len(texts), "", object)
    for layout in (SHORT, *LAYOUTS):
        rows = np.flatnonzero(np.isnan(month))
        rest = texts.take(rows)
        found = _short_dates(rest, day_first) if layout == SHORT else cells.captured(rest, layout)
        year[rows] = cells.floats(found["year"])
        month[rows] = _by_word(found["month"], _month)
        day[rows] = cells.floats(found["day"], absent=1)
        time[rows] = cells.array(found["time"].fill_null(""))
        if not np.isnan(month).any():
            break
    return Fields(year, month, day, time)


def short_years(column: Any) -> np.ndarray:
    """The years that are written with two digits."""
    if not cells.is_written(column):
        return np.zeros(0)
    years = _fields(_tidied(pc.unique(cells.text(column))), day_first=True).year
    return np.unique(years[years < 100])


def _whole_days(fields: Fields, middle_year: float) -> np.ndarray:
    century = 100 * np.floor((middle_year - fields.year) / 100 + 0.5)
    year = np.where(fields.year < 100, fields.year + century, fields.year)
    months = np.nan_to_num((year - 1970) * 12 + fields.month - 1).astype(int).astype("M8[M]")
    following = months + np.timedelta64(1, "M")
    start, end = (month.astype("M8[D]").astype(float) for month in (months, following))
    days = start + fields.day - 1
    valid = (fields.month >= 1) & (fields.month <= 12) & (days >= start) & (days < end)
    return np.where(valid, days, np.nan)


def _from_counts(numbers: np.ndarray) -> np.ndarray:
    """Spreadsheet serial numbers, and Unix times in seconds or milliseconds. Years are neither."""
    seconds = np.select(
        [
            (numbers > 2200) & (numbers < 80_000),
            (numbers > 1e8) & (numbers < 1e10),
            (numbers > 1e11) & (numbers < 1e13),
        ],
        [np.round((numbers - SERIAL_1970) * DAY), numbers, numbers / 1000],
        np.nan,
    )
    return seconds / DAY


def _parsed(texts: Any, day_first: bool | None, middle_year: float) -> Moments:
    fields = _fields(_tidied(texts), day_first)
    clock = cells.captured(pa.array(fields.time, pa.string()), CLOCK)
    hour = hour_of_day(cells.floats(clock["hour"]), clock["half"])
    seconds = 3600 * hour + 60 * cells.floats(clock["minute"], 0) + cells.floats(clock["second"], 0)
    seconds = np.where(fields.time == "", 0, np.where(hour <= 24, seconds, np.nan))
    microseconds = _whole_days(fields, middle_year) * MICROSECONDS + np.round(seconds * 1e6)
    counts = cells.floats(cells.captured(texts, r"^(?P<count>\d+(?:[.,]\d+)?)$")["count"])
    days = np.where(np.isnan(microseconds), _from_counts(counts), microseconds / MICROSECONDS)
    stray = np.isnan(days) & ~cells.missing(texts)
    return Moments(days, _by_word(clock["zone"], _zone_minutes), stray)


def _microseconds(column: Any) -> np.ndarray:
    ticks = column.cast(pa.timestamp("us", getattr(column.type, "tz", None)), safe=False)
    return cells.array(ticks.cast(pa.int64()).cast(pa.float64(), safe=False))


def _typed(column: Any) -> Moments:
    instant = _microseconds(column)
    stray = np.zeros(len(column), bool)
    if getattr(column.type, "tz", None) is None:
        return Moments(instant / MICROSECONDS, np.full(len(column), np.nan), stray)
    local = _microseconds(pc.local_timestamp(column))
    return Moments(local / MICROSECONDS, np.round((local - instant) / 60e6), stray)


def moments(column: Any, day_first: bool | None, middle_year: float) -> Moments:
    """A year of two digits goes to the century that puts it nearest to `middle_year`."""
    column = cells.stored_values(column)
    if cells.is_dated(column):
        return _typed(column)
    texts = cells.text(column)
    with suppress(pa.ArrowInvalid):
        # Arrow reads plain ISO 8601 far faster. A failing cast is slow, so a few cells go first.
        texts[:64].cast(pa.timestamp("us"))
        return _typed(texts.cast(pa.timestamp("us")))
    different, places = cells.distinct(texts)
    return Moments(*(part[places] for part in _parsed(different, day_first, middle_year)))
