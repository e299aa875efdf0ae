"""Cross-validated search as a race: all candidates meet the first folds, and only the good go on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.threads import workers
from separatrix.models.common.family import Diverged, Family, FoldFits, Grid
from separatrix.records.training import ENDED_WELL, Tried
from separatrix.search.ahead import Ahead
from separatrix.search.measures import Measure
from separatrix.search.trials import Job, Runner, Trial

SAMPLE = -1  # stands for the first fold with only a sample of its training rows
WIDEN_AT_MOST = 1000  # times the end of an automatic list
WIDEN_LARGE_AT_MOST = 10  # on a large table, where an SVM takes twice as long with each step of C
SAMPLE_DOUBT = 0.005  # what a candidate may trail by on a sample, and still win on all the rows


@dataclass(eq=False)
class Candidate:
    grid: Grid
    choice: dict[str, Any]  # a value for each of the grid's axes
    trials: dict[int, Trial] = field(default_factory=dict)  # by fold
    credits: dict[tuple[int, ...], np.ndarray] = field(default_factory=dict)  # by sets of folds
    diverged: bool = False

    @property
    def straight(self) -> bool:
        return any(trial.straight for trial in self.trials.values())


class Path(NamedTuple):
    """Candidates that are fitted in turn on one fold."""

    fold: int
    candidates: list[Candidate]


@dataclass
class Race:
    family: Family
    y: np.ndarray
    train: dict[int, np.ndarray]  # masks by fold, with SAMPLE on a large table
    held: dict[int, np.ndarray]
    measure: Measure
    run: Runner
    candidates: list[Candidate] = field(default_factory=list)
    alive: list[Candidate] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._ahead = Ahead(self.run, workers())

    def credit(self, candidate: Candidate, folds: Sequence[int]) -> np.ndarray:
        """Each held-out row's contribution to the candidate's score on these folds."""
        key = tuple(folds)
        if key not in candidate.credits:
            truth = [self.y[self.held[fold]] for fold in folds]
            scores = [candidate.trials[fold].scores for fold in folds]
            candidate.credits[key] = self.measure.credit(truth, scores)
        return candidate.credits[key]

    def score(self, candidate: Candidate, folds: Sequence[int]) -> float:
        """Higher is better."""
        # Rounded, so that equal counts of right answers compare equal.
        return round(float(self.credit(candidate, folds).sum()), 12)

    def level(self, best: float, folds: Sequence[int]) -> float:
        """The lowest score that ties with the best one."""
        rows = int(np.any([self.held[fold] for fold in folds], axis=0).sum())
        return self.measure.level(best, rows)

    def ranked(self, candidates: list[Candidate], folds: Sequence[int]) -> list[Candidate]:
        """Best first, with all that tie for the lead ordered from the simplest."""
        scores = {candidate: self.score(candidate, folds) for candidate in candidates}
        level = self.level(max(scores.values(), default=0), folds)
        return sorted(
            candidates, key=lambda c: (-min(scores[c], level), self.family.complexity(c.choice))
        )

    def _paths(self, folds: Sequence[int]) -> list[Path]:
        """What the candidates still lack. The most complex fits take longest, so they come first."""
        along = self.family.traits.path
        paths: dict[tuple[int, str], Path] = {}
        for candidate, fold in product(self.alive, folds):
            if fold not in candidate.trials:
                rest = {key: value for key, value in candidate.choice.items() if key != along}
                paths.setdefault((fold, repr(rest)), Path(fold, [])).candidates.append(candidate)
        for path in paths.values():
            path.candidates.sort(key=lambda candidate: candidate.choice.get(along or "", 0))
        return sorted(
            paths.values(),
            key=lambda path: self.family.complexity(path.candidates[-1].choice),
            reverse=True,
        )

    def _job(self, path: Path) -> Job:
        choices = [candidate.choice for candidate in path.candidates]
        return Job(self.family, choices, self.train[path.fold], self.held[path.fold])

    def evaluate(self, folds: Sequence[int]) -> None:
        paths = self._paths(folds)
        # Few outlast the sample, so nothing is begun for them yet.
        next_folds = [] if SAMPLE in folds else sorted(self.held.keys() - {SAMPLE, *folds})
        later = [self._job(path) for fold in next_folds for path in self._paths([fold])]
        outcomes = self._ahead.run(list(map(self._job, paths)), later)
        for path, outcome in zip(paths, outcomes, strict=True):
            for candidate, trial in zip(path.candidates, outcome, strict=True):
                if trial is None:
                    candidate.diverged = True
                else:
                    candidate.trials[path.fold] = trial
        self.alive = [candidate for candidate in self.alive if not candidate.diverged]
        if not self.alive:
            raise Diverged(f"Every {self.family.name} fit")

    def behind(
        self, rival: Candidate, leader: Candidate, folds: Sequence[int], errors: float
    ) -> bool:
        """Whether it trails by more than a tie and this many standard errors, on the same rows."""
        gaps = self.credit(leader, folds) - self.credit(rival, folds)
        doubt = errors * np.std(gaps) * np.sqrt(len(gaps)) + SAMPLE_DOUBT * (SAMPLE in folds)
        return bool(self.score(rival, folds) + doubt < self.level(self.score(leader, folds), folds))

    def widen(self, folds: Sequence[int]) -> bool:
        """Add the next value past an automatic list's end, if the best candidate lies there."""
        best, added = self.ranked(self.alive, folds)[0], False
        reach = WIDEN_LARGE_AT_MOST if SAMPLE in self.held else WIDEN_AT_MOST
        for key, factor in best.grid.widen.items():
            value, listed = best.choice[key], best.grid.axes[key]
            for step, end in ((factor, max(listed)), (1 / factor, min(listed))):
                beyond = np.log(value / end) / np.log(step)
                if not -0.1 < beyond < np.log(reach) / np.log(factor) - 0.1:
                    continue
                values = best.choice | {key: float(f"{value * step:.2g}")}
                # Level with a rival further in, the best lies on a plateau and not on a slope.
                inner = [
                    c
                    for c in self.alive
                    if c.grid is best.grid and (c.choice[key] - value) * (step - 1) < 0
                ]
                slope = all(self.behind(rival, best, folds, errors=1) for rival in inner)
                if slope and all(c.choice != values for c in self.candidates):
                    self.candidates.append(Candidate(best.grid, values))
                    self.alive.append(self.candidates[-1])
                    added = True
        return added

    def prune(self, folds: Sequence[int], places: int) -> None:
        """Drop those clearly behind on the same rows, and all beyond `places`.

        The best straight and the best curved candidate always stay: the verdict compares them.
        """
        ranked = self.ranked(self.alive, folds)
        leader = max(ranked, key=lambda candidate: self.score(candidate, folds))
        hopeful = [rival for rival in ranked if not self.behind(rival, leader, folds, errors=2)]
        kept = [leader, *hopeful[:places]]
        kept += [best for straight in (True, False) if (best := self.best_of(straight, folds))]
        self.alive = [candidate for candidate in self.alive if candidate in kept]

    def best_of(self, straight: bool, folds: Sequence[int]) -> Candidate | None:
        return next(
            iter(self.ranked([c for c in self.alive if c.straight == straight], folds)), None
        )

    def winner(self, grids: list[Grid]) -> Candidate:
        for grid in grids:
            combinations = (
                dict(zip(grid.axes, values, strict=True)) for values in product(*grid.axes.values())
            )
            self.candidates += [Candidate(grid, values) for values in combinations]
        self.alive, entered = list(self.candidates), len(self.candidates)
        folds = [fold for fold in self.held if fold != SAMPLE]
        if SAMPLE in self.held and entered > 8:
            self.evaluate([SAMPLE])
            self.prune([SAMPLE], max(entered // 7, 4))
        # Small folds say little each, so more of them are seen before anything is dropped.
        # Under a balanced metric a fold is about as large as its rare classes make it.
        large = 1 / np.sum(self.measure.task.shares(self.y[self.held[0]]) ** 2) > 499.5
        first, second = (1, 2) if large else (2, 5)
        # Large folds are costly too, so fewer go on.
        first_places = max(entered // (12 if large else 6), 3)
        for seen, places in ((first, first_places), (second, 2), (len(folds), 0)):
            self.evaluate(folds[:seen])
            while self.widen(folds[:seen]):
                self.evaluate(folds[:seen])
            if seen < len(folds):
                self.prune(folds[:seen], places)
        return self.ranked(self.alive, folds)[0]

    def fold_fits(self, candidate: Candidate, even: bool) -> FoldFits:
        """`even` says whether each row of the table was fitted on by as many folds as any other."""
        folds = [fold for fold in self.held if fold != SAMPLE]
        rows = round(float(np.mean([self.train[fold].sum() for fold in folds])))
        kept = [fit for fold in folds if (fit := candidate.trials[fold].fit)]
        return FoldFits(rows, kept if even else [])

    def outcome(self, candidate: Candidate) -> Tried:
        folds = [fold for fold in candidate.trials if fold != SAMPLE]
        converged = all(trial.status in ENDED_WELL for trial in candidate.trials.values())
        if candidate.diverged:
            return Tried(candidate.choice, None, len(folds), "diverged", converged)
        score = self.measure.shown(self.score(candidate, folds or [SAMPLE]))
        finished = candidate in self.alive
        return Tried(
            candidate.choice, score, len(folds), "finished" if finished else "dropped", converged
        )
