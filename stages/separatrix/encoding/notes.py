"""Gather the notes on what `prepare` found and decided."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from separatrix.encoding.columns import Column, neighbour_agreement
from separatrix.encoding.encode import CYCLES, Encoded, doubts, slips
from separatrix.reading.spellings import is_missing, loosely
from separatrix.records import notes
from separatrix.records.dataset import Part
from separatrix.records.features import Feature
from separatrix.records.notes import Note, Reason

FEW_ROWS = 5


def on_unlabelled(rows: int) -> list[Note]:
    return [notes.Unlabelled(rows)] if rows else []


def on_columns(left_out: Mapping[str, Reason], features: Sequence[Feature]) -> Iterator[Note]:
    for reason in dict.fromkeys(left_out.values()):
        yield notes.LeftOut(reason, [name for name, why in left_out.items() if why == reason])
    if names := [f.name for f in features if f.flagged]:
        yield notes.MissingFilled(names)
    if names := [f.name for f in features if f.kind == "category"]:
        yield notes.ReadAsCategories(names)
    if names := [f.name for f in features if f.other]:
        yield notes.RareValuesPooled(names)
    for date in (f for f in features if f.kind == "date"):
        cycles = [f.kind for f in features if f.column == date.column and f.kind in CYCLES]
        yield notes.ReadAsDate(date.name, cycles)


def on_spellings(columns: Mapping[str, Column], train: np.ndarray) -> Iterator[Note]:
    for name, column in columns.items():
        if words := [column.words[code] for code in slips(column, train)]:
            yield notes.Respelled(name, words)


def on_cells(encoded: Encoded, rows: np.ndarray) -> list[Note]:
    def counts(masks: Mapping[str, np.ndarray]) -> dict[str, int]:
        return {name: int(mask[rows].sum()) for name, mask in masks.items()}

    return doubts(counts(encoded.stray), counts(encoded.unseen))


def on_giveaways(columns: Mapping[str, Column], train: np.ndarray, y: np.ndarray) -> Iterator[Note]:
    every = len(train) // 5000 + 1
    for name, column in columns.items():
        if neighbour_agreement(column.values[train[::every]], y[::every]) >= 0.95:
            yield notes.Giveaway(name, dated=column.kind == "date")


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


def on_duplicates(train: Part, test: Part | None) -> Iterator[Note]:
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
        yield notes.Duplicates(repeats, shared)
