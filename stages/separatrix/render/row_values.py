"""The drawn rows' values as the file had them, rebuilt from the models' inputs.

A column that was left out therefore cannot appear.
"""

from typing import NamedTuple

import numpy as np

from separatrix.records.features import Feature, spans
from separatrix.records.findings import Findings
from separatrix.render.results import Results

COLUMNS = 12
CELLS = 20_000
LONGEST = 300  # characters


class ColumnValues(NamedTuple):
    """Each distinct text is stored once, so long categories do not swell the page."""

    name: str
    texts: list[str]
    codes: list[int]


def _column_values(feature: Feature, inputs: np.ndarray) -> ColumnValues:
    distinct, codes = np.unique(inputs, axis=0, return_inverse=True)
    texts = [t if len(t) <= LONGEST else f"{t[:LONGEST]}…" for t in feature.written(distinct)]
    return ColumnValues(feature.name, texts, codes.tolist())


def row_values(results: Results[Findings]) -> tuple[list[ColumnValues], int]:
    """The most important columns, and how many are left. None at all unless they were asked for."""
    if not results.settings.row_values:
        return [], 0
    rows, features = results.rows, results.table.features
    own = [
        (f, span) for f, span in zip(features, spans(features), strict=True) if f.name == f.column
    ]
    count = min(COLUMNS, CELLS // len(rows.y))
    if len(own) > count:
        ranks = {entry.column: i for i, entry in enumerate(results.findings.importance)}
        own.sort(key=lambda pair: ranks.get(pair[0].column, len(features)))
    columns = [_column_values(feature, rows.x[:, span]) for feature, span in own[:count]]
    return columns, len(own) - len(columns)
