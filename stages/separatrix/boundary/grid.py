"""A surface sampled at a fixed number of pixels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from separatrix.boundary.surfaces import Surface
from separatrix.core.threads import Result, in_threads
from separatrix.records.maps import View

BATCH_CELLS = 2**21
WILD = 10  # how many times the middle 80% of the rows' range a row may lie outside it and be shown


class Window(NamedTuple):
    low: np.ndarray  # the centres of the first and last pixels, across and up
    high: np.ndarray
    resolution: int

    @classmethod
    def of(cls, view: View) -> "Window":
        return cls(np.array(view.low), np.array(view.high), len(view.familiar))

    @property
    def pitch(self) -> np.ndarray:
        return np.asarray((self.high - self.low) / (self.resolution - 1))

    def nearest_centres(self, points: np.ndarray) -> np.ndarray:
        """As if the grid went on past the window."""
        return np.asarray(self.low + np.round((points - self.low) / self.pitch) * self.pitch)

    def pixels(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's place in the flattened grid, and whether it is inside the window at all."""
        cell = np.round((points - self.low) / self.pitch)
        inside = ((cell >= 0) & (cell < self.resolution)).all(axis=1)
        return (np.where(inside[:, None], cell, 0) @ [1, self.resolution]).astype(int), inside

    def centres(self, pixels: np.ndarray) -> np.ndarray:
        cell = np.column_stack([pixels % self.resolution, pixels // self.resolution])
        return np.asarray(self.low + cell * self.pitch)

    def image(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """From values for all the pixels, in batches."""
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


def at_pixels(
    function: Callable[[np.ndarray], Result],
    surface: Surface,
    window: Window,
    pixels: np.ndarray,
    classes: int,
) -> list[Result]:
    """`function` of the real inputs behind these pixels, a bounded number at a time."""
    width = surface.inputs(window.low[None]).shape[1]
    size = int(np.clip(BATCH_CELLS // max(width, classes), 1024, 8192))

    def of_batch(start: int) -> Result:
        return function(surface.inputs(window.centres(pixels[start : start + size])))

    return in_threads(of_batch, range(0, len(pixels), size))
