"""The report's map panels."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from separatrix.models.catalogue import MODELS
from separatrix.records.features import Feature
from separatrix.records.findings import CommonPoint, Proof, SeparatingPlanes
from separatrix.records.maps import View
from separatrix.render import map_frame, map_regions, map_rows
from separatrix.render.labels import width
from separatrix.render.sheet import Sheet
from separatrix.render.style import GREY, INK, PAPER, class_colours, panel, washed

SIDE = 3.3  # inches
LINE = 0.165
LEGEND_WIDTH = 54  # letters
TIGHT_LEGEND: dict[str, Any] = {
    "handletextpad": 0.3,
    "columnspacing": 0.8,
    "handlelength": 1.1,
    "labelspacing": 0.4,
    "borderaxespad": 0,
}
Legend = Mapping[str, Any]  # handles by label


class MapFigure(NamedTuple):
    name: str
    figure: Figure
    view: View
    model: str  # whose errors it marks


def _columns(legend: Legend) -> int:
    if sum(width(label) + 4 for label in legend) <= LEGEND_WIDTH:
        return len(legend)
    return int(np.clip(LEGEND_WIDTH // (max(map(width, legend)) + 4), 1, 9))


def map_panel(
    sheet: Sheet, title: str, legends: Sequence[Legend], notes: Sequence[str]
) -> tuple[Figure, Any]:
    """Axes with each legend and then each note below."""
    legends, notes = [*filter(None, legends)], [*filter(None, notes)]
    left, below = map_frame.margins(sheet)
    heights = [LINE * -(-len(legend) // _columns(legend)) + 0.04 for legend in legends]
    top = sum(heights) + LINE * len(notes) + 0.08
    figure, ax = panel((SIDE, SIDE), (left, top + below, 0.18, 0.34))
    ax.set_title(title)
    middle, at = figure.get_figwidth() / 2, figure.dpi_scale_trans
    for legend, height in zip(legends, heights, strict=True):
        figure.legend(
            list(legend.values()),
            list(legend),
            loc="upper center",
            bbox_to_anchor=(middle, top),
            bbox_transform=at,
            ncols=_columns(legend),
            **TIGHT_LEGEND,
        )
        top -= height
    for line, note in enumerate(notes, 1):
        figure.text(middle, top - LINE * line + 0.02, note, transform=at, ha="center", fontsize=8)
    return figure, ax


def model_map(
    sheet: Sheet, title: str, marks: Mapping[str, np.ndarray], margins: bool = False, note: str = ""
) -> Figure:
    legends = [map_rows.class_legend(sheet), map_rows.key_legend(sheet, marks, margins)]
    figure, ax = map_panel(sheet, title, legends, [note, map_regions.absent_line(sheet)])
    map_regions.regions(ax, sheet, margins)
    map_rows.rows(ax, sheet, marks)
    map_frame.frame(ax, sheet)
    return figure


def _dissent(winners: np.ndarray) -> np.ndarray:
    """For each pixel: 0 if all models agree, i if the i-th alone differs, and else one more."""
    state = np.full(winners.shape[1:], len(winners) + 1)
    for i in range(len(winners)):
        others = np.delete(winners, i, axis=0)
        state[(others == others[0]).all(axis=0)] = i + 1
    state[(winners == winners[0]).all(axis=0)] = 0
    return state


def disagreement(
    sheet: Sheet, views: Mapping[str, View], disputed: np.ndarray, note: str
) -> Figure:
    """`views` share the sheet's surface, and `disputed` marks the rows on which they differ."""
    entries = [MODELS[name] for name in views]
    state = _dissent(np.array([view.regions.winner for view in views.values()]))
    hues = np.array([to_rgb(c) for c in (GREY, *(entry.colour for entry in entries), GREY)])
    colours = washed(hues, np.array([0.05, *[0.5] * len(entries), 0.8]))
    rest = "all differ" if len(entries) == 3 else "several differ"
    names = ["all agree", *(f"{entry.title} alone" for entry in entries), rest]
    legend = {
        name: Patch(facecolor=colour / 255, edgecolor=GREY, linewidth=0.4)
        for name, colour in zip(names, colours, strict=True)
    }
    marks = {"disputed row": disputed}
    legends = [legend | map_rows.mark_legend(marks)]
    figure, ax = map_panel(sheet, "Where the models disagree", legends, [note])
    map_regions.paint(ax, sheet, colours[state])
    ax.add_line(Line2D(*sheet.points.T, linestyle="none", marker=".", markersize=1.5, color=INK))
    map_rows.draw_marks(ax, sheet, marks, 1)
    map_frame.frame(ax, sheet)
    return figure


def _separating_lines(
    ax: Any, sheet: Sheet, features: list[Feature], found: SeparatingPlanes
) -> None:
    centre, spread = np.array([[f.centre, f.spread] for f in features]).T
    middle = sheet.centres.mean(axis=1)
    for plane in found.planes:
        normal, offset = plane[:2], plane[2]
        height = normal / spread @ (middle - centre) + offset
        foot = middle - height * normal * spread / (normal @ normal)
        along = np.array([-normal[1], normal[0]]) * spread / np.hypot(*normal)
        ax.axline(foot, foot + along, color=INK, linewidth=1)


def _meeting_hulls(ax: Any, sheet: Sheet, features: list[Feature], found: CommonPoint) -> None:
    colours = class_colours(len(sheet.classes))
    corners = np.column_stack([f.decode(found.x[:, [i]]) for i, f in enumerate(features)])
    for c in np.unique(found.y):
        own = corners[found.y == c]
        outline = np.vstack([own, own[:1]]).T
        ax.fill(*own.T, color=colours[c], alpha=0.25, linewidth=0)
        ax.plot(
            *outline, color=colours[c], marker="o", markeredgecolor=INK, linewidth=1.6, zorder=4
        )
    star = [value * f.spread + f.centre for value, f in zip(found.point, features, strict=True)]
    ax.plot(*star, marker="*", markersize=13, color=INK, markeredgecolor=PAPER, zorder=5)


def proof(sheet: Sheet, features: list[Feature], found: Proof) -> Figure:
    """For two number columns: the separating lines, or the point inside both classes' hulls."""
    training_points = np.where(sheet.held[:, None], np.nan, sheet.points)
    view = msgspec.structs.replace(sheet.view, points=training_points)
    sheet = sheet._replace(view=view, held=np.zeros(len(sheet.y), bool))
    legends = [map_rows.class_legend(sheet)]
    if isinstance(found, SeparatingPlanes):
        notes = ["Every training row is on its own side"]
        figure, ax = map_panel(sheet, "Proof: a line for each pair of classes", legends, notes)
        _separating_lines(ax, sheet, features, found)
    else:
        notes = [
            "The star averages the joined rows of either class,",
            "and no line has it on both sides.",
        ]
        figure, ax = map_panel(sheet, "Proof: a point among both classes", legends, notes)
        _meeting_hulls(ax, sheet, features, found)
    map_rows.rows(ax, sheet, {}, 0.8)
    map_frame.frame(ax, sheet)
    return figure


def overlay(sheet: Sheet) -> Figure:
    """The rows alone on a clear ground, to lay over the replay's frames."""
    figure, ax = panel((SIDE, SIDE), (0, 0, 0, 0))
    figure.set_frameon(False)
    plain = sheet._replace(held=np.zeros(len(sheet.y), bool))
    map_rows.dots(ax, plain, 0.8)
    ax.set(xlim=sheet.extent[:2], ylim=sheet.extent[2:])
    ax.set_axis_off()
    return figure
