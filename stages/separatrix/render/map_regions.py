"""A classifier's regions on a map: their colours, boundaries and names."""

from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb

from separatrix.render.labels import told_apart
from separatrix.render.region_names import name_regions
from separatrix.render.sheet import Sheet
from separatrix.render.style import GREY, INK, class_colours, washed

SHADES = 12  # steps are easier to compare across a map than a smooth ramp, and smaller to store
FAINTEST, STRONGEST = 0.05, 0.5
MAX_BOUNDARY = 40  # in sides of the map; lines any denser would hide the colours
NAMED_FROM = 5  # classes
SURFACES = {
    "columns": "Own axes",
    "slice": "Slice",
    "plane": "Flat plane",
    "learned": "Learned surface",
}


def _trace(sheet: Sheet, field: np.ndarray, level: float) -> list[Any]:
    across, up = sheet.centres
    return list(contour_generator(across, up, field).lines(level))


def _draw_lines(ax: Any, lines: list[Any], **style: Any) -> None:
    ax.add_collection(LineCollection(lines, colors=INK, **style), autolim=False)


def greyed(hues: np.ndarray, sheet: Sheet) -> np.ndarray:
    """An image that has lost its hue where inputs are unfamiliar."""
    strange = 0.7 * np.round(3 * (1 - sheet.view.familiar[..., None] ** 3)) / 3
    return np.asarray(hues + strange * (to_rgb(GREY) - hues))


def paint(ax: Any, sheet: Sheet, image: np.ndarray) -> None:
    """No pixel is blended with its neighbour, so no false colour appears."""
    ax.imshow(image, origin="lower", extent=sheet.extent, aspect="auto", interpolation="nearest")


def _colours(sheet: Sheet) -> np.ndarray:
    """Strength stands for confidence alone."""
    regions = sheet.view.regions
    hues = class_colours(len(sheet.classes)).astype(np.float32)[regions.winner]
    shade = np.round(regions.confidence * SHADES) / SHADES
    return washed(greyed(hues, sheet), FAINTEST + (STRONGEST - FAINTEST) * shade)


def _boundaries(ax: Any, sheet: Sheet) -> None:
    winner, lead = sheet.view.regions.winner, sheet.view.regions.lead
    crossings = np.sum(winner[1:] != winner[:-1]) + np.sum(winner[:, 1:] != winner[:, :-1])
    if crossings > MAX_BOUNDARY * len(winner):
        return
    thickness = 1.1 if len(sheet.classes) < NAMED_FROM else 0.6
    # The last class's boundary is all shared with the others.
    classes = np.flatnonzero(np.bincount(winner.ravel()))[:-1]
    # The lead, signed for one class, crosses zero between pixels just where the boundary does.
    lines = [line for c in classes for line in _trace(sheet, np.where(winner == c, lead, -lead), 0)]
    _draw_lines(ax, lines, linewidths=thickness)


def regions(ax: Any, sheet: Sheet, margins: bool) -> None:
    paint(ax, sheet, _colours(sheet))
    _boundaries(ax, sheet)
    if margins:
        _draw_lines(
            ax, _trace(sheet, sheet.view.regions.score, 1), linewidths=0.6, linestyles="dashed"
        )
    if len(sheet.classes) >= NAMED_FROM:
        name_regions(ax, sheet)


def absent_line(sheet: Sheet) -> str:
    """Empty if every class has a region."""
    areas = np.bincount(sheet.view.regions.winner.ravel(), minlength=len(sheet.classes))
    absent = [
        name for name, area in zip(told_apart(sheet.classes, 14), areas, strict=True) if not area
    ]
    more = f" +{len(absent) - 3}" if len(absent) > 3 else ""
    return f"No region for: {', '.join(absent[:3])}{more}" if absent else ""


def fidelity_line(sheet: Sheet) -> str:
    facts = sheet.view.facts
    return (
        f"{SURFACES[facts.kind]}; agreement {facts.fidelity.agreement:.1%}, "
        f"map error {facts.fidelity.error:.3f}"
    )
