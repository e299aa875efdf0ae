"""Fit features on the training rows, and turn any rows into the models' inputs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from separatrix.core.threads import by_column
from separatrix.encoding.columns import Column
from separatrix.encoding.times import CYCLES, part_of_cycle
from separatrix.encoding.vocabulary import places_among, respellings
from separatrix.reading.limits import MAX_CATEGORIES
from separatrix.reading.spellings import is_missing, missing_among
from separatrix.records.features import Feature, spans
from separatrix.records.recipe import Form, Recipe

ALWAYS_LISTED = 30  # past these, a value needs a few rows to earn an input of its own
MAX_POOLED = 50_000


class Fitted(NamedTuple):
    features: list[Feature]
    form: Form


class Encoded(NamedTuple):
    """The inputs, and by column the rows that could not be encoded as written."""

    x: np.ndarray
    unseen: dict[str, np.ndarray]  # a value that training did not have
    stray: dict[str, np.ndarray]  # text where a number or date belongs
    blank: dict[str, np.ndarray]


class Scale(NamedTuple):
    centre: float
    spread: float


def _without_wild_values(present: np.ndarray, low: float, median: float, high: float) -> np.ndarray:
    """`low` and `high` are the first and last deciles."""
    if low == high:
        # Mostly one value: the others set the scale.
        low, high = np.quantile(present[present != median], [0.1, 0.9], method="nearest")
        low, high = min(low, median), max(high, median)
    reach = 5 * (high - low)
    if present.min() < low - reach or present.max() > high + reach:
        return present[(present >= low - reach) & (present <= high + reach)]
    return present


def _scale(present: np.ndarray, quantiles: np.ndarray, method: str) -> Scale:
    if method == "none":
        return Scale(0.0, 1.0)
    least, most = present.min(), present.max()
    two_valued = method == "robust" and not ((present > least) & (present < most)).any()
    if method == "minmax" or two_valued:
        return Scale((most + least) / 2, (most - least) / 2 or 1.0)
    if method == "robust":
        present = _without_wild_values(present, *quantiles)
    return Scale(present.mean(), present.std() or 1.0)


def _scaled(name: str, column: Column, values: np.ndarray, method: str) -> Feature:
    """`values` are those of the training rows."""
    missing = np.isnan(values)
    flagged = bool(missing.any())
    present = values[~missing] if flagged else values
    present = present if len(present) else np.zeros(1)
    quantiles = np.quantile(present[:: len(present) // 100_000 + 1], [0.1, 0.5, 0.9])
    scale = _scale(present, quantiles, method)
    return Feature(
        name,
        column.name,
        column.kind,
        centre=float(scale.centre),
        spread=float(scale.spread),
        squash=method == "robust",
        fill=float(quantiles[1]),
        flagged=flagged,
    )


def _cycles(name: str, days: np.ndarray) -> list[Feature]:
    # A cycle seen less than twice says nothing that the date itself does not.
    return [
        Feature(f"{name} ({kind})", name, kind, categories=cycle.parts)
        for kind, cycle in CYCLES.items()
        if len(days) and np.ptp(days) >= 1.9 * cycle.days and np.ptp(part_of_cycle(days, kind))
    ]


def other_spellings(column: Column, train: np.ndarray) -> dict[int, int]:
    """By place in the column's words, as `respellings` gives them."""
    if column.kind != "category" or column.declared:
        return {}
    return respellings(column.words, np.bincount(column.values[train], minlength=len(column.words)))


def _fit_category(column: Column, train: np.ndarray) -> Fitted:
    words = column.words
    counts = np.bincount(column.values[train], minlength=len(words))
    for other, usual in other_spellings(column, train).items():
        counts[usual] += counts[other]
        counts[other] = 0
    ranked = sorted(np.flatnonzero(counts), key=lambda code: (-counts[code], words[code]))
    earned = [code for code in ranked[ALWAYS_LISTED:MAX_CATEGORIES] if counts[code] >= 5]
    listed = sorted(words[code] for code in [*ranked[:ALWAYS_LISTED], *earned])
    pooled = [words[code] for code in ranked[len(listed) :]]
    marks = missing_among([*listed, *pooled])
    form = Form(
        pooled=pooled if len(pooled) <= MAX_POOLED else None,
        blank_share=float(sum(counts[words.index(mark)] for mark in marks) / len(train)),
    )
    feature = Feature(column.name, column.name, "category", categories=listed, other=bool(pooled))
    return Fitted([feature], form)


def _fit_text(column: Column, train: np.ndarray, scale: str, classes: Sequence[str]) -> Fitted:
    assert column.text is not None
    inputs = zip(column.text.names(column.name, classes), column.text.columns(), strict=True)
    features = [
        _scaled(name, column, values[train].astype(float), scale) for name, values in inputs
    ]
    return Fitted(features, Form(blank_share=float(np.mean(column.text.length[train] == 0))))


def fit_features(column: Column, train: np.ndarray, scale: str, classes: Sequence[str]) -> Fitted:
    if column.kind == "text":
        return _fit_text(column, train, scale, classes)
    if column.kind == "category":
        return _fit_category(column, train)
    values = column.values[train]
    features = [_scaled(column.name, column, values, scale)]
    if column.kind == "date":
        features += _cycles(column.name, values[~np.isnan(values)])
    blank_share = float(np.isnan(values).mean()) if features[0].flagged else 0.0
    return Fitted(features, msgspec.structs.replace(column.form, blank_share=blank_share))


class Placed(NamedTuple):
    """For each word of a column."""

    code: np.ndarray  # its place in the feature's categories, or −1
    unseen: np.ndarray
    blank: np.ndarray


def _placed(feature: Feature, form: Form, words: list[str]) -> Placed:
    known = [*feature.categories, *(form.pooled or ())]
    places = places_among(known, words)
    marks = missing_among(known)
    blank = np.array(
        [
            known[place] in marks if place >= 0 else is_missing(word)
            for word, place in zip(words, places, strict=True)
        ],
        bool,
    )
    may_be_pooled = feature.other and form.pooled is None
    unseen = (places < 0) & ~blank & (not may_be_pooled)
    return Placed(np.where(places < len(feature.categories), places, -1), unseen, blank)


def _marked(masks: Mapping[str, np.ndarray], order: Mapping[str, Column]) -> dict[str, np.ndarray]:
    return {name: masks[name] for name in order if name in masks and masks[name].any()}


def encode(recipe: Recipe, columns: Mapping[str, Column], dtype: type) -> Encoded:
    rows, places = len(next(iter(columns.values())).values), spans(recipe.features)
    inputs: np.ndarray = np.empty((recipe.width, rows), dtype)
    firsts = {f.column: index for index, f in reversed(list(enumerate(recipe.features)))}
    unseen, blank = {}, {}

    def fill(index: int) -> None:
        feature = recipe.features[index]
        column = columns[feature.column]
        if feature.kind == "category":
            placed = _placed(feature, recipe.form(column.name), column.words)
            values = placed.code[column.values]
            if placed.unseen.any() or placed.blank.any():
                unseen[column.name] = placed.unseen[column.values]
                blank[column.name] = placed.blank[column.values]
        elif column.text is not None:
            values = column.text.columns()[index - firsts[column.name]].astype(float)
            unseen[column.name] = column.text.foreign
            blank[column.name] = column.text.length == 0
        elif feature.kind in CYCLES:
            values = part_of_cycle(column.values, feature.kind)
        else:
            values = column.values
            if (missing := np.isnan(values)).any():
                blank[column.name] = missing & ~column.stray
        inputs[places[index]] = feature.encode(values)

    by_column(fill, range(len(recipe.features)), rows)
    stray = {name: column.stray for name, column in columns.items()}
    return Encoded(inputs.T, *(_marked(masks, columns) for masks in (unseen, stray, blank)))
