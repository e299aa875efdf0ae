"""The map of a table with no label: contours of the outlier score, the groups, and the rows."""

import io
from typing import Any

import matplotlib
import numpy as np
from matplotlib.lines import Line2D

from separatrix.records.maps import Axis
from separatrix.records.outlier_map import GroupLayer, OutlierMap
from separatrix.render import style
from separatrix.render.labels import short
from separatrix.render.map_frame import ARROWS

SIZE = (4.6, 4.0)  # inches
MARGINS = (0.85, 1.05, 1.5, 0.4)
LEVELS = (0.7, 0.85, 1.25, 1.5, 2, 3, 5, 8)
ALARM = "#c1121f"
GROUPS_IN_LEGEND = 16


def _title(axis: Axis) -> str:
    if axis.changes:
        return ",  ".join(short(each.name) + ARROWS[each.rises] for each in axis.changes[:2])
    return short(axis.name or "", 56)


def _frame(ax: Any, drawn: OutlierMap) -> None:
    ax.set(xlim=(drawn.low[0], drawn.high[0]), ylim=(drawn.low[1], drawn.high[1]))
    for axis, facts in zip((ax.xaxis, ax.yaxis), drawn.axes, strict=True):
        axis.set_label_text(_title(facts))
        if facts.name is None:
            axis.set_ticks([])
        elif facts.kind == "date":
            axis.axis_date()  # both count days from 1970
            axis.set_tick_params(labelrotation=20, labelsize=7)


def _grid(drawn: OutlierMap) -> np.ndarray:
    return np.linspace(drawn.low, drawn.high, len(drawn.scores)).T


def _contours(ax: Any, drawn: OutlierMap) -> list[Any]:
    least, most = drawn.scores.min(), drawn.scores.max()
    if levels := [level for level in LEVELS if least < level < most]:
        lines = ax.contour(*_grid(drawn), drawn.scores, levels, colors=style.GREY, linewidths=0.5)
        ax.clabel(lines, fontsize=6, fmt="%g")
    if not least < 1 < most:
        return []
    ax.contour(*_grid(drawn), drawn.scores, [1], colors=style.INK, linewidths=1.2)
    return [Line2D([], [], color=style.INK, linewidth=1.2, label="score 1")]


def _dots(ax: Any, points: np.ndarray, label: str, **look: Any) -> Any:
    return ax.scatter(*points.T, label=label, **{"s": 7, "linewidths": 0, "clip_on": False} | look)


def _groups(ax: Any, drawn: OutlierMap, layer: GroupLayer, points: np.ndarray) -> list[Any]:
    handles = []
    for group, colour in enumerate(style.class_colours(layer.of_points.max() + 1)):
        if (region := layer.image == group).any():
            ax.contourf(*_grid(drawn), region, [0.5, 1.5], colors=[colour], alpha=0.15, zorder=0)
        own = points[layer.of_points == group]
        handles.append(_dots(ax, own, f"group {group}", color=colour, marker=style.marker(group)))
    handles = handles[:GROUPS_IN_LEGEND]
    if (loose := layer.of_points < 0).any():
        handles.append(_dots(ax, points[loose], "no group", color=style.GREY))
    return handles


def _caption(drawn: OutlierMap, off_map: int) -> str:
    lines = ["Contours give the outlier score; above 1 is an outlier."]
    if not drawn.on_columns:
        lines.append("They hold for the plane of most variance, and rows are projected onto it.")
        if drawn.hidden_outliers:
            lines.append(
                "Outliers that land inside the boundary, being odd in other directions: "
                f"{drawn.hidden_outliers:,} of {drawn.flagged.sum():,}."
            )
    counts = []
    if off_map:
        counts.append(f"Rows far off the map, drawn on its edge: {off_map:,}.")
    if len(drawn.points) < drawn.table_rows:
        shown = f"{len(drawn.points):,} of {drawn.table_rows:,}"
        counts.append(f"Rows drawn, the oddest among them: {shown}.")
    return "\n".join([*lines, " ".join(counts)]).strip()


def image(drawn: OutlierMap, table_name: str, file_format: str) -> bytes:
    points = np.clip(drawn.points, drawn.low, drawn.high)
    off_map = int((points != drawn.points).any(axis=1).sum())
    with matplotlib.rc_context(style.report_style()):
        figure, ax = style.panel(SIZE, MARGINS)
        _frame(ax, drawn)
        handles = _contours(ax, drawn)
        if drawn.groups:
            handles += _groups(ax, drawn, drawn.groups, points)
        else:
            handles.append(_dots(ax, points, "row", color=style.COLOURS[0]))
        ring = {"s": 38, "linewidths": 0.9, "facecolors": "none", "edgecolors": ALARM, "zorder": 3}
        handles.append(_dots(ax, points[drawn.flagged], "outlier", **ring))
        ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1))
        subject = "Outliers and groups" if drawn.groups else "Outliers"
        ax.set_title(f"{subject} in {short(table_name, 40)}")
        figure.text(0.02, 0.015, _caption(drawn, off_map), fontsize=7, va="bottom")
        out = io.BytesIO()
        figure.savefig(out, format=file_format)
    return out.getvalue()
