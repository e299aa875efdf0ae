"""A surface sampled at a fixed number of pixels, each scored by the real model."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from separatrix.boundary.surfaces import Surface
from separatrix.models.model import Model, softmax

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
    return Window(*np.array(ends, float).T, resolution)  # type: ignore[call-arg]


def batches(
    surface: Surface, window: Window, pixels: np.ndarray, classes: int
) -> Iterator[np.ndarray]:
    """The real inputs behind `pixels`, a bounded number at a time."""
    width = surface.inputs(window.low[None]).shape[1]
    size = int(np.clip(BATCH_CELLS // max(width, classes), 1024, 65536))
    for start in range(0, len(pixels), size):
        yield surface.inputs(window.centres(pixels[start : start + size]))


def paint(model: Model, x: np.ndarray) -> dict[str, np.ndarray]:
    """The winning class, its probability, and its lead in score, which is zero on a boundary."""
    scores = model.scores(x)
    if scores.shape[1] == 2:
        lead = np.abs(scores[:, 0] - scores[:, 1])
        confidence = 1 / (1 + np.exp(-model.sharpness * lead))
    else:
        lead = np.diff(np.partition(scores, -2, axis=1)[:, -2:], axis=1)[:, 0]
        confidence = softmax(model.sharpness * scores).max(axis=1)
    winner = scores.argmax(axis=1).astype(np.min_scalar_type(scores.shape[1]))
    return {
        "winner": winner,
        "confidence": confidence.astype(np.float32),
        "lead": lead.astype(np.float32),
    }


def survey(
    surface: Surface,
    window: Window,
    classes: int,
    measure: Callable[[np.ndarray], Mapping[str, np.ndarray]],
) -> dict[str, np.ndarray]:
    """`measure` at every pixel, as images whose first row is the bottom one."""
    size = window.resolution
    parts = [measure(x) for x in batches(surface, window, np.arange(size**2), classes)]
    return {
        key: np.concatenate([part[key] for part in parts]).reshape(size, size) for key in parts[0]
    }
