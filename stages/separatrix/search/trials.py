"""The unit of work in a search: some fits on one fold."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from separatrix.models.common.family import Diverged, Family, Fit, Rows
from separatrix.records.training import Choice

SCHEDULER = "SEPARATRIX_SCHEDULER"  # the variable that names a Dask scheduler
LANDMARKS = 256


class Job(NamedTuple):
    family: Family
    choices: list[Choice]  # in order; each fit may start from the one before
    train: np.ndarray  # masks over the rows
    held: np.ndarray


class Trial(NamedTuple):
    scores: np.ndarray  # held-out rows × classes
    landmarks: np.ndarray  # the same for `landmark_rows`
    straight: bool
    status: str
    fit: Fit | None  # only if the family averages its folds


Outcome = list[Trial | None]  # None where a fit diverged
Runner = Callable[[list[Job]], list[Outcome]]


def landmark_rows(train: np.ndarray) -> np.ndarray:
    """A few of the rows that a fold is fitted on, where its scores can be set beside a refit's."""
    fitted = np.flatnonzero(train)
    return fitted[:: len(fitted) // LANDMARKS + 1]


def run_job(rows: Rows, job: Job) -> Outcome:
    fold = rows._replace(weight=rows.weight * job.train)
    held = np.flatnonzero(job.held)
    attempt = job.family.path(fold, np.concatenate([held, landmark_rows(job.train)]))
    trials = Outcome()
    for choice in job.choices:
        try:
            with np.errstate(all="ignore"):
                scores, straight, status, fit = attempt(choice)
                scores = scores.astype(np.float32)
        except Diverged:
            trials.append(None)
            continue
        kept = replace(fit, warm=None) if fit and job.family.traits.averaged else None
        held_out, landmarks = np.split(scores, [len(held)])
        trial = Trial(held_out, landmarks, straight, str(status), kept)
        trials.append(trial if np.isfinite(scores).all() else None)
    return trials
