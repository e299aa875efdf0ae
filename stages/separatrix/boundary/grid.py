"""A surface sampled at a fixed number of pixels, each scored by the real model."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from separatrix.boundary.surfaces import Surface
from separatrix.models.common.classifier import Classifier
from separatrix.records.maps import Regions
from separatrix.tasks.probability import softmax

BATCH_CELLS = 2**21
WILD = 10  # how many times the middle 80% of the rows' range a row may lie outside it and be shown


class Window(NamedTuple):
    low: np.ndarray  # the centres of the first and last pixels, across and up
    high: np.ndarray
    resolution: int

    def pixels(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's place in the flattened grid, and whether it is inside the window at all."""
        cell = np.round((points - self.low) / (self.high - self.low) * (self.resolution - 1))
        inside = ((cell >= 0) & (cell < self.resolution)).all(axis=1)
        return (np.where(inside[:, None], cell, 0) @ [1, self.resolution]).astype(int), inside

    def centres(self, pixels: np.ndarray) -> np.ndarray:
        cell = np.column_stack([pixels % self.resolution, pixels // self.resolution])
        return np.asarray(self.low + cell / (self.resolution - 1) * (self.high - self.low))

    def image(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """From values for each of `pixel_inputs`' batches."""
        return np.concatenate(parts).reshape(self.resolution, self.resolution)


def window_around(surface: Surface, points: np.ndarray, padding: float, resolution: int) -> Window:
    """Each axis padded in proportion to its own range. A few wild rows do not set that range."""
    ends = []
    for axis, values in enumerate(points.T):
        if surface.axes and not ((feature := surface.axes[axis]) and feature.numeric):
            ends.append((-0.5, (feature.width if feature else 1) - 0.5))
            continue
        first, last = np.quantile(values, [0.1, 0.9])
        near = np.abs(values - np.clip(values, first, last)) <= WILD * (last - first)
        values = values[near] if last > first and near.mean() > 0.95 else values
        space = padding * np.ptp(values) if np.ptp(values) else 0.5
        ends.append((values.min() - space, values.max() + space))
    low, high = np.array(ends, float).T
    return Window(low, high, resolution)


def pixel_inputs(surface: Surface, window: Window, classes: int) -> Iterator[np.ndarray]:
    """The real inputs behind all the pixels, a bounded number at a time."""
    width = surface.inputs(window.low[None]).shape[1]
    size = int(np.clip(BATCH_CELLS // max(width, classes), 1024, 65536))
    pixels = np.arange(window.resolution**2)
    for start in range(0, len(pixels), size):
        yield surface.inputs(window.centres(pixels[start : start + size]))


def paint(model: Classifier[Any], x: np.ndarray) -> Regions:
    """The model's answers for one batch of pixels."""
    scores = model.scores(x)
    logits = model.calibration.logits(scores)
    winner = model.decision.choose(logits)
    merits = model.decision.merits(logits)
    runner_up, best = np.partition(merits, -2, axis=1)[:, -2:].T
    return Regions(
        winner.astype(np.min_scalar_type(model.classes)),
        confidence=softmax(merits).max(axis=1).astype(np.float32),
        lead=(best - runner_up).astype(np.float32),
        score=scores.max(axis=1).astype(np.float32),
    )


def join_regions(window: Window, parts: Sequence[Regions]) -> Regions:
    return Regions(
        window.image([part.winner for part in parts]),
        window.image([part.confidence for part in parts]),
        window.image([part.lead for part in parts]),
        window.image([part.score for part in parts]),
    )
