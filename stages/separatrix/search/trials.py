"""The unit of work in a search, and where it runs: this machine's threads, or a Dask cluster."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from separatrix.core.threads import in_threads
from separatrix.models.family import Diverged, Family, Rows, Setting

SCHEDULER = "SEPARATRIX_SCHEDULER"


class Job(NamedTuple):
    family: Family
    settings: list[Setting]  # in order; each fit may start from the one before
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
    for setting in job.settings:
        try:
            with np.errstate(all="ignore"):
                fit = job.family.fit(fold, setting, fit)
                scores = fit.model.scores(held).astype(np.float32)
        except Diverged:
            trials.append(None)
        else:
            finite = np.isfinite(scores).all()
            trials.append(Trial(scores, fit.model.straight, str(fit.status)) if finite else None)
    return trials


@contextmanager
def runner(rows: Rows, count: Callable[[int], object]) -> Iterator[Runner]:
    """`count` is told of finished fits."""
    if address := os.environ.get(SCHEDULER):
        from separatrix.search.cluster import cluster_runner

        with cluster_runner(address, rows, count) as run:
            yield run
        return

    def counted(job: Job) -> Outcome:
        outcome = run_job(rows, job)
        count(len(outcome))
        return outcome

    yield lambda jobs: in_threads(counted, jobs)
