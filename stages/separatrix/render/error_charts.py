"""Charts of a predicted number's errors."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from separatrix.models.catalogue import MODELS
from separatrix.render.charts import chart
from separatrix.render.labels import inches
from separatrix.render.map_frame import TICK_FONT, number_ticks
from separatrix.render.style import GREY

SIZE = (2.9, 2.6)
PERFECT = {"color": GREY, "linewidth": 0.8, "linestyle": "dashed"}
Limits = tuple[float, float]


def limits_for(values: np.ndarray) -> Limits:
    room = 0.05 * np.ptp(values) or 1.0
    return float(values.min() - room), float(values.max() + room)


def _scatter(
    title: str, model: str, x: np.ndarray, y: np.ndarray, across: Limits, up: Limits
) -> tuple[Figure, Any]:
    ticks = number_ticks(*across), number_ticks(*up)
    left = 0.4 + inches(list(ticks[1].values()), TICK_FONT)
    figure, ax = chart(title, left=left, right=0.3, size=SIZE)
    size = float(np.clip(60 / np.sqrt(len(x)), 2.2, 5))
    ax.plot(x, y, "o", color=MODELS[model].colour, markersize=size, markeredgewidth=0, alpha=0.55)
    for axis, its in zip((ax.xaxis, ax.yaxis), ticks, strict=True):
        axis.set_ticks(list(its), list(its.values()), fontsize=TICK_FONT)
    ax.set(xlim=across, ylim=up)
    return figure, ax


def predicted_against_actual(
    title: str, model: str, actual: np.ndarray, predicted: np.ndarray, limits: Limits
) -> Figure:
    figure, ax = _scatter(title, model, actual, predicted, limits, limits)
    ax.plot(limits, limits, **PERFECT)
    ax.set(xlabel="actual", ylabel="predicted")
    return figure


def residuals(
    title: str, model: str, predicted: np.ndarray, errors: np.ndarray, limits: Limits
) -> Figure:
    figure, ax = _scatter(title, model, predicted, errors, limits_for(predicted), limits)
    ax.axhline(0, **PERFECT)
    ax.set(xlabel="predicted", ylabel="actual − predicted")
    return figure
