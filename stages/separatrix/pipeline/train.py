"""A training stage: search on folds, make the final model, and calibrate it."""

import hashlib
from typing import Any

import msgspec
import numpy as np

from separatrix.core.progress import progress
from separatrix.core.sampling import sample
from separatrix.models.common.family import Family
from separatrix.models.common.scorer import Scorer
from separatrix.models.common.trained import Trained
from separatrix.pipeline.goals import goal_for
from separatrix.records import store
from separatrix.records.dataset import TrainingTable
from separatrix.records.training import Folds, Forward, OutOfFold, Search
from separatrix.search.folds import latest_rows, make_folds
from separatrix.search.race import SAMPLE, Candidate, Race
from separatrix.search.rescaling import Rescaling
from separatrix.search.runner import runner
from separatrix.search.settings import SearchSettings
from separatrix.search.trials import Job, landmark_rows

SAMPLE_FROM_ROWS = 4000


def _masks(
    folds: Folds, y: np.ndarray, sampled: bool, rng: np.random.Generator
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    """The rows to fit on and to score, by fold. A large table's race may open on a sample."""
    train, held = dict(enumerate(folds.train)), dict(enumerate(folds.held))
    first = np.flatnonzero(train[0])
    if sampled and len(first) >= SAMPLE_FROM_ROWS:
        chosen = first[sample(y[first], max(len(first) // 4, 2000), rng)]
        train[SAMPLE] = np.isin(np.arange(len(y)), chosen)
        held[SAMPLE] = held[0]
    return train, held


def _rescaling(best: Candidate, folds: Folds, x: np.ndarray, final: Scorer) -> Rescaling:
    """`x` holds the rows that were searched on."""
    rows = np.concatenate([landmark_rows(mask) for mask in folds.train])
    scores = np.concatenate([best.trials[fold].landmarks for fold in range(len(folds.train))])
    return Rescaling.matching(scores, final.scores(x[rows]))


def _out_of_fold(
    race: Race,
    best: Candidate,
    folds: Folds,
    order: np.ndarray,
    forward: list[Forward],
    rescaling: Rescaling,
) -> OutOfFold:
    numbers = range(len(folds.held))

    def shown(scores: np.ndarray) -> np.ndarray:
        return rescaling.apply(scores)[:, order]

    def leader(straight: bool) -> list[np.ndarray] | None:
        found = race.best_of(straight, numbers)
        return [found.trials[fold].scores[:, order] for fold in numbers] if found else None

    return OutOfFold(
        folds,
        chosen=[shown(best.trials[fold].scores) for fold in numbers],
        straight=leader(straight=True),
        curved=leader(straight=False),
        forward=[msgspec.structs.replace(each, scores=shown(each.scores)) for each in forward],
    )


def _forward(race: Race, best: Candidate, table: TrainingTable, folds: Folds) -> list[Forward]:
    """One more fit for each date column, to see whether the scores hold on later rows."""
    if table.facts.split_by == "time":
        return []
    jobs = {
        column: Job(race.family, [best.choice], *masks)
        for column, times in table.train.times.items()
        if (masks := latest_rows(times[folds.rows], race.y))
    }
    outcomes = zip(jobs.items(), race.run(list(jobs.values())), strict=True)
    return [
        Forward(column, folds.rows[job.held], trial.scores)
        for (column, job), (trial,) in outcomes
        if trial
    ]


def train(
    family: Family, table: TrainingTable, settings: SearchSettings, seed: int
) -> Trained[Any]:
    goal = goal_for(family, table, settings)
    rows, measure = goal.rows, goal.measure
    rng = np.random.default_rng([seed, 1])
    folds = make_folds(table.train, table.facts.split_by, settings, rng)
    searched = rows.take(folds.rows) if len(folds.rows) < len(rows.y) else rows
    masks = _masks(folds, searched.y, family.traits.sampled, rng)
    with progress(f"{family.name} search", "fits") as count, runner(searched, count) as run:
        race = Race(family, searched.y, *masks, measure, run)
        best = race.winner(family.grids(searched.x))
        forward = _forward(race, best, table, folds)
    # Forward folds never train on the latest rows, and those of a sample miss most rows.
    even = searched is rows and table.facts.split_by != "time"
    with progress(f"{family.name} fit on {len(rows.y):,} rows"), np.errstate(all="ignore"):
        fit = family.final(rows, best.choice, race.fold_fits(best, even))

    rescaling = _rescaling(best, folds, searched.x, fit.scorer)
    out_of_fold = _out_of_fold(race, best, folds, goal.order, forward, rescaling)
    model = goal.model(fit.scorer, out_of_fold, table.train)
    search = Search(
        solver=family.solver,
        metric=goal.metric,
        choice=best.choice,
        score=measure.shown(race.score(best, range(len(folds.held)))),
        status=str(fit.status),
        fit=fit.facts,
        rows=len(folds.rows),
        tried=[race.outcome(candidate) for candidate in race.candidates],
    )
    return Trained(
        fingerprint=table.schema.fingerprint,
        stamp=hashlib.sha256(msgspec.json.encode([search, model.calibration])).hexdigest()[:16],
        model=model,
        overstates_rare=False,
        task=goal.task,
        search=search,
        out_of_fold=out_of_fold,
        curve=fit.curve,
        frames=list(fit.frames),
        support=fit.support,
    )


def train_and_save(family: Family, settings: SearchSettings, seed: int) -> None:
    trained = train(family, store.load(store.PREPARED, TrainingTable), settings, seed)
    store.save(store.model_path(family.name), trained)
    search = trained.search
    chosen = ", ".join(f"{key}={value}" for key, value in search.choice.items()) or search.solver
    score = f"cross-validated {search.measure} {search.score:.3f}"
    print(f"{family.name}: {chosen}; {score}; {search.status}")
