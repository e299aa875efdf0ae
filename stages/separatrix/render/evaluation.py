"""What `separatrix evaluate` found, for a terminal and for a program."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.evaluation import Evaluation, Scores, Sheet
from separatrix.records.findings import ErrorSheet
from separatrix.render.amounts import amount_of
from separatrix.render.notes import COLUMNS_NAMED
from separatrix.render.wording import interval, shown

CHANGES = {"worse": "It has got worse", "better": "It does better here", None: "No clear change"}
CLASS_KEYS = ("accuracy", "balanced_accuracy", "roc_auc", "log_loss")
NUMBER_KEYS = ("rmse", "mae", "r2", "coverage")


def _figures(sheet: Sheet, costs: list[float] | None) -> dict[str, Any]:
    if isinstance(sheet, ErrorSheet):
        return {key: getattr(sheet, key) for key in NUMBER_KEYS} | {"mae_interval": sheet.interval}
    figures = {key: getattr(sheet, key) for key in CLASS_KEYS}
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
    keys = (*CLASS_KEYS, "cost") if found.classes else NUMBER_KEYS
    content |= models.get(found.lead or "", dict.fromkeys(keys))
    return json.dumps(content | {"drift": found.moved_columns, "models": models}, indent=2)


def _cells(sheet: Sheet, costs: list[float] | None) -> dict[str, str]:
    """By their headers."""
    rows = int(np.sum(sheet.confusion))
    if isinstance(sheet, ErrorSheet):
        return {
            "Rows": f"{rows:,}",
            "MAE": amount_of(sheet.mae),
            "95% interval": " to ".join(amount_of(end, sheet.mae) for end in sheet.interval),
            "RMSE": amount_of(sheet.rmse),
            "R²": shown(sheet.r2),
            "Coverage": shown(sheet.coverage),
        }
    return {
        "Rows": f"{rows:,}",
        "Accuracy": shown(sheet.accuracy),
        "95% interval": interval(sheet.interval),
        "Balanced": shown(sheet.balanced_accuracy),
        "ROC AUC": shown(sheet.roc_auc, ".3f"),
        "Log loss": f"{sheet.log_loss:.3f}",
    } | ({"Cost a row": f"{sheet.cost(costs) / rows:,.3g}"} if costs else {})


def _table(found: Evaluation) -> Iterator[str]:
    rows = []
    for name, each in found.scores.items():
        now, reported = _cells(each.now, found.costs), _cells(each.reported, found.costs)
        rows += [[MODELS[name].title, *now.values()], ["  in the report", *reported.values()]]
    rows.insert(0, ["", *now])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])


def _loss(sheet: Sheet) -> str:
    return amount_of(sheet.mae) if isinstance(sheet, ErrorSheet) else f"{sheet.log_loss:.3f}"


def _change(phrase: str, scores: Scores) -> str:
    kind = "an average error" if isinstance(scores.now, ErrorSheet) else "a log loss"
    return (
        f"{CHANGES[scores.change]}: {phrase} has {kind} of {_loss(scores.now)} on these rows, "
        f"against {_loss(scores.reported)} in the report."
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
