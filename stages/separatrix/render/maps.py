"""Draw a map's arrays on matplotlib axes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from separatrix.records.maps import Axis, View
from separatrix.render.style import INK, class_colours, marker, short

MARKS: dict[str, dict[str, Any]] = {
    "wrong": {"marker": "x", "color": INK, "markersize": 4.2, "markeredgewidth": 0.9},
    "misplaced": {
        "marker": "s",
        "color": "#b00020",
        "markersize": 6.5,
        "markeredgewidth": 0.6,
        "fillstyle": "none",
    },
    "support vector": {
        "marker": "o",
        "color": INK,
        "markersize": 7.5,
        "markeredgewidth": 0.45,
        "fillstyle": "none",
    },
}
MAX_LEGEND = 30
SURFACES = {
    "columns": "Own axes",
    "slice": "Slice",
    "plane": "Flat plane",
    "learned": "Learned surface",
}


class Sheet(NamedTuple):
    """One surface, ready to draw any model on."""

    view: View
    classes: Sequence[str]
    y: np.ndarray  # of the rows to draw, which are the first of `view.points`
    held: np.ndarray  # which of them are test rows

    @property
    def points(self) -> np.ndarray:
        return self.view.points[: len(self.y)]

    @property
    def centres(self) -> np.ndarray:
        """The pixels' coordinates, across and up."""
        return np.linspace(self.view.low, self.view.high, len(self.view.familiar)).T

    @property
    def extent(self) -> tuple[float, ...]:
        return tuple(
            end
            for c in self.centres
            for end in (1.5 * c[0] - 0.5 * c[1], 1.5 * c[-1] - 0.5 * c[-2])
        )


def tint(colours: np.ndarray, strength: Any) -> np.ndarray:
    return np.asarray(np.round(255 * (1 - strength * (1 - colours))), np.uint8)


def axis_title(axis: Axis) -> str:
    if not axis.changes:
        return short(axis.name or "", 44)
    arrows = {True: "↑", False: "↓", None: ""}
    named = axis.changes[:2]
    return ",  ".join(
        short(change.name, 44 // len(named)) + arrows[change.rises] for change in named
    )


def _date_ticks(axis: Any, ends: np.ndarray, upright: bool) -> None:
    ticks = np.linspace(ends[0], ends[1], 7)[1::2]
    unit = "D" if np.ptp(ends) > 5 else "m"
    stamps = (ticks * 1440).astype("datetime64[m]").astype(f"datetime64[{unit}]").astype(str)
    labels = [stamp.replace("T", "\n") for stamp in stamps]
    axis.set_ticks(
        ticks, labels, fontsize=7, rotation=90 * upright, va="center" if upright else "top"
    )


def _category_ticks(axis: Any, levels: Sequence[str], upright: bool) -> None:
    slanted = not upright and sum(map(len, levels)) > 36
    names = [short(level, 9 if slanted or upright else 20) for level in levels]
    every = len(names) // 32 + 1
    axis.set_ticks(
        range(0, len(names), every),
        names[::every],
        fontsize=6 if len(names) > 12 else 7,
        rotation=40 * slanted,
        ha="right" if slanted or upright else "center",
    )


def frame(ax: Any, sheet: Sheet) -> None:
    ax.set(xlim=sheet.extent[:2], ylim=sheet.extent[2:])
    axes = zip((ax.xaxis, ax.yaxis), sheet.view.facts.axes, sheet.centres[:, [0, -1]], strict=True)
    for axis, facts, ends in axes:
        axis.set_label_text(axis_title(facts))
        if facts.name is None:
            axis.set_ticks([])
        elif facts.kind == "date":
            _date_ticks(axis, ends, upright=axis is ax.yaxis)
        elif facts.levels:
            _category_ticks(axis, facts.levels, upright=axis is ax.yaxis)
        else:
            axis.get_major_locator().set_params(nbins=5)


def _contour(ax: Any, sheet: Sheet, field: np.ndarray, levels: list[float], **style: Any) -> None:
    if levels := [level for level in levels if field.min() < level < field.max()]:
        ax.contour(*sheet.centres, field, levels, colors=INK, **style)


def regions(ax: Any, sheet: Sheet, model: str, margins: bool) -> None:
    """Each pixel in its class's colour, never blended with a neighbour's, so no false class appears."""
    painted = sheet.view.regions[model]
    winner, confidence, lead = painted.winner, painted.confidence, painted.lead
    count = len(sheet.classes)
    sure = np.clip((confidence - 1 / count) / (1 - 1 / count), 0, 1)
    strength = (0.16 + 0.30 * sure) * (0.35 + 0.65 * sheet.view.familiar**3)
    image = tint(class_colours(count).astype(np.float32)[winner], strength[..., None])
    ax.imshow(image, origin="lower", extent=sheet.extent, aspect="auto", interpolation="nearest")
    present = np.flatnonzero(np.bincount(winner.ravel()))
    for c in present[:1] if len(present) == 2 else present:
        # The lead, signed for one class, crosses zero between pixels just where the boundary does.
        _contour(
            ax, sheet, np.where(winner == c, lead, -lead), [0], linewidths=1.1 if count < 7 else 0.6
        )
    if margins:
        _contour(ax, sheet, painted.score, [1], linewidths=0.6, linestyles="dashed")
    if count > 6:
        _name_regions(ax, sheet, winner, confidence)


def _name_regions(ax: Any, sheet: Sheet, winner: np.ndarray, confidence: np.ndarray) -> None:
    """Largest first, at a confident and familiar spot; a name that would cover another is left off."""
    areas, taken = np.bincount(winner.ravel()), list[tuple[float, float, int]]()
    for c in np.argsort(-areas)[: np.sum(areas > winner.size / 500)].tolist():
        up, across = np.nonzero((winner == c) & (confidence >= np.median(confidence[winner == c])))
        weights = sheet.view.familiar[up, across] ** 3 + 1e-6
        at = np.argmin(np.hypot(*(a - np.average(a, weights=weights) for a in (up, across))))
        name, u, v = short(sheet.classes[c], 12), across[at] / len(winner), up[at] / len(winner)
        if all(abs(v - v2) > 0.04 or abs(u - u2) > 0.011 * (len(name) + n) for u2, v2, n in taken):
            taken.append((u, v, len(name)))
            ax.text(
                sheet.centres[0][across[at]], sheet.centres[1][up[at]], name,
                ha="center", va="center", fontsize=8, zorder=6, clip_on=True,
                path_effects=[withStroke(linewidth=2.2, foreground="white")],
            )  # fmt: skip


def _dot(c: int, colours: np.ndarray, size: float, held: bool) -> dict[str, Any]:
    edge = {"markeredgecolor": INK if held else "white", "markeredgewidth": 0.5 if held else 0.25}
    return {
        "marker": marker(c),
        "color": colours[c],
        "markersize": size * (1.25 if marker(c) in "^v<>*" else 1),  # for about equal areas
        "linestyle": "none",
    } | edge


def rows(ax: Any, sheet: Sheet, marks: Mapping[str, np.ndarray], scale: float = 1.0) -> None:
    colours, size = (
        class_colours(len(sheet.classes)),
        scale * np.clip(75 / np.sqrt(len(sheet.y)), 3, 7),
    )
    # Large classes go underneath, so that rare ones stay visible.
    order = np.argsort(-np.bincount(sheet.y), kind="stable")
    for held in (False, True):
        for c in order:
            if (chosen := (sheet.y == c) & (sheet.held == held)).any():
                ax.add_line(
                    Line2D(*sheet.points[chosen].T, zorder=3, **_dot(c, colours, size, held))
                )
    for name, chosen in marks.items():
        style = MARKS[name] | {"markersize": MARKS[name]["markersize"] * max(size / 4.3, 0.8)}
        ax.add_line(Line2D(*sheet.points[chosen].T, linestyle="none", zorder=4, **style))


def legend_entries(
    sheet: Sheet, marks: Mapping[str, np.ndarray], margins: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Handles by label: for the classes, and for the marks in use."""
    colours = class_colours(len(sheet.classes))
    # Zero-width spaces keep apart names that were shortened alike.
    names = [short(name) for name in sheet.classes[:MAX_LEGEND]]
    classes = {
        n + "\u200b" * names[:c].count(n): Line2D([], [], **_dot(c, colours, 6, False))
        for c, n in enumerate(names)
    }
    if len(sheet.classes) > MAX_LEGEND:
        classes[f"+{len(sheet.classes) - MAX_LEGEND}"] = Line2D([], [], linestyle="none")
    keys = (
        {"test row": Line2D([], [], **_dot(0, np.full((1, 3), 0.85), 5, True))}
        if sheet.held.any()
        else {}
    )
    keys |= {
        name: Line2D([], [], linestyle="none", **MARKS[name])
        for name, on in marks.items()
        if on.any()
    }
    if margins:
        keys["margin"] = Line2D([], [], color=INK, linewidth=0.7, linestyle="dashed")
    return classes, keys


def marks_for(
    sheet: Sheet, model: str, predicted: np.ndarray, support: np.ndarray | None
) -> dict[str, np.ndarray]:
    """Errors are marked on the test rows, or on all rows if none are held out."""
    marks = {"wrong": (predicted != sheet.y) & (sheet.held | ~sheet.held.any())}
    marks["misplaced"] = predicted != sheet.view.under[model][: len(sheet.y)]
    return marks if support is None else marks | {"support vector": support}


def agreement_line(sheet: Sheet, model: str) -> str:
    facts = sheet.view.facts
    text = f"{SURFACES[facts.kind]}; map agreement {facts.agreement[model]:.1%}"
    areas = np.bincount(sheet.view.regions[model].winner.ravel(), minlength=len(sheet.classes))
    if absent := [short(sheet.classes[c], 10) for c in np.flatnonzero(areas == 0).tolist()]:
        more = f" +{len(absent) - 3}" if len(absent) > 3 else ""
        text += f"\nNo region here for: {', '.join(absent[:3])}{more}"
    return text
