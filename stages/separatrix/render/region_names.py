"""Each class's name on its regions. Places run from 0 to 1 across and up the map."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from separatrix.render.labels import told_apart, width
from separatrix.render.sheet import Sheet
from separatrix.render.style import FEW_CLASSES, INK, PAPER

SPOTS = 67  # along each side: the places that a name may take
TICKS = (np.arange(SPOTS) + 0.5) / SPOTS
ACROSS, UP = np.meshgrid(TICKS, TICKS)
FURTHER_PATCH = 0.008  # of the map: besides its largest, a class's patches are named from this size
BLURS = 8  # passes that spread the drawback of a row or a boundary to the spots around it
LETTER, LINE = 0.018, 0.055  # the room that a name takes


class Patch(NamedTuple):
    winner: int
    spots: np.ndarray  # a mask, which is empty for a patch that falls between the spots
    heart: np.ndarray  # the place within it that is nearest its middle


class Taken(NamedTuple):
    across: float
    up: float
    half_width: float


def _neighbours(image: np.ndarray) -> np.ndarray:
    """The four next to each spot. At the edge, it stands in for the missing one."""
    padded = np.pad(image, 1, "edge")
    return np.array([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])


def _patch_numbers(winner: np.ndarray) -> np.ndarray:
    """Spots that are joined within one class all get the number of the last of them."""
    joined = _neighbours(winner) == winner
    numbers = np.arange(winner.size).reshape(winner.shape)
    while True:
        passed_on = np.maximum(numbers, (_neighbours(numbers) * joined).max(axis=0))
        if np.array_equal(passed_on, numbers):
            return numbers
        numbers = passed_on.ravel()[passed_on]


def _heart(mask: np.ndarray) -> np.ndarray:
    places = (np.argwhere(mask)[:, ::-1] + 0.5) / len(mask)
    return np.asarray(places[np.argmin(np.hypot(*(places - places.mean(axis=0)).T))])


def _patches(winner: np.ndarray, at_spots: np.ndarray) -> Iterator[Patch]:
    numbers = _patch_numbers(at_spots)
    for c in np.flatnonzero(np.bincount(winner.ravel())).tolist():
        areas = np.bincount(numbers[at_spots == c])
        if not areas.any():
            yield Patch(c, at_spots == c, _heart(winner == c))
            continue
        for number in {areas.argmax(), *np.flatnonzero(areas >= FURTHER_PATCH * SPOTS**2)}:
            yield Patch(c, numbers == number, _heart(numbers == number))


def _drawback(sheet: Sheet, at_spots: np.ndarray) -> np.ndarray:
    """For each spot: lowest deep within a region, and highest among the rows."""
    across, up = np.nan_to_num(sheet.places).T
    crowded = np.minimum(np.histogram2d(up, across, SPOTS, [(0, 1), (0, 1)])[0], 1)
    edge = (_neighbours(at_spots) != at_spots).any(axis=0).astype(float)
    drawback = 3 * crowded + 2 * edge
    for _ in range(BLURS):
        drawback = (drawback + _neighbours(drawback).sum(axis=0)) / 5
    return np.asarray(drawback)


def _free(half_width: float, taken: list[Taken]) -> np.ndarray:
    free = (np.abs(ACROSS - 0.5) < 0.5 - half_width) & (np.abs(UP - 0.5) < 0.5 - LINE / 2)
    for other in taken:
        beside = np.abs(ACROSS - other.across) > half_width + other.half_width
        free &= beside | (np.abs(UP - other.up) > LINE)
    return np.asarray(free)


def name_regions(ax: Any, sheet: Sheet) -> None:
    """Within its patch if there is room, or else beside it with a line."""
    winner = sheet.view.regions.winner
    names = told_apart(sheet.classes, 20 if len(sheet.classes) <= FEW_CLASSES else 9)
    pixels = (TICKS * len(winner)).astype(int)
    at_spots = winner[np.ix_(pixels, pixels)]
    drawback, taken = _drawback(sheet, at_spots), list[Taken]()
    # Small patches have the fewest places to choose from.
    for patch in sorted(_patches(winner, at_spots), key=lambda patch: patch.spots.sum()):
        half_width = LETTER * (width(names[patch.winner]) + 1) / 2
        if not (free := _free(half_width, taken)).any():
            continue
        cost = np.hypot(ACROSS - patch.heart[0], UP - patch.heart[1]) + drawback
        spot = np.argmin(np.where(free, cost + 5 * ~patch.spots, np.inf))
        at = ACROSS.flat[spot], UP.flat[spot]
        taken.append(Taken(*at, half_width))
        if not patch.spots.flat[spot]:
            ends = np.transpose([at, patch.heart])
            ax.plot(*ends, color=INK, linewidth=0.6, zorder=5, transform=ax.transAxes)
        ground = {"facecolor": PAPER, "alpha": 0.8, "linewidth": 0, "pad": 1}
        place = {"ha": "center", "va": "center", "transform": ax.transAxes}
        ax.text(*at, names[patch.winner], fontsize=7.5, zorder=6, bbox=ground, **place)
