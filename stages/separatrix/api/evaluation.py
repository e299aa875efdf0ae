"""Are a workspace's models still right? Their scores on new rows, and the columns that moved."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from separatrix.api.last_run import Run
from separatrix.assess.drift import class_shift, moved_columns
from separatrix.assess.number_scores import error_sheet
from separatrix.assess.scores import CLEARLY, score_sheet
from separatrix.core.groups import independent_rows
from separatrix.encoding import new_rows
from separatrix.encoding.ties import copies_among, groups_in
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.trained import Model
from separatrix.reading.read import about
from separatrix.records.dataset import Part
from separatrix.records.evaluation import Evaluation, Scores, Sheet
from separatrix.records.notes import Unlabelled
from separatrix.tasks.probability import log_softmax


class Scored(NamedTuple):
    sheet: Sheet
    loss: float  # log loss, or for a number the absolute error
    variance: float  # of that mean


def _scored(model: Model, part: Part) -> Scored:
    sheet: Sheet
    scores = model.scores(part.x)
    predicted = model.answers(scores)
    if isinstance(model, Regressor):
        sheet = error_sheet(part, predicted, [], model.spread.around(part.x, predicted))
        losses = np.abs(part.y - predicted)
    else:
        logs = log_softmax(model.calibration.logits(scores))
        sheet = score_sheet(part.y, part.groups, predicted, logs, None)
        losses = model.losses(scores, part.y)
    return Scored(sheet, losses.mean(), losses.var() / independent_rows(part.groups))


def _scores(model: Model, new: Part, test: Part) -> Scores:
    """The loss tells the change, since a low threshold can leave accuracy blind to it."""
    now, reported = _scored(model, new), _scored(model, test)
    rise = now.loss - reported.loss
    # A few rows show little of their own spread, so the report's stands in for it.
    like_report = reported.variance * len(test.y) / len(new.y)
    if abs(rise) <= CLEARLY * np.sqrt(reported.variance + max(now.variance, like_report)):
        return Scores(now.sheet, reported.sheet, None)
    return Scores(now.sheet, reported.sheet, "worse" if rise > 0 else "better")


def evaluate(run: Run, path: Path, lead: str | None) -> Evaluation:
    """Rows without a label count for drift alone."""
    recipe, classes = run.schema.recipe, run.schema.classes
    with about(path):
        table, encoded, y, known, notes = new_rows.read_whole(run.schema, path)
    rows = np.arange(table.rows)
    groups = groups_in(table, recipe.tying, rows, copies_among(encoded.x, recipe.features))
    new = Part(encoded.x, y, rows + 1, groups, {})
    labelled = new.take(known)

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
        class_shift=class_shift(train, labelled, len(classes)) if models and classes else None,
        notes=[*run.cautions(lead or run.names[0]), *notes],
    )
