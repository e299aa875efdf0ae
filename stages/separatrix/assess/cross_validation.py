"""Fold scores, from the out-of-fold class scores that training stored."""

from typing import Any

import numpy as np

from separatrix.assess.scores import CLEARLY
from separatrix.core.groups import independent_rows
from separatrix.models.common.trained import Trained
from separatrix.records.dataset import Part
from separatrix.records.findings import CrossValidation, FoldFacts, LaterRows
from separatrix.records.training import Folds
from separatrix.tasks.task import Task


def fold_facts(trained: Trained[Any], train: Part, forward: bool = False) -> FoldFacts:
    task, folds = trained.task, trained.out_of_fold.folds
    truth = [train.y[rows] for rows in folds.held_rows()]
    answer = task.baseline(np.concatenate(truth))
    groups = train.groups[folds.rows]
    return FoldFacts(
        held_rows=float(np.mean([independent_rows(groups[mask]) for mask in folds.held])),
        train_rows=float(np.mean([independent_rows(groups[mask]) for mask in folds.train])),
        guessing=task.fold_scores(truth, [np.full(len(y), answer) for y in truth]),
        forward=forward,
    )


def calibrated_fold_scores(
    task: Task, scores: list[np.ndarray], folds: Folds, y: np.ndarray
) -> list[float]:
    """For held-out scores that have no calibration yet. `y` is for all the training rows."""
    truth = [y[rows] for rows in folds.held_rows()]
    return task.fold_scores(truth, task.held_out_answers(scores, folds, y))


def cross_validate(trained: Trained[Any], train: Part) -> CrossValidation:
    """Held-out rows are calibrated and decided as new rows will be."""
    task, stored, model = trained.task, trained.out_of_fold, trained.model
    truth = [train.y[rows] for rows in stored.folds.held_rows()]

    def rival(scores: list[np.ndarray] | None) -> list[float] | None:
        if scores is None:
            return None
        return calibrated_fold_scores(task, scores, stored.folds, train.y)

    predicted = list(map(model.answers, stored.chosen))
    by_fold = task.fold_scores(truth, predicted)
    scored, first = stored.folds.once()
    return CrossValidation(
        # Rounded, so that equal counts of right answers compare equal.
        score=round(float(np.mean(by_fold)), 12),
        by_fold=by_fold,
        straight=rival(stored.straight),
        curved=rival(stored.curved),
        chance_p=task.chance_p(
            train.y[scored], np.concatenate(predicted)[first], train.groups[scored]
        ),
        candidates=len(trained.search.tried),
        loss=float(model.losses(np.concatenate(stored.chosen), np.concatenate(truth)).mean()),
    )


def later_rows(
    trained: Trained[Any], train: Part, usual: CrossValidation, margin: float
) -> list[LaterRows]:
    """The date columns by which the latest rows score clearly under the shuffled folds."""
    task, model, found = trained.task, trained.model, []
    for forward in trained.out_of_fold.forward:
        y = train.y[forward.rows]
        predicted = model.answers(forward.scores)
        score = task.score(y, predicted)
        companions = len(y) / independent_rows(train.groups[forward.rows])
        error = task.score_error(y, predicted, usual.score) * np.sqrt(companions)
        if usual.score - score > max(CLEARLY * error, margin):
            found.append(LaterRows(forward.column, score, len(y)))
    return found
