"""Rows on a map: their dots, their marks, the counts of those that coincide, and the legend."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from separatrix.render.labels import told_apart
from separatrix.render.sheet import Sheet
from separatrix.render.style import FEW_CLASSES, INK, PAPER, class_colours, marker

HOLLOW = {"fillstyle": "none", "markeredgewidth": 0.6}
MARKS: dict[str, dict[str, Any]] = {
    "wrong": {"marker": "x", "color": INK, "markersize": 4.2, "markeredgewidth": 0.9},
    "outside its range": {"marker": "x", "color": "#b00020", "markersize": 4.2},
    "misplaced": HOLLOW | {"marker": "s", "color": "#b00020", "markersize": 6.5},
    "support vector": HOLLOW | {"marker": "o", "color": INK, "markersize": 7.5},
    "disputed row": HOLLOW | {"marker": "o", "color": INK, "markersize": 5},
}
MAX_LEGEND = 30
LARGEST_PILE = 3.2  # times a single row's width
FEW_PILES = 100
COUNT_ROOM = (0.07, 0.045)  # across and up, in sides of the map


class Piles(NamedTuple):
    """The distinct places of the rows."""

    first: np.ndarray  # a row at each
    of_row: np.ndarray
    rows: np.ndarray  # how many at each

    @classmethod
    def on(cls, sheet: Sheet) -> "Piles":
        places = np.round(np.nan_to_num(sheet.places, nan=-1), 5)
        _, first, of_row, rows = np.unique(
            places, axis=0, return_index=True, return_inverse=True, return_counts=True
        )
        return cls(first, of_row, rows)

    def widths(self, rows: np.ndarray) -> np.ndarray:
        """Against a single row's. Area follows the count, for as long as the largest pile fits."""
        power = min(0.5, np.log(LARGEST_PILE) / np.log(max(self.rows.max(), 2)))
        return np.asarray(np.round(4 * rows**power) / 4)


def _dot(c: int, colours: np.ndarray, size: float, held: bool) -> dict[str, Any]:
    return {
        "marker": marker(c),
        "color": colours[c],
        "markersize": size * (1.25 if marker(c) in "^v<>*" else 1),  # for about equal areas
        "markeredgecolor": INK if held else PAPER,
        "markeredgewidth": 0.5 if held else 0.25,
        "linestyle": "none",
    }


def dot_size(sheet: Sheet) -> float:
    return float(np.clip(75 / np.sqrt(len(sheet.y)), 3, 7))


def dots(ax: Any, sheet: Sheet, scale: float = 1.0) -> None:
    """A dot for each class in a pile. Large ones go underneath, so that rare classes stay visible."""
    piles, size = Piles.on(sheet), scale * dot_size(sheet)
    colours, count = class_colours(len(sheet.classes)), len(sheet.classes)
    pairs, of_row, rows = np.unique(
        piles.of_row * count + sheet.y, return_inverse=True, return_counts=True
    )
    pile, y = np.divmod(pairs, count)
    held = np.bincount(of_row, sheet.held) > 0
    looks = np.column_stack([-piles.widths(rows), held, -np.bincount(sheet.y)[y], y])
    for look in np.unique(looks, axis=0):
        chosen = np.flatnonzero((looks == look).all(axis=1))
        style = _dot(y[chosen[0]], colours, -size * look[0], held[chosen[0]])
        ax.add_line(Line2D(*sheet.points[piles.first[pile[chosen]]].T, zorder=3, **style))


def _counts(ax: Any, sheet: Sheet, piles: Piles, size: float) -> None:
    """Beside the largest piles, where there is room."""
    places = sheet.places[piles.first]
    # Among many places, a count on each small pile would be clutter.
    least = 2 if len(places) <= FEW_PILES else max(len(sheet.y) / 50, 3)
    worth_it = piles.rows >= least
    worth_it &= ((places > 0) & (places < 1)).all(axis=1)
    written: list[int] = []
    for i in sorted(np.flatnonzero(worth_it).tolist(), key=lambda i: -piles.rows[i]):
        clear = (np.abs(places[written] - places[i]) > COUNT_ROOM).any(axis=1).all()
        if clear:
            written.append(i)
            gap = 0.4 * size * float(piles.widths(piles.rows[i])) + 1
            beside = offset_copy(ax.transAxes, ax.figure, gap, gap, "points")
            ax.text(*places[i], str(piles.rows[i]), transform=beside, fontsize=6.5, zorder=5)


def rows(ax: Any, sheet: Sheet, marks: Mapping[str, np.ndarray], scale: float = 1.0) -> None:
    size = scale * dot_size(sheet)
    dots(ax, sheet, scale)
    _counts(ax, sheet, Piles.on(sheet), size)
    draw_marks(ax, sheet, marks, max(size / 4.3, 0.8))


def draw_marks(ax: Any, sheet: Sheet, marks: Mapping[str, np.ndarray], scale: float) -> None:
    for name, chosen in marks.items():
        style = MARKS[name] | {"markersize": MARKS[name]["markersize"] * scale}
        ax.add_line(Line2D(*sheet.points[chosen].T, linestyle="none", zorder=4, **style))


def misplaced(sheet: Sheet, predicted: np.ndarray) -> np.ndarray:
    """The rows whose pixel does not show their prediction."""
    return np.asarray(predicted != sheet.view.under[: len(sheet.y)])


def class_legend(sheet: Sheet) -> dict[str, Line2D]:
    colours = class_colours(len(sheet.classes))
    names = told_apart(sheet.classes, 44 if len(sheet.classes) <= FEW_CLASSES else 22)
    legend = {
        name: Line2D([], [], **_dot(c, colours, 6, False))
        for c, name in enumerate(names[:MAX_LEGEND])
    }
    if len(names) > MAX_LEGEND:
        legend[f"+{len(names) - MAX_LEGEND} more"] = Line2D([], [], linestyle="none")
    return legend


def mark_legend(marks: Mapping[str, np.ndarray]) -> dict[str, Line2D]:
    used = [name for name, chosen in marks.items() if chosen.any()]
    return {name: Line2D([], [], linestyle="none", **MARKS[name]) for name in used}


def key_legend(sheet: Sheet, marks: Mapping[str, np.ndarray], margins: bool) -> dict[str, Line2D]:
    """For all that is drawn but the classes."""
    keys = mark_legend(marks)
    if sheet.held.any():
        keys = {"test row": Line2D([], [], **_dot(0, np.full((1, 3), 0.7), 5, True))} | keys
    if margins:
        keys["margin"] = Line2D([], [], color=INK, linewidth=0.7, linestyle="dashed")
    return keys
