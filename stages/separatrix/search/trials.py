"""The unit of work in a search: some fits on one fold."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from separatrix.models.common.family import Diverged, Family, Rows
from separatrix.records.training import Choice

SCHEDULER = "SEPARATRIX_SCHEDULER"  # the variable that names a Dask scheduler


class Job(NamedTuple):
    family: Family
    choices: list[Choice]  # in order; each fit may start from the one before
    train: np.ndarray  # masks over the rows
    held: np.ndarray


class Trial(NamedTuple):
    scores: np.ndarray  # held-out rows × classes
    straight: bool
    status: str


Outcome = list[Trial | None]  # None where a fit diverged
Runner = Callable[[list[Job]], list[Outcome]]


def run_job(rows: Rows, job: Job) -> Outcome:
    fold, held = rows._replace(weight=rows.weight * job.train), rows.x[job.held]
    fit, trials = None, Outcome()
    for choice in job.choices:
        try:
            with np.errstate(all="ignore"):
                fit = job.family.fit(fold, choice, fit)
                scores = fit.scorer.scores(held).astype(np.float32)
        except Diverged:
            trials.append(None)
        else:
            finite = np.isfinite(scores).all()
            trials.append(Trial(scores, fit.scorer.straight, str(fit.status)) if finite else None)
    return trials
