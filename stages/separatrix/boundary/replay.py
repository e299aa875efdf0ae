"""A model's regions at moments of its training, spaced by how much they change."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from separatrix.boundary.grid import Window, at_pixels
from separatrix.boundary.surfaces import Surface
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.trained import Frame
from separatrix.records.maps import ReplayFrame

FRAMES = 12
UNNOTICED = 0.01  # of the picture
SKETCH = 33  # pixels along a side, at which the moments are compared
DOUBLINGS = 3  # of that, for the frames that are kept


def _winners(
    model: Classifier[Any], surface: Surface, window: Window, pixels: np.ndarray
) -> np.ndarray:
    parts = at_pixels(model.predict, surface, window, pixels, model.classes)
    return np.concatenate(parts or [pixels]).astype(np.uint8)


def _doubled(
    winner: np.ndarray, model: Classifier[Any], surface: Surface, window: Window
) -> np.ndarray:
    """Twice as fine. The model is asked only between pixels that differ."""
    size = 2 * len(winner) - 1
    before, after = np.arange(size) // 2, (np.arange(size) + 1) // 2
    around = np.array([winner[np.ix_(a, b)] for a in (before, after) for b in (before, after)])
    finer = around[0]
    open_pixels = np.flatnonzero((around != finer).any(axis=0))
    finer.flat[open_pixels] = _winners(
        model, surface, window._replace(resolution=size), open_pixels
    )
    return np.asarray(finer)


def spaced_by_change(images: list[np.ndarray], count: int) -> list[int]:
    """The places of at most `count` images, the first and last among them, about equally unlike."""
    changes = [np.mean(before != after) for before, after in pairwise(images)]
    kept = list(range(len(images)))
    travelled = np.cumsum([0, *changes])
    while len(kept) > 2:
        gaps = np.diff(travelled[kept])
        new = gaps[:-1] > UNNOTICED
        if len(kept) <= count and new.all():
            break
        # A repeat goes first; then the image whose neighbours are closest without it.
        del kept[1 + int(np.argmin((gaps[:-1] + gaps[1:]) * new))]
    return kept


def replay(
    final: Classifier[Any], stored: Sequence[Frame[Any]], surface: Surface, window: Window
) -> list[ReplayFrame]:
    window = window._replace(resolution=SKETCH)
    moments = [msgspec.structs.replace(final, scorer=f.scorer) for f in stored]
    every = np.arange(SKETCH**2)
    sketches = [window.image([_winners(model, surface, window, every)]) for model in moments]
    frames = []
    for i in spaced_by_change(sketches, FRAMES):
        winner = sketches[i]
        for _ in range(DOUBLINGS):
            winner = _doubled(winner, moments[i], surface, window)
        frames.append(ReplayFrame(stored[i].step, winner))
    return frames
