"""A training stage: search on folds, make the final model, and calibrate it."""

import hashlib
from typing import Any

import msgspec
import numpy as np

from separatrix.core.progress import progress
from separatrix.core.sampling import by_appearance, sample
from separatrix.models.common.classifier import Classifier, Trained
from separatrix.models.common.family import TEXTBOOK_SOLVERS, Family, Rows
from separatrix.models.common.scorer import Scorer
from separatrix.records import store
from separatrix.records.dataset import TrainingTable
from separatrix.records.training import Folds, Forward, OutOfFold, Search, measure_for
from separatrix.search.folds import latest_rows, make_folds
from separatrix.search.measures import Measure
from separatrix.search.race import SAMPLE, Candidate, Race
from separatrix.search.rescaling import Rescaling
from separatrix.search.runner import runner
from separatrix.search.settings import SearchSettings
from separatrix.search.trials import Job, landmark_rows
from separatrix.tasks.calibration import Calibration
from separatrix.tasks.classification import Classification
from separatrix.tasks.decision import Decision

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


def _textbook_decision(calibration: Calibration) -> Decision:
    """Undoes the intercepts, so that the method predicts as it does in the book."""
    return Decision(np.exp(-np.array(calibration.intercepts)).tolist())


def train(
    family: Family, table: TrainingTable, settings: SearchSettings, seed: int
) -> Trained[Any]:
    classes = len(table.classes)
    task = Classification.for_labels(
        table.train.y, classes, settings.metric, settings.class_weight, family.traits.hinge
    )
    measure = Measure(measure_for(settings.metric), task)
    # Numbered by first appearance, classes train the same whatever they are called.
    order = by_appearance(table.train.y, classes)
    y = order[table.train.y]
    rows = Rows(table.train.x, y, task.training_weights(y), classes)

    rng = np.random.default_rng([seed, 1])
    folds = make_folds(table.train, table.facts.split_by, settings, rng)
    searched = rows.take(folds.rows) if len(folds.rows) < len(y) else rows
    masks = _masks(folds, searched.y, family.traits.sampled, rng)
    with progress(f"{family.name} search", "fits") as count, runner(searched, count) as run:
        race = Race(family, searched.y, *masks, measure, run)
        best = race.winner(family.grids(searched.x))
        forward = _forward(race, best, table, folds)
    # Forward folds never train on the latest rows, and those of a sample miss most rows.
    even = searched is rows and table.facts.split_by != "time"
    with progress(f"{family.name} fit on {len(y):,} rows"), np.errstate(all="ignore"):
        fit = family.final(rows, best.choice, race.fold_fits(best, even))

    rescaling = _rescaling(best, folds, searched.x, fit.scorer)
    out_of_fold = _out_of_fold(race, best, folds, order, forward, rescaling)
    calibration = task.calibration(out_of_fold.chosen, folds, table.train.y)
    textbook = family.solver in TEXTBOOK_SOLVERS
    decision = _textbook_decision(calibration) if textbook else task.decision(table.train.y)
    search = Search(
        solver=family.solver,
        metric=settings.metric,
        choice=best.choice,
        score=measure.shown(race.score(best, range(len(folds.held)))),
        status=str(fit.status),
        fit=fit.facts,
        rows=len(folds.rows),
        tried=[race.outcome(candidate) for candidate in race.candidates],
    )
    return Trained(
        fingerprint=table.schema.fingerprint,
        stamp=hashlib.sha256(msgspec.json.encode([search, calibration, decision])).hexdigest()[:16],
        model=Classifier(fit.scorer, order.tolist(), calibration, decision),
        overstates_rare=False,
        task=task,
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
