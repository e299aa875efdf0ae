"""Are a workspace's models still right? Their scores on new rows, and the columns that moved."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from separatrix.api.last_run import Run
from separatrix.assess.drift import class_shift, moved_columns
from separatrix.assess.scores import score_sheet
from separatrix.core.groups import independent_rows
from separatrix.encoding import new_rows
from separatrix.encoding.labels import places_among_classes
from separatrix.encoding.ties import copies_among, groups_in
from separatrix.models.common.classifier import Classifier
from separatrix.reading.read import about
from separatrix.records.dataset import Part
from separatrix.records.evaluation import Evaluation, Scores
from separatrix.records.findings import ScoreSheet
from separatrix.records.notes import Unlabelled
from separatrix.tasks.probability import log_softmax

CLEARLY = 2.5  # standard errors


class Scored(NamedTuple):
    sheet: ScoreSheet
    variance: float  # of its log loss


def _scored(model: Classifier[Any], part: Part) -> Scored:
    logits = model.logits(part.x)
    logs = log_softmax(logits)
    sheet = score_sheet(part.y, part.groups, model.decision.choose(logits), logs, None)
    return Scored(sheet, logs[np.arange(len(logs)), part.y].var() / independent_rows(part.groups))


def _scores(model: Classifier[Any], new: Part, test: Part) -> Scores:
    """Log loss tells the change, since a low threshold can leave accuracy blind to it."""
    now, reported = _scored(model, new), _scored(model, test)
    rise = now.sheet.log_loss - reported.sheet.log_loss
    # A few rows show little of their own spread, so the report's stands in for it.
    like_report = reported.variance * len(test.y) / len(new.y)
    if abs(rise) <= CLEARLY * np.sqrt(reported.variance + max(now.variance, like_report)):
        return Scores(now.sheet, reported.sheet, None)
    return Scores(now.sheet, reported.sheet, "worse" if rise > 0 else "better")


def evaluate(run: Run, path: Path, lead: str | None) -> Evaluation:
    """Rows without a label count for drift alone."""
    recipe, classes = run.schema.recipe, run.schema.classes
    with about(path):
        table, encoded, notes = new_rows.read_whole(recipe, path)
        y = np.full(table.rows, -1)
        if recipe.label in table.columns:
            y = places_among_classes(recipe.label, table.columns[recipe.label], classes)
    rows = np.arange(table.rows)
    groups = groups_in(table, recipe.tying, rows, copies_among(encoded.x, recipe.features))
    new = Part(encoded.x, y, rows + 1, groups, {})
    labelled = new.take(np.flatnonzero(y >= 0))

    train, test = run.rows()
    models = {name: run.model(name) for name in run.names if len(labelled.y)}
    if 0 < len(labelled.y) < table.rows:
        notes.append(Unlabelled(table.rows - len(labelled.y)))
    return Evaluation(
        classes=classes,
        lead=lead,
        rows=table.rows,
        labelled_rows=len(labelled.y),
        costs=run.advice.costs,
        scores={name: _scores(m, labelled, test) for name, m in models.items()},
        moved_columns=moved_columns(train, new, recipe.features),
        class_shift=class_shift(train, labelled, len(classes)) if models else None,
        notes=[*run.cautions(lead or run.names[0]), *notes],
    )
