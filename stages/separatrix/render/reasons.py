"""Each row's main reasons, in the table's own terms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from separatrix.records.features import BLANK

REASONS = ("reason_1", "reason_2", "reason_3")
LONGEST_CELL = 60


def _cell(text: str) -> str:
    text = " ".join(text.split()) or BLANK
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"


def _amount(value: float) -> str:
    return (
        f"{value:+,.0f}"
        if abs(value) >= 100
        else f"{value:+.2f}"
        if abs(value) >= 0.01
        else f"{value:+.1g}"
    )


def reasons(values: np.ndarray, cells: Mapping[str, Any]) -> dict[str, list[str]]:
    """`values` is rows × columns, and `cells` has those columns' text, as Arrow arrays.

    The largest come first, for or against. With fewer than three columns the rest are empty.
    """
    names = list(cells)
    largest = np.argsort(-np.abs(values), axis=1, kind="stable")
    worded = {header: [""] * len(values) for header in REASONS}
    for header, columns in zip(REASONS, largest.T, strict=False):
        for column in np.unique(columns):
            rows, name = np.flatnonzero(columns == column), names[column]
            for row, text in zip(rows, cells[name].take(rows).to_pylist(), strict=True):
                worded[header][row] = f"{name} = {_cell(text)} ({_amount(values[row, column])})"
    return worded
