"""Maps of a predicted number: a surface coloured by its value, or a curve along one column."""

from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from msgspec.structs import replace

from separatrix.records.findings import NumberFindings, range_of
from separatrix.records.maps import Axis, Trace, View
from separatrix.render import map_frame, map_regions, map_rows
from separatrix.render.amounts import range_names
from separatrix.render.map_figures import Legend, map_panel
from separatrix.render.sheet import Sheet
from separatrix.render.style import COLOURS, GREY, INK, washed
from separatrix.tasks.spread import COVERAGE

STRENGTH = 0.5
LINE: dict[str, Any] = {"color": COLOURS[0], "linewidth": 1.6}
BAND: dict[str, Any] = {"facecolor": COLOURS[0], "alpha": 0.18, "linewidth": 0}
TUBE: dict[str, Any] = {"color": INK, "linewidth": 0.7, "linestyle": "dashed"}


def pixel_values(view: View, findings: NumberFindings) -> np.ndarray:
    """A view is of the model's `as_classifier`, whose signed lead is the standardised value."""
    regions = view.regions
    standardised = np.where(regions.winner == 1, regions.lead, -regions.lead).astype(float)
    return findings.mean + findings.deviation * standardised


def map_error(sheet: Sheet, findings: NumberFindings, predicted: np.ndarray) -> float:
    """The mean gap between the rows' predictions and the values at their pixels."""
    values = pixel_values(sheet.view, findings)
    across, up = (
        np.clip(np.nan_to_num(sheet.places) * len(values), 0, len(values) - 1).astype(int).T
    )
    return float(np.abs(values[up, across] - predicted).mean())


def _dot(sheet: Sheet, colour: Any, held: bool) -> dict[str, Any]:
    return {
        "marker": "o",
        "color": colour,
        "markersize": map_rows.dot_size(sheet),
        "markeredgecolor": INK if held else GREY,
        "markeredgewidth": 0.5 if held else 0.25,
        "linestyle": "none",
    }


def _dots(ax: Any, sheet: Sheet, colours: np.ndarray, shade: np.ndarray) -> None:
    """`shade` has each row's place among the colours."""
    for held in (False, True):
        for each in np.unique(shade):
            points = sheet.points[(shade == each) & (sheet.held == held)]
            ax.add_line(Line2D(*points.T, zorder=3, **_dot(sheet, colours[each], held)))


def value_map(
    sheet: Sheet, findings: NumberFindings, title: str, marks: Mapping[str, np.ndarray], note: str
) -> Figure:
    names = range_names(findings.edges)
    colours = matplotlib.colormaps["viridis"](np.linspace(0.05, 0.97, len(names)))[:, :3]
    scale = {name: Patch(facecolor=colour) for name, colour in zip(names, colours, strict=True)}
    legends: list[Legend] = [scale, map_rows.key_legend(sheet, marks, margins=False)]
    figure, ax = map_panel(sheet, title, legends, [note])
    hues = colours[range_of(pixel_values(sheet.view, findings), findings.edges)]
    map_regions.paint(ax, sheet, washed(map_regions.greyed(hues, sheet), STRENGTH))
    _dots(ax, sheet, colours, range_of(sheet.y, findings.edges))
    map_rows.draw_marks(ax, sheet, marks, 0.8)
    map_frame.frame(ax, sheet)
    return figure


def against_target(sheet: Sheet, label: str) -> Sheet:
    """A sheet of one column, with the target as its upright axis."""
    view, room = sheet.view, 0.08 * np.ptp(sheet.y) or 1.0
    turned = replace(
        view,
        facts=replace(view.facts, axes=[view.facts.axes[0], Axis(label, "number")]),
        low=[view.low[0], float(sheet.y.min() - room)],
        high=[view.high[0], float(sheet.y.max() + room)],
        points=np.column_stack([sheet.points[:, 0], sheet.y]),
    )
    return sheet._replace(view=turned)


def curve_map(sheet: Sheet, trace: Trace, title: str, marks: Mapping[str, np.ndarray]) -> Figure:
    """`sheet` is from `against_target`."""
    legend = {"prediction": Line2D([], [], **LINE), f"{COVERAGE:.0%} range": Patch(**BAND)}
    if trace.tube:
        legend["tube"] = Line2D([], [], **TUBE)
    legends: list[Legend] = [legend, map_rows.key_legend(sheet, marks, margins=False)]
    figure, ax = map_panel(sheet, title, legends, [])
    along = sheet.centres[0]
    ax.fill(np.r_[along, along[::-1]], np.r_[trace.lower, trace.upper[::-1]], **BAND)
    _dots(ax, sheet, np.array([GREY]), np.zeros(len(sheet.y), int))
    map_rows.draw_marks(ax, sheet, marks, 0.8)
    ax.plot(along, trace.predicted, zorder=5, **LINE)
    for wall in trace.tube:
        ax.plot(along, wall, zorder=5, **TUBE)
    map_frame.frame(ax, sheet)
    return figure
