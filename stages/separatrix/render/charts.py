"""The report's charts: scores, errors, training curves and the search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter

from separatrix.render.style import COLOURS, GREY, INK, MODEL_COLOURS, TITLES, marker, panel, short

SIZE = (3.3, 2.3)


def _chart(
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


def accuracy(findings: Mapping[str, Any]) -> Figure:
    figure, ax = _chart("Accuracy, with 95% intervals", left=1.05, right=0.25, size=(2.95, 2.3))
    sheets = findings["scores"] | {"guessing": findings["guessing"]}
    for height, (name, sheet) in enumerate(sheets.items()):
        colour = MODEL_COLOURS.get(name, GREY)
        ax.plot(sheet["interval"], [-height] * 2, color=colour, linewidth=2)
        ax.plot(sheet["accuracy"], -height, "o", color=colour)
        ax.text(
            sheet["accuracy"], 0.17 - height, f"{sheet['accuracy']:.1%}", ha="center", fontsize=8
        )
    ax.set_yticks(-np.arange(len(sheets)), [TITLES.get(name, "Largest class") for name in sheets])
    ax.set_ylim(0.5 - len(sheets), 0.6)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def reliability(findings: Mapping[str, Any]) -> Figure:
    figure, ax = _chart("Are the probabilities honest?")
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle="dashed")
    lowest = 1.0
    for i, (name, sheet) in enumerate(findings["scores"].items()):
        stated, right, _ = np.array(sheet["reliability"]).T
        ax.plot(
            stated,
            right,
            marker=marker(i),
            markersize=4,
            linewidth=1,
            color=MODEL_COLOURS[name],
            label=TITLES[name],
        )
        lowest = min(lowest, stated.min(), right.min())
    limits = (np.floor(lowest * 10 - 0.5) / 10, 1.03)
    ax.set(
        xlim=limits,
        ylim=limits,
        xlabel="probability given to the predicted class",
        ylabel="share right",
    )
    ax.legend(loc="lower right")
    return figure


def confusion(counts: np.ndarray, classes: Sequence[str], title: str) -> Figure:
    count, names = len(classes), [short(name, 14) for name in classes]
    size = 8 if count <= 12 else max(3.0, 150 / count)
    room = 0.45 + max(map(len, names)) * size / 105
    figure, ax = panel((3.1, 3.1) if count > 4 else (2.2, 2.2), (room, room, 0.3, 0.32))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    # The root lifts small shares, which are the errors, into view.
    ax.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1.15, interpolation="nearest")
    ax.set(title=title, xlabel="predicted", ylabel="true")
    shown = range(0, count, count // 51 + 1)
    upright = sum(map(len, names)) * size < 220
    ax.set_xticks(shown, names[:: shown.step], rotation=0 if upright else 90, fontsize=size)
    ax.set_yticks(shown, names[:: shown.step], fontsize=size)
    ax.tick_params(length=0)
    for true, called in zip(*np.nonzero(counts + (count <= 4)), strict=True) if count <= 12 else ():
        colour = "white" if shares[true, called] > 0.45 else INK
        ax.text(
            called,
            true,
            counts[true, called],
            ha="center",
            va="center",
            color=colour,
            fontsize=9 if count <= 6 else 6.5,
        )
    return figure


def curve(series: Mapping[str, np.ndarray], title: str) -> Figure:
    figure, ax = _chart(title, right=0.62, size=(2.9, 2.3))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    if "violations" in series:
        ax.plot(series["step"], series["violations"], ",", color=INK)
        ax.set(xlabel="epoch", ylabel="margin violations")
        ax.locator_params(integer=True, nbins=4)
        return figure
    dots = "." if len(series["step"]) < 30 else ""
    ax.plot(series["step"], series["loss"], color=COLOURS[0], marker=dots)
    ax.set(xlabel="step", ylim=(0, 1.1 * series["loss"].max() or 1))
    ax.set_ylabel("loss", color=COLOURS[0])
    ax.locator_params("x", integer=True, nbins=4)
    twin = ax.twinx()
    twin.plot(series["step"], series["accuracy"], color=COLOURS[5], marker=dots, linestyle="dashed")
    twin.set_ylabel("training accuracy (dashed)", color=COLOURS[5])
    twin.set(ylim=(0, 1.03), yticks=[0, 0.5, 1])
    twin.spines[["top", "left"]].set_visible(False)
    return figure


def search(facts: Mapping[str, Any], title: str) -> Figure:
    """Each candidate's score against its main setting, with a line for each mix of the others."""
    scored = [c for c in facts["candidates"] if c["score"] is not None]
    along = next((key for key in ("C", "weight_decay") if key in facts["setting"]), "degree")
    varied = [k for k in dict.fromkeys(k for c in scored for k in c["setting"]) if k != along]
    varied = [k for k in varied if len({repr(c["setting"].get(k)) for c in scored}) > 1]
    lines: dict[str, list[Any]] = {}
    for candidate in scored:
        parts = ((k, candidate["setting"][k]) for k in varied if k in candidate["setting"])
        name = " ".join(f"γ {value}" if key == "gamma" else str(value) for key, value in parts)
        lines.setdefault(name, []).append(candidate)
    figure, ax = _chart(title, right=1.15 if varied else 0.2, size=(2.35 if varied else 3.3, 2.3))
    for i, (name, members) in enumerate(lines.items()):
        x, y, whole = np.array(
            sorted((c["setting"][along], c["score"], c["fate"] == "finished") for c in members)
        ).T
        style = {"color": COLOURS[i % 26], "marker": marker(i), "markersize": 4}
        ax.plot(x, y, linewidth=0.8, markerfacecolor="white", label=short(name, 16), **style)
        ax.plot(x[whole > 0], y[whole > 0], linestyle="none", **style)
    ax.plot(
        facts["setting"][along], facts["cv_score"], "o", markersize=11, fillstyle="none", color=INK
    )
    values = sorted({c["setting"][along] for c in scored})
    ax.set_xscale("log" if values[0] > 0 else "linear")
    ax.set_xticks(
        values[:: len(values) // 6 + 1], [f"{value:g}" for value in values[:: len(values) // 6 + 1]]
    )
    ax.xaxis.set_minor_locator(NullLocator())
    ax.margins(0.08)
    ax.set(xlabel=along, ylabel=facts["metric"].replace("_", " "))
    if varied:
        ax.legend(
            handles=ax.get_legend_handles_labels()[0][:14],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            fontsize=7,
            handlelength=1.2,
        )
    return figure


def importance(entries: Sequence[Mapping[str, Any]], title: str) -> Figure:
    entries = entries[:12]
    names = [short(entry["column"]) for entry in entries]
    left = 0.3 + 0.075 * max(map(len, names))
    figure, ax = _chart(title, left=left, size=(3.4, 0.25 + 0.2 * len(entries)))
    ax.barh(
        -np.arange(len(entries)),
        [100 * entry["fall"] for entry in entries],
        color=COLOURS[0],
        height=0.65,
    )
    ax.set_yticks(-np.arange(len(entries)), names)
    ax.set_xlabel("points of score lost when the column is shuffled")
    return figure
