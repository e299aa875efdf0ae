"""Numbers in one unit for each column, and the numbers that only stand for a missing value."""

from typing import Any

import numpy as np

from separatrix.reading import cells
from separatrix.reading.numbers import Quantities, Spelled, currencies, is_plain
from separatrix.reading.units import BARE, KNOWN_UNITS, PER_CENT, factors
from separatrix.records.recipe import Form

NINES = [10.0**digits - 1 for digits in range(2, 10)]
OTHER_MARKS = [998, 9998, 999.9, 9999.9, -99.9, -99.99, -999.9, -999.99, -999.25, -9999.9]
OTHER_MARKS += [-998, -9998, -888, -8888, -777, -32768, -9, -1]
SENTINELS = np.array([*NINES, *(-nines for nines in NINES), *OTHER_MARKS])
SAMPLED_ROWS = 20_000


def _typical(values: np.ndarray) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.median(sizes)) if len(sizes) else 0.0


def _main_unit(found: Quantities) -> str:
    """The commonest. Bare numbers beside `65 kg` are in kilograms too."""
    counts = np.bincount(found.unit[~np.isnan(found.values)], minlength=len(found.units))
    earned = [
        (count, unit)
        for count, unit in zip(counts.tolist(), found.units, strict=True)
        if unit != BARE and count and (unit in KNOWN_UNITS or 2 * count > counts.sum())
    ]
    return max(earned, default=(0, BARE))[1]


def _sentinels(values: np.ndarray) -> list[float]:
    """Values such as −999 that lie far outside the rest, or are negative where nothing else is."""
    marked = np.isin(values, SENTINELS)
    rest = values[~marked & ~np.isnan(values)]
    if not marked.any() or len(rest) < 10 or not np.ptp(rest):
        return []
    low, high, reach = rest.min(), rest.max(), 2 * np.ptp(rest)
    # Next to 0, or on a short scale, −1 is a value like the others.
    floor = -1 if low < 1 or len(np.unique(rest)) <= 12 else 0
    if low < 0:
        floor = min(low - reach, -9)
    found = np.unique(values[marked]).tolist()
    return [value for value in found if not floor <= value <= high + reach]


def _currency(seen: Any) -> str:
    if not cells.is_written(seen) or is_plain(seen):
        return ""
    named = set(currencies(seen[:200])[1]) - {""}
    return named.pop() if len(named) == 1 else ""


def learn_form(found: Quantities, seen: Any, train: np.ndarray, guess_missing: bool) -> Form:
    """`seen` is a sample of the training rows' cells."""
    some = found.take(train[:: len(train) // SAMPLED_ROWS + 1])
    unit = _main_unit(some)
    values = some.values
    if len(found.units) > 1:
        values = values[np.array(found.units)[some.unit] == unit]
    sentinels = _sentinels(some.values) if guess_missing else []
    values = values[np.isfinite(values) & ~np.isin(values, sentinels)]
    return Form(
        unit=unit,
        currency=_currency(seen),
        typical=_typical(values),
        smallest=float(np.abs(values).min()) if len(values) else 0.0,
        whole=not (values % 1).any(),
        largest=float(np.abs(values).max(initial=0)),
        binary=len(values) > 0 and bool(np.isin(values, (0, 1)).all()),
        sentinels=sentinels,
    )


def fitting_mark(spelled: Spelled, form: Form) -> str | None:
    """The decimal mark under which 1.125 could be a value of this column, if only one is such."""

    def fits(values: np.ndarray) -> bool:
        size = np.median(np.abs(values))
        within = form.smallest / 3 <= size <= 3 * form.largest
        return bool(within) and not (form.whole and (values % 1).any())

    marks = [
        mark for mark, values in spelled.two_readings().items() if len(values) and fits(values)
    ]
    return marks[0] if len(marks) == 1 else None


def _likeliest(choices: tuple[float, ...], values: np.ndarray, form: Form) -> float:
    """The factor that makes the values most like the training column's."""
    typical = _typical(values)
    if len(choices) == 1 or not typical or not form.typical:
        return choices[0]
    # Only the first choice, which takes the numbers as they are, may leave the known range.
    possible = [choices[0], *(c for c in choices[1:] if c * typical <= 2 * form.largest)]
    return min(possible, key=lambda factor: abs(np.log(factor * typical / form.typical)))


def _choices(unit: str, form: Form) -> tuple[float, ...]:
    if form.unit is None:
        return (1.0,) if unit in (BARE, PER_CENT) else ()
    return factors(unit, form.unit)


def in_unit(
    found: Quantities, form: Form, chosen: dict[str, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The values in the column's unit, and the rows that cannot be read so.

    `chosen` gathers, by unit, the factors that had to be judged from the size of the values.
    A file's later batches are held to them.
    """
    values, stray = found.values, found.stray
    if form.sentinels:
        values = np.where(np.isin(values, form.sentinels), np.nan, values)
    for code, unit in enumerate(found.units):
        choices = _choices(unit, form)
        if choices == (1.0,):
            continue
        rows = (found.unit == code) & ~np.isnan(values)
        if not choices:
            values, stray = np.where(rows, np.nan, values), stray | rows
        elif rows.any():
            factor = choices[0]
            if len(choices) > 1:
                factor = chosen.setdefault(unit, _likeliest(choices, values[rows], form))
            if factor != 1:
                values = np.where(rows, np.round(values * factor, 9), values)
    return values, stray
