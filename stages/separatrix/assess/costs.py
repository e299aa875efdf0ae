"""What errors cost, and for two classes what each threshold would catch."""

from collections.abc import Mapping

import numpy as np

from separatrix.core.errors import InputError, listing
from separatrix.reading.spellings import plain_integer
from separatrix.records.findings import Cut

CUTS = 100


def costs_by_class(given: Mapping[str, float], classes: list[str]) -> list[float]:
    """YAML reads 1.0 and true as values, so a key need not be spelled quite as its class is."""

    def loose(name: str) -> str:
        return plain_integer(name).casefold()

    roughly = {loose(name): cost for name, cost in given.items() if name not in classes}
    known = {loose(name) for name in classes}
    if strange := [name for name in given if loose(name) not in known]:
        raise InputError(
            f"decision.costs names {listing(strange)}, but the classes are {listing(classes, 30)}."
        )
    if missing := [name for name in classes if name not in given and loose(name) not in roughly]:
        raise InputError(
            f"decision.costs has no cost for {listing(missing, 30)}. Give each class one."
        )
    return [given[name] if name in given else roughly[loose(name)] for name in classes]


def cuts(is_watched: np.ndarray, probability: np.ndarray) -> list[Cut]:
    """From the highest threshold to the lowest, at each hundredth of the rows."""
    order = np.argsort(-probability, kind="stable")
    falling, caught = probability[order], np.cumsum(is_watched[order])
    places = np.ceil(np.arange(1, CUTS + 1) * len(order) / CUTS).astype(int) - 1
    # Rows with equal probabilities pass a threshold together.
    flagged = np.unique(np.searchsorted(-falling, -falling[places], "right"))
    return [Cut(float(falling[count - 1]), int(count), int(caught[count - 1])) for count in flagged]
