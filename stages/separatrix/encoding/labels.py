"""The label column as classes, spelled as the file spells them."""

from typing import Any

import numpy as np

from separatrix.core.errors import InputError, listing
from separatrix.reading import cells
from separatrix.reading.limits import MAX_CLASSES
from separatrix.reading.spellings import plain_integer

NO_LABEL = ("", "?")


def _as_number(word: str) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return np.nan


def _numbered(codes: np.ndarray, words: list[str], classes: list[str]) -> np.ndarray:
    places = {plain_integer(name): i for i, name in enumerate(classes)}
    return np.asarray(np.array([places.get(plain_integer(word), -1) for word in words])[codes])


def find_classes(name: str, column: Any) -> tuple[list[str], np.ndarray]:
    """The classes in display order, and each row's class number, or −1 if it has no label."""
    codes, words = cells.coded(column)
    spellings = {plain_integer(word): word for word in reversed(words) if word not in NO_LABEL}
    classes = list(spellings.values())
    remedy = "Set data.label to a column with two or more classes"
    if len(classes) < 2:
        held = f"only {classes[0]!r}" if classes else "no labels"
        raise InputError(
            f"column {name!r} holds {held}, so there is nothing to separate. {remedy}."
        )
    values = np.array([_as_number(word) for word in classes])
    mostly_single = len(classes) > max(len(codes) / 2, 6)
    measured = np.isfinite(values).mean() > 0.9 and (values[np.isfinite(values)] % 1).any()
    if len(classes) > MAX_CLASSES or mostly_single or (measured and len(classes) > 25):
        kind = "a continuous measurement" if np.isfinite(values).mean() > 0.9 else "an identifier"
        raise InputError(
            f"column {name!r} has {len(classes):,} different values in {len(codes):,} rows, like "
            f"{kind} (the limit is {MAX_CLASSES} classes). {remedy}, or group its values first."
        )
    keys = {
        word: (np.nan_to_num(v, nan=np.inf), word.casefold(), word)
        for word, v in zip(classes, values, strict=True)
    }
    classes.sort(key=keys.__getitem__)
    return classes, _numbered(codes, words, classes)


def match_classes(name: str, column: Any, classes: list[str]) -> np.ndarray:
    codes, words = cells.coded(column)
    y = _numbered(codes, words, classes)
    if strange := [words[code] for code in np.unique(codes[y < 0]) if words[code] not in NO_LABEL]:
        raise InputError(
            f"column {name!r} has the labels {listing(strange)}, but the training table has "
            f"{listing(classes, 12)}. Spell them alike in both files."
        )
    if (y < 0).all():
        raise InputError(
            f"column {name!r} holds no labels. To label new rows use `separatrix predict`."
        )
    return y
