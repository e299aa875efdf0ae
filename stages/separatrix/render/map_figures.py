"""The report's map panels. All have the same frame, so that the page can find points on them."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from separatrix.models.catalogue import MODELS
from separatrix.records.features import Feature
from separatrix.records.findings import CommonPoint, Proof, SeparatingPlanes
from separatrix.render import maps
from separatrix.render.maps import Sheet
from separatrix.render.style import GREY, INK, class_colours, panel

SIDE = 3.3  # inches
LINE = 0.165


def _panel(
    sheet: Sheet, title: str, legends: list[dict[str, Any]], note: str = ""
) -> tuple[Figure, Any]:
    """Axes with `note` and then each legend below. The first legend's length sets the height."""

    def columns(legend: dict[str, Any]) -> int:
        return int(np.clip(56 // (max(map(len, legend), default=0) + 5), 1, 9))

    across, up = sheet.view.facts.axes
    left = 0.95 if up.levels else 0.72
    below = 0.8 if sum(map(len, across.levels)) > 36 else 0.55
    lines = -(-len(legends[0]) // columns(legends[0]))
    bottom = below + LINE * (lines + 2 + 2) + 0.12
    figure, ax = panel((SIDE, SIDE), (left, bottom, 0.14, 0.32))
    ax.set_title(title)
    middle, height = (left + SIDE / 2 - 0.15) / figure.get_figwidth(), figure.get_figheight()
    tops = (bottom - below) / height, (bottom - below - LINE * lines - 0.04) / height
    for legend, top, count in zip(legends, tops, (columns(legends[0]), 5), strict=False):
        if legend:
            figure.legend(
                list(legend.values()), list(legend), loc="upper center", bbox_to_anchor=(middle, top), ncols=count,
                handletextpad=0.3, columnspacing=0.8, handlelength=1.1, labelspacing=0.35, borderaxespad=0,
                fontsize=8 if legend is legends[0] else 7,
            )  # fmt: skip
    figure.text(middle, (2 * LINE + 0.12) / height, note, ha="center", va="top", fontsize=8)
    return figure, ax


def model_map(
    sheet: Sheet, model: str, title: str, marks: Mapping[str, np.ndarray], margins: bool
) -> Figure:
    figure, ax = _panel(
        sheet,
        title,
        list(maps.legend_entries(sheet, marks, margins)),
        maps.agreement_line(sheet, model),
    )
    maps.regions(ax, sheet, model, margins)
    maps.rows(ax, sheet, marks, 0.75 if sheet.view.facts.kind == "slice" else 1)
    maps.frame(ax, sheet)
    return figure


def _dissent(winners: np.ndarray) -> np.ndarray:
    """For each pixel: 0 if all models agree, i if the i-th alone differs, and else one more."""
    state = np.full(winners.shape[1:], len(winners) + 1)
    for i in range(len(winners)):
        others = np.delete(winners, i, axis=0)
        state[(others == others[0]).all(axis=0)] = i + 1
    state[(winners == winners[0]).all(axis=0)] = 0
    return state


def disagreement(sheet: Sheet) -> Figure:
    regions = sheet.view.regions
    entries = [MODELS[name] for name in regions]
    state = _dissent(np.array([painted.winner for painted in regions.values()]))
    hues = np.array([to_rgb(c) for c in ("white", *(entry.colour for entry in entries), INK)])
    strengths = np.minimum(0.05 + 0.25 * np.arange(len(hues)), 0.6).round(2)
    colours = maps.tint(hues, strengths[:, None])
    rest = "all differ" if len(entries) == 3 else "several differ"
    names = ["all agree", *(f"{entry.title} alone" for entry in entries), rest]
    legend = {
        name: Patch(facecolor=colour / 255, edgecolor=GREY, linewidth=0.4)
        for name, colour in zip(names, colours, strict=True)
    }
    figure, ax = _panel(
        sheet,
        "Where the models disagree",
        [legend],
        f"They disagree on {np.mean(state > 0):.0%} of this map",
    )
    ax.imshow(
        colours[state], origin="lower", extent=sheet.extent, aspect="auto", interpolation="nearest"
    )
    ax.add_line(Line2D(*sheet.points.T, linestyle="none", marker=".", markersize=2, color=INK))
    maps.frame(ax, sheet)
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
    ax.plot(*star, marker="*", markersize=13, color=INK, markeredgecolor="white", zorder=5)


def proof(sheet: Sheet, features: list[Feature], found: Proof) -> Figure:
    """For two number columns: the separating lines, or the point inside both classes' hulls."""
    training_points = np.where(sheet.held[:, None], np.nan, sheet.points)
    view = msgspec.structs.replace(sheet.view, points=training_points)
    sheet = sheet._replace(view=view, held=np.zeros(len(sheet.y), bool))
    legend = maps.legend_entries(sheet, {}, False)[0]
    if isinstance(found, SeparatingPlanes):
        note = "Every training row is on its own side"
        figure, ax = _panel(sheet, "Proof: a line for each pair of classes", [legend], note)
        _separating_lines(ax, sheet, features, found)
    else:
        note = (
            "The star averages the joined rows of either class,\nand no line has it on both sides."
        )
        figure, ax = _panel(sheet, "Proof: a point in both classes' hulls", [legend], note)
        _meeting_hulls(ax, sheet, features, found)
    maps.rows(ax, sheet, {}, 0.8)
    maps.frame(ax, sheet)
    return figure


def overlay(sheet: Sheet) -> Figure:
    """The rows alone on a clear ground, to lay over the replay's frames."""
    figure, ax = panel((SIDE, SIDE), (0, 0, 0, 0))
    figure.set_frameon(False)
    maps.rows(ax, sheet, {}, 0.8)
    ax.set(xlim=sheet.extent[:2], ylim=sheet.extent[2:])
    ax.set_axis_off()
    return figure
