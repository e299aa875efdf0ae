"""Fold scores, from the out-of-fold class scores that training stored."""

from typing import Any

import numpy as np

from separatrix.models.common.classifier import Trained
from separatrix.records.findings import CrossValidation, FoldFacts


def fold_facts(trained: Trained[Any], y: np.ndarray) -> FoldFacts:
    """`y` is for all the training rows."""
    task, folds = trained.task, trained.out_of_fold.folds
    answer = task.baseline(y)
    return FoldFacts(
        held_rows=float(folds.held.sum(axis=1).mean()),
        train_rows=float(folds.train.sum(axis=1).mean()),
        guessing=[task.score(y[rows], answer) for rows in folds.held_rows()],
    )


def cross_validate(trained: Trained[Any], y: np.ndarray) -> CrossValidation:
    task, stored, decision = trained.task, trained.out_of_fold, trained.model.decision

    def by_fold(scores: list[np.ndarray]) -> list[float]:
        folds = zip(stored.folds.held_rows(), scores, strict=True)
        return [task.score(y[rows], decision.choose(each)) for rows, each in folds]

    chosen = by_fold(stored.chosen)
    scored, first = stored.folds.once()
    return CrossValidation(
        # Rounded, so that equal counts of right answers compare equal.
        score=round(float(np.mean(chosen)), 12),
        by_fold=chosen,
        straight=by_fold(stored.straight) if stored.straight else None,
        curved=by_fold(stored.curved) if stored.curved else None,
        chance_p=task.chance_p(y[scored], decision.choose(np.concatenate(stored.chosen)[first])),
        candidates=len(trained.search.tried),
    )
