"""The label column as classes, spelled as the file spells them."""

from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import Ambiguous, InputError, listing
from separatrix.encoding.vocabulary import places_among, respellings
from separatrix.reading import cells
from separatrix.reading.limits import MAX_CLASSES
from separatrix.reading.spellings import (
    folded,
    is_missing,
    missing_among,
    plain_integer,
    truth,
)
from separatrix.records.notes import Note, ReadAsNoLabel, Respelled

NO_LABEL = ("", "?")
REMEDY = "Set data.label to a column with two or more classes"


class Labels(NamedTuple):
    classes: list[str]  # in display order
    y: np.ndarray  # each row's place among them, or −1 if it has no label
    notes: list[Note]


def _as_number(word: str) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return np.nan


def _refuse_too_many(name: str, classes: list[str], rows: int) -> None:
    values = np.array([_as_number(word) for word in classes[:10_000]])
    numbers = values[np.isfinite(values)]
    numeric = len(numbers) > 0.9 * len(values)
    measured = numeric and (numbers % 1).any() and len(classes) > 25
    if len(classes) > MAX_CLASSES or len(classes) > max(rows / 2, 6) or measured:
        kind = "a continuous measurement" if numeric else "an identifier"
        raise InputError(
            f"column {name!r} has {len(classes):,} different values in {rows:,} rows, like "
            f"{kind} (the limit is {MAX_CLASSES} classes). {REMEDY}, or group its values first."
        )


def _absent_labels(name: str, counts: dict[str, int]) -> list[str]:
    """The marks, such as R's NA, that stand for no label and not for a class."""
    others = [word for word in counts if not is_missing(word)]
    marks = sorted(word for word in counts if is_missing(word) and word.lower() != "none")
    if len(others) < 2:
        return []
    if not all(truth(word) is not None for word in others):
        usual = np.mean([counts[word] for word in others])
        marks = [word for word in marks if counts[word] < 0.75 * usual]
    meant = missing_among(counts)
    if "NA" in marks and "NA" not in meant:
        raise Ambiguous(
            f"column {name!r} has 'NA' in {counts['NA']:,} rows, which could be a class like "
            f"{listing(others, 2)} or mean no label. Set data.missing to [] for a class, or to [NA]."
        )
    return [word for word in marks if word in meant]


def _usual_spellings(words: list[str], counts: np.ndarray, declared: bool) -> list[str]:
    """For each word, the class that it spells."""
    first = {plain_integer(word): word for word in reversed(words)}
    usual = {} if declared or len(words) > 10 * MAX_CLASSES else respellings(words, counts)
    return [first[plain_integer(words[usual.get(code, code)])] for code in range(len(words))]


def _display_order(word: str) -> tuple[float, str, str]:
    return float(np.nan_to_num(_as_number(word), nan=np.inf)), word.casefold(), word


def find_classes(name: str, column: Any, guess_missing: bool = True) -> Labels:
    codes, words = cells.coded(column)
    counts, declared = np.bincount(codes), cells.is_categorical(column)
    spelled = _usual_spellings(words, counts, declared)
    sizes: dict[str, int] = {}
    for word, count in zip(spelled, counts.tolist(), strict=True):
        if word not in NO_LABEL:
            sizes[word] = sizes.get(word, 0) + count
    _refuse_too_many(name, list(sizes), len(codes))
    absent = _absent_labels(name, sizes) if guess_missing and not declared else []
    classes = sorted(set(sizes) - set(absent), key=_display_order)
    if len(classes) < 2:
        held = f"only {classes[0]!r}" if classes else "no labels"
        raise InputError(
            f"column {name!r} holds {held}, so there is nothing to separate. {REMEDY}."
        )
    notes: list[Note] = [ReadAsNoLabel(absent)] if absent else []
    if others := [word for word, usual in zip(words, spelled, strict=True) if word != usual]:
        notes.append(Respelled(name, others))
    places = np.array([classes.index(word) if word in classes else -1 for word in spelled])
    return Labels(classes, places[codes], notes)


def places_among_classes(name: str, column: Any, classes: list[str]) -> np.ndarray:
    """Each row's place among the training table's classes, or −1 if it has no label."""
    codes, words = cells.coded(column)
    places = places_among(classes, words, folded)
    absent = {*NO_LABEL, *missing_among([*words, *classes])} - set(classes)
    places[[word in absent for word in words]] = -1
    if strange := [w for w, at in zip(words, places, strict=True) if at < 0 and w not in absent]:
        raise InputError(
            f"column {name!r} has the labels {listing(strange)}, but the training table has "
            f"{listing(classes, 12)}. Spell them alike in both files."
        )
    return np.asarray(places[codes])


def match_classes(name: str, column: Any, classes: list[str]) -> np.ndarray:
    """As `places_among_classes`, for rows that must have labels."""
    places = places_among_classes(name, column, classes)
    if (places < 0).all():
        raise InputError(
            f"column {name!r} holds no labels. To label new rows use `separatrix predict`."
        )
    return places
