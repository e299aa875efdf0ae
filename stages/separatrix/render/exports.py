"""The text files that follow from the summary alone: Markdown, metrics and plot data."""

import json
from typing import Any

import msgspec
import numpy as np

from separatrix.records.summary import AnySummary, ClassSummary
from separatrix.render.amounts import range_names
from separatrix.render.document import markdown
from separatrix.render.metrics import metrics
from separatrix.render.sections import document

FULL_CONFUSION_UP_TO = 12  # classes; past that, empty cells are left out


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, allow_nan=False, ensure_ascii=False, indent=indent)


def _lines(records: list[dict[str, Any]]) -> str:
    """One record a line, which keeps a git diff readable."""
    return "[\n" + ",\n".join(map(_json, records)) + "\n]\n"


def _confusion_cells(counts: list[list[int]], classes: list[str]) -> list[dict[str, Any]]:
    return [
        {"actual": classes[actual], "predicted": classes[called], "rows": counts[actual][called]}
        for actual, called in np.ndindex(len(classes), len(classes))
        if counts[actual][called] or len(classes) <= FULL_CONFUSION_UP_TO
    ]


def _kinds(summary: AnySummary) -> list[str]:
    """What the confusion counts go by."""
    if isinstance(summary, ClassSummary):
        return summary.classes
    return range_names(summary.findings.edges)


def text_files(summary: AnySummary) -> dict[str, str]:
    """By path within `reports/`. Plot data is JSON, so that no class can be taken for a formula."""
    content = {
        "summary.json": _lines_by_field(summary),
        "metrics.json": _json(metrics(summary), indent=2) + "\n",
        "report.md": markdown(document(summary)),
    }
    for name, sheet in summary.findings.scores.items():
        cells = _confusion_cells(sheet.confusion, _kinds(summary))
        content[f"plots/confusion_{name}.json"] = _lines(cells)
    for name, points in summary.losses.items():
        content[f"plots/curve_{name}.json"] = _lines([point._asdict() for point in points])
    return content


def _lines_by_field(summary: AnySummary) -> str:
    """A field a line: the file is for programs, and should not crowd a git diff."""
    fields = msgspec.to_builtins(summary)
    return "{\n" + ",\n".join(f"{_json(key)}: {_json(fields[key])}" for key in fields) + "\n}\n"
