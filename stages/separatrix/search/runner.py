"""Where a search's jobs run: on this machine's threads, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from separatrix.core.threads import in_threads
from separatrix.models.common.family import Rows
from separatrix.search.trials import SCHEDULER, Job, Outcome, Runner, run_job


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
