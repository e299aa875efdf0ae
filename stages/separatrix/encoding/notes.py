"""Gather the notes on what `prepare` found and decided."""

from collections.abc import Iterator, Mapping

import numpy as np

from separatrix.encoding.columns import Column, neighbour_agreement
from separatrix.encoding.encode import Encoded, other_spellings
from separatrix.encoding.ties import Ties
from separatrix.encoding.times import CYCLES
from separatrix.reading.spellings import is_missing, loosely
from separatrix.records import notes
from separatrix.records.dataset import Part
from separatrix.records.notes import Note, Reason
from separatrix.records.recipe import Recipe

FEW_ROWS = 5
COMMON_ROWS = 10


def on_unlabelled(rows: int) -> list[Note]:
    return [notes.Unlabelled(rows)] if rows else []


def _on_numbers(recipe: Recipe) -> Iterator[Note]:
    forms = {f.column: recipe.form(f.column) for f in recipe.features if f.kind == "number"}
    for unit in dict.fromkeys(form.unit for form in forms.values()):
        yield notes.ReadAsNumbers([name for name in forms if forms[name].unit == unit], unit or "")
    for name, form in forms.items():
        if form.sentinels:
            yield notes.Sentinels(name, form.sentinels)


def on_columns(left_out: Mapping[str, Reason], recipe: Recipe) -> Iterator[Note]:
    features = recipe.features
    for reason in dict.fromkeys(left_out.values()):
        yield notes.LeftOut(reason, [name for name, why in left_out.items() if why == reason])
    yield from _on_numbers(recipe)
    if names := [f.name for f in features if f.flagged]:
        yield notes.MissingFilled(names)
    if names := [f.name for f in features if f.kind == "category"]:
        yield notes.ReadAsCategories(names)
    if names := [f.name for f in features if f.other]:
        yield notes.RareValuesPooled(names)
    for scorer in recipe.texts:
        yield notes.ReadAsText(scorer.column, len(scorer.terms.hashes), len(scorer.bias) > 0)
    for date in (f for f in features if f.kind == "date"):
        cycles = [f.kind for f in features if f.column == date.column and f.kind in CYCLES]
        yield notes.ReadAsDate(date.name, cycles)


def on_spellings(columns: Mapping[str, Column], train: np.ndarray) -> Iterator[Note]:
    for name, column in columns.items():
        if usual := other_spellings(column, train):
            counts = np.bincount(column.values[train])
            # A value that few rows have could point to a person, so it stays out of the report.
            words = [column.words[code] for code in usual if counts[usual[code]] >= COMMON_ROWS]
            yield from [notes.Respelled(name, words)] if words else ()


def on_unseen(recipe: Recipe, column: str, rows: int) -> Note:
    is_text = any(scorer.column == column for scorer in recipe.texts)
    return (notes.NoKnownWord if is_text else notes.UnseenValues)(column, rows)


def on_cells(recipe: Recipe, encoded: Encoded, rows: np.ndarray) -> Iterator[Note]:
    for name, mask in encoded.stray.items():
        if count := int(mask[rows].sum()):
            yield notes.StrayText(name, count)
    for name, mask in encoded.unseen.items():
        if count := int(mask[rows].sum()):
            yield on_unseen(recipe, name, count)


def on_giveaways(columns: Mapping[str, Column], train: np.ndarray, y: np.ndarray) -> Iterator[Note]:
    every = len(train) // 5000 + 1
    names = [
        name
        for name, column in columns.items()
        if column.kind != "text"
        and neighbour_agreement(column.values[train[::every]], y[::every]) >= 0.95
    ]
    if names:
        yield notes.Giveaway(names, dated=any(columns[name].kind == "date" for name in names))


def on_classes(classes: list[str], train: Part, test: Part | None) -> Iterator[Note]:
    trained = np.bincount(train.y, minlength=len(classes))
    tested = np.bincount(test.y, minlength=len(classes)) if test else np.ones(len(classes), int)
    for name, count, held in zip(classes, trained.tolist(), tested.tolist(), strict=True):
        if count < FEW_ROWS or not held:
            yield notes.SmallClass(name, count, tested=held > 0)
    if names := [name for name in classes if is_missing(name)]:
        yield notes.MissingAsClass(names)
    keys = [loosely(name) for name in classes]
    if names := [name for name, key in zip(classes, keys, strict=True) if keys.count(key) > 1]:
        yield notes.LookalikeClasses(names)


def on_ties(ties: Ties) -> Iterator[Note]:
    if ties.copied_rows:
        yield notes.CopiesTogether(ties.copied_rows)
    if ties.columns:
        yield notes.GroupsTogether(ties.columns, int(ties.groups.max() + 1))
