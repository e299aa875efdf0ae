"""What `separatrix evaluate` found, for a terminal and for a program."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.evaluation import Evaluation, Scores
from separatrix.records.findings import ScoreSheet
from separatrix.render.notes import COLUMNS_NAMED
from separatrix.render.wording import interval, shown

CHANGES = {"worse": "It has got worse", "better": "It does better here", None: "No clear change"}
KEYS = ("accuracy", "balanced_accuracy", "roc_auc", "log_loss", "cost")


def _figures(sheet: ScoreSheet, costs: list[float] | None) -> dict[str, Any]:
    figures = {key: getattr(sheet, key) for key in KEYS if key != "cost"}
    cost = sheet.cost(costs) if costs else None
    return figures | {"cost": cost, "accuracy_interval": sheet.interval}


def as_json(found: Evaluation) -> str:
    """The leading model's figures at the top; null where there are no labels, or no costs."""
    models = {
        name: _figures(each.now, found.costs)
        | {"change": each.change, "report": _figures(each.reported, found.costs)}
        for name, each in found.scores.items()
    }
    content = {"rows": found.rows, "labelled_rows": found.labelled_rows, "model": found.lead}
    content |= models.get(found.lead or "", dict.fromkeys(KEYS))
    return json.dumps(content | {"drift": found.moved_columns, "models": models}, indent=2)


def _row(title: str, sheet: ScoreSheet, costs: list[float] | None) -> list[str]:
    rows = int(np.sum(sheet.confusion))
    cells = [title, f"{rows:,}", shown(sheet.accuracy), interval(sheet.interval)]
    cells += [shown(sheet.balanced_accuracy), shown(sheet.roc_auc, ".3f"), f"{sheet.log_loss:.3f}"]
    return [*cells, f"{sheet.cost(costs) / rows:,.3g}"] if costs else cells


def _table(found: Evaluation) -> Iterator[str]:
    header = ["", "Rows", "Accuracy", "95% interval", "Balanced", "ROC AUC", "Log loss"]
    rows = [[*header, "Cost a row"] if found.costs else header]
    for name, each in found.scores.items():
        rows.append(_row(MODELS[name].title, each.now, found.costs))
        rows.append(_row("  in the report", each.reported, found.costs))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])


def _change(phrase: str, scores: Scores) -> str:
    now, reported = scores.now, scores.reported
    return (
        f"{CHANGES[scores.change]}: {phrase} has a log loss of {now.log_loss:.3f} on these rows, "
        f"against {reported.log_loss:.3f} in the report."
    )


def as_text(found: Evaluation) -> str:
    lines = [f"{found.rows:,} rows without labels, so there are no scores."]
    if found.scores:
        lines = [*_table(found), ""]
    if found.lead in found.scores:
        lines.append(_change(MODELS[found.lead].phrase, found.scores[found.lead]))
    if shift := found.class_shift:
        name = quoted(found.classes[shift.index])
        lines.append(
            f"{name} was {shift.before:.1%} of the training rows and is {shift.after:.1%} of these."
        )
    if found.moved_columns:
        lines.append(
            f"Columns that have drifted, most first: {listing(found.moved_columns, COLUMNS_NAMED)}."
        )
    else:
        lines.append("No column has drifted.")
    return "\n".join(lines)
