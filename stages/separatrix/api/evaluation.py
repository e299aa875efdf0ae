"""Are a workspace's models still right? Their scores on new rows, and the columns that moved."""

from pathlib import Path
from typing import Any

import numpy as np

from separatrix.api.last_run import Run
from separatrix.assess.drift import class_shift, moved_columns
from separatrix.assess.scores import score_sheet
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


def _sheet(model: Classifier[Any], part: Part) -> ScoreSheet:
    logits = model.logits(part.x)
    predicted = model.decision.choose(logits)
    return score_sheet(part.y, part.groups, predicted, log_softmax(logits), None)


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
        scores={name: Scores(_sheet(m, labelled), _sheet(m, test)) for name, m in models.items()},
        moved_columns=moved_columns(train, new, recipe.features),
        class_shift=class_shift(train, labelled, len(classes)) if models else None,
        notes=[*run.cautions(lead or run.names[0]), *notes],
    )
