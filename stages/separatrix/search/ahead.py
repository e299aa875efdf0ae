"""Idle cores start on the folds that a race has yet to reach, without changing what it finds."""

from collections.abc import Sequence

from separatrix.search.trials import Job, Outcome, Runner


def _reused(job: Job, done: Job, outcome: Outcome) -> Outcome | None:
    """What `job` would give, if `done` has settled it to the last digit."""
    if job.train is not done.train or job.held is not done.held:
        return None
    if job.choices == done.choices[: len(job.choices)]:
        return outcome[: len(job.choices)]
    if job.family.traits.one_run and all(choice in done.choices for choice in job.choices):
        return [outcome[done.choices.index(choice)] for choice in job.choices]
    return None


class Ahead:
    def __init__(self, run: Runner, workers: int) -> None:
        self._run, self._workers = run, workers
        self._early: list[tuple[Job, Outcome]] = []

    def _known(self, job: Job) -> Outcome | None:
        return next(filter(None, (_reused(job, *each) for each in self._early)), None)

    def run(self, jobs: Sequence[Job], later: Sequence[Job]) -> list[Outcome]:
        """Of `later`, as many go along as there are workers to spare."""
        known = list(map(self._known, jobs))
        due = [job for job, outcome in zip(jobs, known, strict=True) if outcome is None]
        spare = max(self._workers - len(due), 0) if due else 0
        early = [job for job in later if self._known(job) is None][:spare]
        outcomes = iter(self._run([*due, *early]))
        found = [outcome or next(outcomes) for outcome in known]
        self._early += zip(early, outcomes, strict=True)
        return found
