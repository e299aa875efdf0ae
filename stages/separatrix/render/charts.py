"""The report's charts: scores, errors, training curves and the search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter

from separatrix.models.catalogue import MODELS
from separatrix.records.findings import ClassFindings, Importance
from separatrix.records.training import CountCurve, Curve, MistakeCurve, Search, Tried
from separatrix.render.labels import inches, short, told_apart
from separatrix.render.style import COLOURS, GREY, INK, marker, panel, washed
from separatrix.render.wording import metric_name

SIZE = (3.3, 2.3)


def chart(
    title: str,
    left: float = 0.72,
    bottom: float = 0.5,
    right: float = 0.2,
    size: Sequence[float] = SIZE,
) -> tuple[Figure, Any]:
    figure, ax = panel(size, (left, bottom, right, 0.32))
    ax.set_title(title)
    ax.spines[["top", "right"]].set_visible(False)
    ax.locator_params(nbins=5)
    return figure, ax


def accuracy(findings: ClassFindings) -> Figure:
    figure, ax = chart("Accuracy, with 95% intervals", left=1.05, right=0.25, size=(2.95, 2.3))
    bars = [
        (MODELS[name].title, MODELS[name].colour, sheet.accuracy, sheet.interval)
        for name, sheet in findings.scores.items()
    ]
    bars.append(
        (
            "Cheapest answer" if findings.costs else "Largest class",
            GREY,
            findings.guessing.accuracy,
            findings.guessing.interval,
        )
    )
    for height, (_, colour, right, ends) in enumerate(bars):
        ax.plot(ends, [-height] * 2, color=colour, linewidth=2)
        ax.plot(right, -height, "o", color=colour)
        ax.text(right, 0.17 - height, f"{right:.1%}", ha="center", fontsize=8)
    ax.set_yticks(-np.arange(len(bars)), [title for title, *_ in bars])
    ax.set_ylim(0.5 - len(bars), 0.6)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def reliability(findings: ClassFindings, classes: Sequence[str]) -> Figure:
    figure, ax = chart("Are the probabilities honest?")
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle="dashed")
    named = (
        "the likeliest class" if findings.watched is None else told_apart(classes)[findings.watched]
    )
    lowest, highest = 1.0, 0.0
    for i, (name, sheet) in enumerate(findings.scores.items()):
        stated, right, _ = np.array(sheet.reliability).T
        ax.plot(
            stated,
            right,
            marker=marker(i),
            markersize=4,
            linewidth=1,
            color=MODELS[name].colour,
            label=MODELS[name].title,
        )
        lowest = min(lowest, stated.min(), right.min())
        highest = max(highest, stated.max(), right.max())
    room = 0.05 * max(highest - lowest, 0.2)
    limits = (lowest - room, highest + room)
    ax.set(
        xlim=limits,
        ylim=limits,
        xlabel=f"probability given to {named}",
        ylabel="share that really are",
    )
    ax.legend(loc="lower right")
    return figure


def confusion(counts: np.ndarray, classes: Sequence[str], title: str) -> Figure:
    count, names = len(classes), told_apart(classes, 22)
    size = 8 if count <= 12 else max(3.0, 150 / count)
    side, longest = 3.1 if count > 4 else 2.6, inches(names, size)
    level = count * longest < side
    figure, ax = panel((side, side), (0.45 + longest, 0.5 if level else 0.45 + longest, 0.3, 0.32))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # The root lifts small shares, which are the errors, into view.
    blue = np.broadcast_to(to_rgb(COLOURS[0]), (count, count, 3))
    ax.imshow(washed(blue, 0.6 * np.sqrt(shares)), interpolation="nearest")
    ax.set(title=title, xlabel="predicted", ylabel="true")
    shown = range(0, count, count // 51 + 1)
    turned = (
        {} if level else {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center"}
    )
    ax.set_xticks(shown, names[:: shown.step], fontsize=size, **turned)
    ax.set_yticks(shown, names[:: shown.step], fontsize=size)
    ax.tick_params(length=0)
    for true, called in zip(*np.nonzero(counts + (count <= 4)), strict=True) if count <= 12 else ():
        font = 9 if count <= 6 else 6.5
        ax.text(called, true, counts[true, called], ha="center", va="center", fontsize=font)
    return figure


def curve(series: Curve, title: str, fit: str) -> Figure:
    """`fit` names what the series has as its accuracy."""
    figure, ax = chart(title, right=0.62, size=(2.9, 2.3))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    if isinstance(series, CountCurve):
        ax.plot(series.step, series.violations, ",", color=INK)
        ax.set(xlabel="epoch", ylabel="margin violations")
        ax.locator_params(integer=True, nbins=4)
        return figure
    dots = "." if len(series.step) < 30 else ""
    if isinstance(series, MistakeCurve):
        ax.plot(
            series.step, series.loss, color=COLOURS[0], marker=dots, linewidth=0.8, clip_on=False
        )
        ax.set(xlabel="epoch", ylabel="mistakes", ylim=(0, 1.1 * series.loss.max()))
        ax.locator_params(integer=True, nbins=4)
        return figure
    ax.plot(series.step, series.loss, color=COLOURS[0], marker=dots)
    ax.set(xlabel="step", ylim=(0, 1.1 * series.loss.max() or 1))
    ax.set_ylabel("loss", color=COLOURS[0])
    ax.locator_params("x", integer=True, nbins=4)
    twin = ax.twinx()
    twin.plot(series.step, series.accuracy, color=COLOURS[5], marker=dots, linestyle="dashed")
    twin.set_ylabel(f"training {fit} (dashed)", color=COLOURS[5])
    twin.set(ylim=(0, 1.03), yticks=[0, 0.5, 1])
    twin.spines[["top", "left"]].set_visible(False)
    return figure


# How an option's value reads in a legend, where it would not explain itself.
LEGEND = {"gamma": "γ {}", "weight_decay": "wd {}", "embedding": "emb {}"}


def _search_lines(tried: Sequence[Tried], along: str) -> dict[str, list[Tried]]:
    """The candidates, by what they chose for the other options that vary."""
    keys = dict.fromkeys(key for each in tried for key in each.choice if key != along)
    varied = [key for key in keys if len({repr(each.choice.get(key)) for each in tried}) > 1]
    lines: dict[str, list[Tried]] = {}
    for each in tried:
        parts = ((key, each.choice[key]) for key in varied if key in each.choice)
        name = " ".join(LEGEND.get(key, "{}").format(value) for key, value in parts)
        lines.setdefault(name, []).append(each)
    return lines


def search(found: Search, title: str) -> Figure:
    """Each candidate's score against its main setting, with a line for each mix of the others."""
    scored = [each for each in found.tried if each.score is not None]
    along = next((key for key in ("C", "steps", "weight_decay") if key in found.choice), "degree")
    lines = _search_lines(scored, along)
    varied = len(lines) > 1
    figure, ax = chart(title, right=1.4 if varied else 0.2, size=(2.35 if varied else 3.3, 2.3))
    for i, (name, members) in enumerate(lines.items()):
        points = sorted(
            (each.choice[along], each.score, each.fate == "finished") for each in members
        )
        x, y, finished = np.array(points).T
        style = {"color": COLOURS[i % 26], "marker": marker(i), "markersize": 4}
        ax.plot(x, y, linewidth=0.8, markerfacecolor="white", label=short(name, 20), **style)
        ax.plot(x[finished > 0], y[finished > 0], linestyle="none", **style)
    ax.plot(found.choice[along], found.score, "o", markersize=11, fillstyle="none", color=INK)
    values = np.unique([each.choice[along] for each in scored])
    ticks = values[:: len(values) // 6 + 1]
    ax.set_xscale("log" if values[0] > 0 else "linear")
    ax.set_xticks(ticks, [f"{value:g}" for value in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.margins(0.08)
    ax.set(xlabel=along, ylabel=metric_name(found.measure))
    if varied:
        ax.legend(
            handles=ax.get_legend_handles_labels()[0][:14],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            fontsize=7,
            handlelength=1.2,
        )
    return figure


def importance(entries: Sequence[Importance], title: str) -> Figure:
    """Each name has a line to itself above its bar, so that a long one is seldom cut."""
    names = told_apart([entry.column for entry in entries], 64)
    figure, ax = chart(title, left=0.2, size=(4.3, 0.15 + 0.3 * len(entries)))
    heights, falls = -np.arange(len(entries)), 100 * np.array([entry.falls for entry in entries])
    ax.barh(heights, falls.mean(axis=1), color=COLOURS[0], alpha=0.6, height=0.36)
    ax.hlines(heights, falls.min(axis=1), falls.max(axis=1), color=INK, linewidth=1)
    for height, name in zip(heights, names, strict=True):
        ax.text(0.005, height + 0.3, name, transform=ax.get_yaxis_transform(), fontsize=8)
    ax.spines["left"].set_visible(False)
    ax.set(yticks=[], ylim=(0.6 - len(entries), 0.8))
    ax.set_xlabel("points of score lost when the column is shuffled")
    return figure
