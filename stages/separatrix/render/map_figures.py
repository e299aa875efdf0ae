"""The report's map panels. All have the same frame, so that the page can find points on them."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from separatrix.records.features import Feature
from separatrix.render import maps
from separatrix.render.maps import Sheet
from separatrix.render.style import GREY, INK, MODEL_COLOURS, TITLES, class_colours, panel

SIDE = 3.3  # inches
LINE = 0.165


def _panel(
    sheet: Sheet, title: str, legends: list[dict[str, Any]], note: str = ""
) -> tuple[Figure, Any]:
    """Axes with `note` and then each legend below. The first legend's length sets the height."""

    def columns(legend: dict[str, Any]) -> int:
        return int(np.clip(56 // (max(map(len, legend), default=0) + 5), 1, 9))

    levels = [axis.get("levels") for axis in sheet.facts["axes"]]
    left, below = (
        0.95 if levels[1] else 0.72,
        0.8 if levels[0] and sum(map(len, levels[0])) > 36 else 0.55,
    )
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
    maps.rows(ax, sheet, marks, 0.75 if sheet.facts["kind"] == "slice" else 1)
    maps.frame(ax, sheet)
    return figure


def disagreement(sheet: Sheet) -> Figure:
    winners = {name: sheet.arrays[f"{name}/winner"] for name in TITLES}
    # 0: all agree; 1 to 3: that model stands alone; 4: all differ.
    state = np.full(winners["svm"].shape, 4)
    for pair in combinations(TITLES, 2):
        odd = next(i for i, name in enumerate(TITLES, 1) if name not in pair)
        state = np.where(winners[pair[0]] == winners[pair[1]], np.where(state == 4, odd, 0), state)
    colours = maps.tint(
        np.array([to_rgb(c) for c in ("white", *MODEL_COLOURS.values(), INK)]),
        np.array([[0], [0.3], [0.55], [0.6], [0.6]]),
    )
    names = ["all agree", *(f"{title} alone" for title in TITLES.values()), "all differ"]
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


def proof(sheet: Sheet, features: list[Feature], arrays: Mapping[str, np.ndarray]) -> Figure:
    """For two number columns: the separating lines, or the point inside both classes' hulls."""
    centre, spread = np.array([[f.centre, f.spread] for f in features]).T
    sheet = sheet._replace(
        y=sheet.y,
        held=np.zeros(len(sheet.y), bool),
        arrays={**sheet.arrays, "points": np.where(sheet.held[:, None], np.nan, sheet.points)},
    )
    legend, colours = maps.legend_entries(sheet, {}, False)[0], class_colours(len(sheet.classes))
    if "planes" in arrays:
        figure, ax = _panel(
            sheet,
            "Proof: a line for each pair of classes",
            [legend],
            "Every training row is on its own side",
        )
        for plane in arrays["planes"]:
            normal, middle = plane[:2] / spread, sheet.centres.mean(axis=1)
            foot = middle - (normal @ (middle - centre) + plane[2]) * plane[:2] * spread / (
                plane[:2] @ plane[:2]
            )
            ax.axline(
                foot,
                foot + np.array([-plane[1], plane[0]]) * spread / np.hypot(*plane[:2]),
                color=INK,
                linewidth=1,
            )
    else:
        note = (
            "The star averages the joined rows of either class,\nand no line has it on both sides."
        )
        figure, ax = _panel(sheet, "Proof: a point in both classes' hulls", [legend], note)
        corners = np.column_stack([f.decode(arrays["x"][:, [i]]) for i, f in enumerate(features)])
        for c in np.unique(arrays["y"]):
            own = corners[arrays["y"] == c]
            ax.fill(*own.T, color=colours[c], alpha=0.25, linewidth=0)
            ax.plot(
                *np.vstack([own, own[:1]]).T,
                color=colours[c],
                marker="o",
                markeredgecolor=INK,
                linewidth=1.6,
                zorder=4,
            )
        ax.plot(
            *(arrays["point"] * spread + centre),
            marker="*",
            markersize=13,
            color=INK,
            markeredgecolor="white",
            zorder=5,
        )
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
