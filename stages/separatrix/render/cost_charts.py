"""Charts of what each threshold between two classes would catch and cost."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from separatrix.models.catalogue import MODELS
from separatrix.records.findings import ClassFindings
from separatrix.render.charts import chart
from separatrix.render.costs import Tradeoff, amount
from separatrix.render.style import GREY, INK
from separatrix.tasks.decision import Decision


def _line(title: str, colour: str, line: tuple[Any, Any], in_use: tuple[float, float]) -> Any:
    _, ax = chart(title)
    ax.plot(*line, color=colour)
    ax.plot(*in_use, "o", markersize=9, fillstyle="none", color=INK, clip_on=False)
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def _shares(ax: Any, across: str, up: str, by_chance: tuple[float, float]) -> Figure:
    ax.plot([0, 1], by_chance, color=GREY, linewidth=0.7, linestyle="dashed")
    ax.set(xlabel=across, ylabel=up, ylim=(0, 1.03))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    figure: Figure = ax.figure
    return figure


def threshold_figures(findings: ClassFindings) -> Iterator[tuple[str, Figure]]:
    watched, lead = findings.watched, findings.verdict.lead
    if watched is None or not findings.cuts:
        return
    colour, sheet = MODELS[lead].colour, findings.scores[lead]
    tradeoff = Tradeoff.of(findings)
    rows, total = tradeoff.flagged[-1], tradeoff.caught[-1]
    recall, acted_on = tradeoff.caught / total, tradeoff.flagged / rows
    alarms = np.array(sheet.confusion)[:, watched]
    recall_in_use = alarms[watched] / total

    in_use = recall_in_use, alarms[watched] / max(alarms.sum(), 1)
    ax = _line("Precision and recall", colour, (recall, tradeoff.caught / tradeoff.flagged), in_use)
    yield (
        "precision_recall",
        _shares(ax, "share caught", "alarms that are right", (total / rows,) * 2),
    )

    ax = _line(
        "Gains", colour, ([0, *acted_on], [0, *recall]), (alarms.sum() / rows, recall_in_use)
    )
    yield "gains", _shares(ax, "rows acted on, likeliest first", "share caught", (0, 1))

    if costs := findings.costs:
        line = tradeoff.threshold, tradeoff.cost(costs[watched], costs[1 - watched])
        threshold = Decision(findings.decisions[lead]).threshold(watched)
        ax = _line("Cost by threshold", colour, line, (threshold, sheet.cost(costs)))
        ax.set(xlabel="threshold", ylim=(0, None))
        ax.yaxis.set_major_formatter(FuncFormatter(lambda cost, _: amount(cost)))
        yield "cost", ax.figure
