"""Fit features on the training rows, and turn any rows into the models' inputs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from separatrix.core.threads import in_threads
from separatrix.encoding.columns import Column
from separatrix.reading.spellings import loosely
from separatrix.records.features import Feature, spans
from separatrix.records.notes import Note, StrayText, UnseenValues

MAX_CATEGORIES = 100
# For each cycle in a date: its length in days, and its parts.
CYCLES = {
    "month": (
        365,
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    ),
    "weekday": (7, ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
    "hour": (1, [f"{hour:02}–{hour + 3:02} h" for hour in range(0, 24, 3)]),
}


class Encoded(NamedTuple):
    x: np.ndarray
    unseen: dict[str, np.ndarray]  # by column: rows with a category that training did not have
    stray: dict[str, np.ndarray]  # by column: rows with text where a number or date belongs


def _cycle(days: np.ndarray, kind: str) -> np.ndarray:
    known = np.nan_to_num(days)
    if kind == "month":
        part = np.floor(known).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
    else:
        part = (np.floor(known) + 3) % 7 if kind == "weekday" else (known + 1e-9) % 1 * 8
    return np.where(np.isnan(days), -1, part.astype(int))


def _scale(present: np.ndarray, method: str) -> tuple[float, float, float]:
    """Centre, spread and median."""
    low, median, high = np.quantile(present[:: len(present) // 100_000 + 1], [0.1, 0.5, 0.9])
    least, most = present.min(), present.max()
    if method == "none":
        return 0.0, 1.0, median
    two_valued = method == "robust" and not ((present > least) & (present < most)).any()
    if method == "minmax" or two_valued:
        return (most + least) / 2, (most - least) / 2 or 1.0, median
    if method == "robust":
        if low == high:
            # Mostly one value: the others set the scale.
            low, high = np.quantile(present[present != median], [0.1, 0.9], method="nearest")
            low, high = min(low, median), max(high, median)
        reach = 5 * (high - low)
        if least < low - reach or most > high + reach:
            present = present[(present >= low - reach) & (present <= high + reach)]
    return present.mean(), present.std() or 1.0, median


def slips(column: Column, train: np.ndarray) -> list[int]:
    """The rare values that are just another spelling of a common one, as BISCOE is of Biscoe.

    Spellings that are both common stay apart: the genotypes AA, Aa and aa are three.
    """
    if column.kind != "category":
        return []
    counts = np.bincount(column.values[train], minlength=len(column.words))
    usual = {
        loosely(column.words[code]): counts[code]
        for code in np.argsort(counts)
        if counts[code] >= 10
    }
    return [
        code
        for code in np.flatnonzero((counts > 0) & (counts < 5)).tolist()
        if usual.get(loosely(column.words[code]), 0) >= 10 * counts[code]
    ]


def fit_features(column: Column, train: np.ndarray, scale: str) -> list[Feature]:
    name, values = column.name, column.values[train]
    if column.kind == "category":
        counts = np.bincount(values, minlength=len(column.words))
        counts[slips(column, train)] = 0
        common = np.flatnonzero(counts)
        ranked = sorted(common, key=lambda code: (-counts[code], column.words[code]))
        # Past the first thirty, a value needs a few rows to earn an input of its own.
        kept = [*ranked[:30], *(code for code in ranked[30:MAX_CATEGORIES] if counts[code] >= 5)]
        listed = sorted(column.words[code] for code in kept)
        return [Feature(name, name, "category", categories=listed, other=len(common) > len(listed))]

    present = values[~np.isnan(values)]
    flagged = len(present) < len(values)
    present = present if len(present) else np.zeros(1)
    centre, spread, median = map(float, _scale(present, scale))
    features = [
        Feature(name, name, column.kind, centre, spread, scale == "robust", median, flagged)
    ]
    for kind, (length, parts) in CYCLES.items() if column.kind == "date" else ():
        # A cycle seen less than twice says nothing that the date itself does not.
        if np.ptp(present) >= 1.9 * length and np.ptp(_cycle(present, kind)):
            features.append(Feature(f"{name} ({kind})", name, kind, categories=parts))
    return features


def encode(features: Sequence[Feature], columns: Mapping[str, Column], dtype: type) -> Encoded:
    rows, places = len(next(iter(columns.values())).values), spans(features)
    inputs = np.empty((places[-1].stop, rows), dtype)
    unseen = {}

    def fill(index: int) -> None:
        feature = features[index]
        column = columns[feature.column]
        values = column.values
        if feature.kind == "category":
            exact = {word: code for code, word in enumerate(feature.categories)}
            loose = {loosely(word): code for word, code in exact.items()}
            codes = [exact.get(word, loose.get(loosely(word), -1)) for word in column.words]
            values = np.array(codes, int)[values]
            if not feature.other:
                unseen[feature.column] = values < 0
        elif not feature.numeric:
            values = _cycle(values, feature.kind)
        inputs[places[index]] = feature.encode(values)

    in_threads(fill, range(len(features)))
    unseen = {name: unseen[name] for name in columns if name in unseen and unseen[name].any()}
    return Encoded(
        inputs.T, unseen, {name: c.stray for name, c in columns.items() if c.stray.any()}
    )


def doubts(stray: Mapping[str, int], unseen: Mapping[str, int]) -> list[Note]:
    """From the counts of rows, by column, that could not be encoded as written."""
    notes: list[Note] = [StrayText(name, rows) for name, rows in stray.items() if rows]
    return notes + [UnseenValues(name, rows) for name, rows in unseen.items() if rows]
