"""Sentences that state what `prepare` found and decided."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.encoding.columns import Column, neighbour_agreement
from separatrix.encoding.encode import CYCLES, slips
from separatrix.reading.spellings import is_missing, loosely
from separatrix.records.dataset import Part
from separatrix.records.features import Feature


def on_columns(left_out: Mapping[str, str], features: Sequence[Feature]) -> Iterator[str]:
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name, why in left_out.items() if why == reason]
        yield f"Left out ({reason}): {listing(names, 30)}."
    if names := [f.name for f in features if f.flagged]:
        yield f"Missing values are filled with the median and marked in: {listing(names, 30)}."
    if names := [f.name for f in features if f.kind == "category"]:
        yield f"Read as categories: {listing(names, 30)}."
    if names := [f.name for f in features if f.other]:
        yield f"The rarest values share one category in: {listing(names, 30)}."
    for date in (f for f in features if f.kind == "date"):
        parts = [f.kind for f in features if f.column == date.column and f.kind in CYCLES]
        yield f"{quoted(date.name)} is read as a date, and used as: {', '.join(['time passed', *parts])}."


def on_spellings(columns: Mapping[str, Column], train: np.ndarray) -> Iterator[str]:
    for name, column in columns.items():
        if words := [column.words[code] for code in slips(column, train)]:
            yield f"Read as a common value of {quoted(name)} spelled differently: {listing(words)}."


def on_giveaways(columns: Mapping[str, Column], train: np.ndarray, y: np.ndarray) -> Iterator[str]:
    every = len(train) // 5000 + 1
    for name, column in columns.items():
        if neighbour_agreement(column.values[train[::every]], y[::every]) >= 0.95:
            yield (
                f"{quoted(name)} alone predicts the label almost perfectly. If it would not be known "
                "in time for a real prediction, add it to data.drop."
            ) + " To predict later rows from earlier ones, set split.time." * (
                column.kind == "date"
            )


def on_classes(classes: list[str], train: Part, test: Part | None, folds: int = 5) -> Iterator[str]:
    trained = np.bincount(train.y, minlength=len(classes))
    tested = np.bincount(test.y, minlength=len(classes)) if test else np.ones(len(classes), int)
    for name, count, held in zip(classes, trained, tested, strict=True):
        rows = f"{count:,} row{'s' * int(count != 1)}"
        if not count:
            yield f"Class {quoted(name)} has no training rows, so no model can predict it."
        elif not held:
            yield f"Class {quoted(name)} has {rows}, all kept for training; no test score covers it."
        elif count < folds:
            yield f"Class {quoted(name)} has only {rows} to train on, so its scores are rough."
    if names := [name for name in classes if is_missing(name)]:
        yield f"{listing(names)} counts as a class. Blank those cells if they mean that there is no label."
    keys = [loosely(name) for name in classes]
    if names := [name for name, key in zip(classes, keys, strict=True) if keys.count(key) > 1]:
        yield f"These labels look alike but count as separate classes: {listing(names)}."


def on_duplicates(train: Part, test: Part | None) -> Iterator[str]:
    def prints(part: Part) -> np.ndarray:
        """A 64-bit hash of each row's inputs and class."""
        bits = part.x.view(f"u{part.x.itemsize}")
        odd = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64) * 2 + 1
        blocks = (bits[at : at + 4096].astype(np.uint64) for at in range(0, len(bits), 4096))
        sums = [(block ^ (block >> 29) ^ (block >> 47)) @ odd for block in blocks]
        return np.sort(np.concatenate(sums) + part.y.astype(np.uint64))

    seen = prints(train)
    held = prints(test) if test else seen[:0]
    both = np.sort(np.concatenate([seen, held]), kind="stable")
    if repeats := int(np.sum(both[1:] == both[:-1])):
        shared = int(np.sum(seen[np.searchsorted(seen, held) % len(seen)] == held))
        yield f"Duplicate rows, in the columns used, all kept: {repeats:,}." + (
            f" Test rows that equal a training row, which can flatter the scores: {shared:,}."
            if shared
            else ""
        )
