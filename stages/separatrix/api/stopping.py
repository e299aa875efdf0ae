"""For an estimator that leaves its number of steps to cross-validation."""

from typing import Any

import numpy as np

from separatrix.core.sampling import deal
from separatrix.core.threads import in_threads
from separatrix.models.common.family import Family, Fit, Grid, Rows
from separatrix.search.measures import ClassMeasure, Measure, SquaredError
from separatrix.search.race import Race
from separatrix.search.trials import Job, Outcome, run_job
from separatrix.tasks.classification import Classification
from separatrix.tasks.regression import Regression

FOLDS = 5


def _measure(rows: Rows) -> Measure:
    if rows.numeric:
        return SquaredError(Regression(0.0, 1.0))
    return ClassMeasure(
        "log_loss", Classification.for_labels(rows.y, rows.classes, "log_loss", "none")
    )


def fit_by_folds(family: Family, rows: Rows, grid: Grid) -> tuple[dict[str, Any], Fit]:
    """The choice with the lowest held-out loss, and the model that the pipeline would make."""
    rows = rows.take(np.flatnonzero(rows.weight))
    fold = deal(rows.y, None, np.random.default_rng(0)).place % FOLDS
    held = {number: fold == number for number in range(fold.max() + 1)}
    train = {number: ~mask for number, mask in held.items()}

    def run(jobs: list[Job]) -> list[Outcome]:
        return in_threads(lambda job: run_job(rows, job), jobs)

    race = Race(family, rows.y, train, held, _measure(rows), run)
    best = race.winner([grid])
    return best.choice, family.final(rows, best.choice, race.fold_fits(best, even=True))
