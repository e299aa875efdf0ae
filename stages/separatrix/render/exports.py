"""The text files that follow from the summary alone: Markdown, metrics and plot data."""

import json
from typing import Any

import msgspec
import numpy as np

from separatrix.records.findings import Overlapping, ScoreSheet, Separable
from separatrix.records.summary import Summary
from separatrix.render.document import markdown
from separatrix.render.sections import document

FULL_CONFUSION_UP_TO = 12  # classes; past that, empty cells are left out


def _scores(cross_validated: float, sheet: ScoreSheet, costs: list[float] | None) -> dict[str, Any]:
    scores = {
        "cv_score": cross_validated,
        "test_accuracy": sheet.accuracy,
        "test_balanced_accuracy": sheet.balanced_accuracy,
        "test_roc_auc": sheet.roc_auc,
        "test_log_loss": sheet.log_loss,
    }
    if costs:
        scores["test_cost"] = sheet.cost(costs)
    return {key: None if value is None else round(value, 5) for key, value in scores.items()}


def metrics(summary: Summary) -> dict[str, dict[str, Any]]:
    findings = summary.findings
    sizes = {
        "rows": summary.total_rows,
        "features": summary.features,
        "classes": len(summary.classes),
    }
    content: dict[str, dict[str, Any]] = {"data": sizes}
    for name, search in summary.searches.items():
        asked = search.metric in ("log_loss", "roc_auc")
        cv_score = search.score if asked else findings.cross_validation[name].score
        fidelity = summary.maps.map[name].fidelity
        content[name] = _scores(cv_score, findings.scores[name], findings.costs) | {
            "map_agreement": round(fidelity.agreement, 5),
            "map_error": round(fidelity.error, 5),
            "converged": search.status == "converged",
            "stop_reason": search.status,
        }
    if trees := findings.reference:
        content["reference"] = _scores(trees.score, trees.sheet, findings.costs)
    content["verdict"] = {
        "recommended": findings.verdict.recommended,
        "linearly_separable": {Separable: True, Overlapping: False}.get(
            type(findings.separability)
        ),
    }
    return content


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


def text_files(summary: Summary) -> dict[str, str]:
    """By path within `reports/`. Plot data is JSON, so that no class can be taken for a formula."""
    content = {
        "summary.json": _lines_by_field(summary),
        "metrics.json": _json(metrics(summary), indent=2) + "\n",
        "report.md": markdown(document(summary)),
    }
    for name, sheet in summary.findings.scores.items():
        cells = _confusion_cells(sheet.confusion, summary.classes)
        content[f"plots/confusion_{name}.json"] = _lines(cells)
    for name, points in summary.losses.items():
        content[f"plots/curve_{name}.json"] = _lines([point._asdict() for point in points])
    return content


def _lines_by_field(summary: Summary) -> str:
    """A field a line: the file is for programs, and should not crowd a git diff."""
    fields = msgspec.to_builtins(summary)
    return "{\n" + ",\n".join(f"{_json(key)}: {_json(fields[key])}" for key in fields) + "\n}\n"
