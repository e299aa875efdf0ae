"""A map's axes: their titles and ticks, and the room that those need."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from separatrix.records.maps import Axis
from separatrix.render.labels import inches, told_apart, width, wrapped
from separatrix.render.sheet import Sheet

TITLE_WIDTH = 48
TITLE_LINE = 0.15  # inches
TICK_FONT = 8
SUFFIXES = ((1e6, "M"), (1e9, "B"), (1e12, "T"))
SLANT = 40  # degrees
ARROWS = {True: " ↑", False: " ↓", None: ""}


def _titles(axes: Sequence[Axis]) -> list[str]:
    if not any(axis.changes for axis in axes):
        named = [axis.name for axis in axes if axis.name is not None]
        labels = iter(told_apart(named, 2 * TITLE_WIDTH - 10))
        return ["" if axis.name is None else wrapped(next(labels), TITLE_WIDTH) for axis in axes]
    names = list(dict.fromkeys(change.name for axis in axes for change in axis.changes[:2]))
    label = dict(zip(names, told_apart(names, TITLE_WIDTH - 3), strict=True))
    titles = [[label[c.name] + ARROWS[c.rises] for c in axis.changes[:2]] for axis in axes]
    return [(",  " if width("".join(t)) < TITLE_WIDTH - 3 else "\n").join(t) for t in titles]


def _levels(axis: Axis) -> list[str]:
    return told_apart(axis.levels, 24)


def _slanted(levels: Sequence[str]) -> bool:
    return len(levels) * (max(map(width, levels), default=0) + 1) > 52


def _number(value: float) -> str:
    size, suffix = next((pair for pair in SUFFIXES if 1 <= abs(value) / pair[0] < 1000), (1, ""))
    layout = ",.10g" if abs(value) >= 10_000 else ".10g"  # a year has no comma
    return format(value / size, layout).replace("-", "−") + suffix


def number_ticks(low: float, high: float) -> dict[float, str]:
    """Each written in full: a factor common to them all would sit on the title."""
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=3).tick_values(low, high)
    rounded = np.round(ticks, 3 - int(np.log10(high - low))) + 0.0
    return {tick: _number(tick) for tick in rounded.tolist() if low <= tick <= high}


def _tick_room(axis: Axis, low: float, high: float) -> float:
    """Inches, beside the upright axis."""
    if axis.name is None:
        return 0
    if axis.kind == "date":
        return 0.35
    return 0.12 + inches(_levels(axis) or list(number_ticks(low, high).values()), TICK_FONT)


def margins(sheet: Sheet) -> tuple[float, float]:
    """Inches to the left of the map, and below it."""
    facts = sheet.view.facts
    across = _levels(facts.axes[0])
    lines = [len(title.splitlines()) for title in _titles(facts.axes)]
    beside = _tick_room(facts.axes[1], *sheet.extent[2:])
    under = 0.22 * bool(facts.axes[0].name) + 0.1 * (facts.axes[0].kind == "date")
    overhang = 0.0
    if _slanted(across):
        under += inches(across, TICK_FONT) * np.sin(np.radians(SLANT)) - 0.1
        overhang = inches(across[:1], TICK_FONT) * np.cos(np.radians(SLANT))
    left = max(0.14 + beside + TITLE_LINE * lines[1], overhang)
    return left, 0.12 + under + TITLE_LINE * lines[0]


def _date_ticks(axis: Any, ends: np.ndarray, upright: bool) -> None:
    ticks = np.linspace(ends[0], ends[1], 7)[1::2]
    unit = "D" if np.ptp(ends) > 5 else "m"
    stamps = (ticks * 1440).astype("datetime64[m]").astype(f"datetime64[{unit}]").astype(str)
    labels = [stamp.replace("T", "\n") for stamp in stamps]
    axis.set_ticks(
        ticks, labels, fontsize=7, rotation=90 * upright, va="center" if upright else "top"
    )


def _category_ticks(axis: Any, names: Sequence[str], upright: bool) -> None:
    every = len(names) // 28 + 1
    slant = {"rotation": SLANT, "ha": "right", "rotation_mode": "anchor"}
    axis.set_ticks(
        range(0, len(names), every),
        names[::every],
        fontsize=TICK_FONT - 2 * (len(names) > 16),
        **(slant if _slanted(names) and not upright else {}),
    )


def frame(ax: Any, sheet: Sheet) -> None:
    ax.set(xlim=sheet.extent[:2], ylim=sheet.extent[2:])
    described, ends = sheet.view.facts.axes, np.reshape(sheet.extent, (2, 2))
    for axis, facts, title, its_ends in zip(
        (ax.xaxis, ax.yaxis), described, _titles(described), ends, strict=True
    ):
        axis.set_label_text(title)
        if facts.name is None:
            axis.set_ticks([])
        elif facts.kind == "date":
            _date_ticks(axis, its_ends, upright=axis is ax.yaxis)
        elif facts.levels:
            _category_ticks(axis, _levels(facts), upright=axis is ax.yaxis)
        else:
            ticks = number_ticks(*its_ends)
            axis.set_ticks(list(ticks), list(ticks.values()), fontsize=TICK_FONT)
