"""A training stage: search on folds, refit on all the training rows, calibrate, save."""

from dataclasses import replace
from typing import Any

import numpy as np

from separatrix.assess.scores import chance_p, row_shares
from separatrix.core import files
from separatrix.core.errors import InputError
from separatrix.core.progress import progress
from separatrix.encoding import split
from separatrix.models.family import Family, Rows
from separatrix.models.store import Trained, save_trained
from separatrix.records.dataset import Dataset, load_dataset
from separatrix.search.race import SAMPLE, Candidate, Race
from separatrix.search.trials import runner
from separatrix.tasks.calibration import sharpness

IMBALANCED_FROM = 0.85
SAMPLE_FROM_ROWS = 4000
SEARCH_CELLS = 15_000_000  # a very wide table is searched on fewer rows


def aim(y: np.ndarray, search: dict[str, Any]) -> tuple[str, bool]:
    """The metric, and whether classes are weighted equally."""
    metric, weighting = search["metric"], search["class_weight"]
    if metric == "auto":
        metric = (
            "balanced_accuracy" if np.bincount(y).max() >= IMBALANCED_FROM * len(y) else "accuracy"
        )
    return metric, metric == "balanced_accuracy" if weighting == "auto" else weighting == "balanced"


def _masks(
    y: np.ndarray,
    keys: np.ndarray,
    by: str | None,
    search: dict[str, Any],
    rng: np.random.Generator,
) -> tuple[dict[int, np.ndarray], dict[int, np.ndarray]]:
    repeats = search["repeats"] if search["repeats"] != "auto" else 1 + (len(y) <= 1000)
    roles = split.folds(y, search["folds"], repeats, by, keys, rng)
    if len(roles) < 2:
        raise InputError(
            f"The training rows have too few {by or 'row'}s to cross-validate. Check split.{by}."
        )
    train, held = (dict(enumerate(roles == role)) for role in (split.TRAIN, split.HELD_OUT))
    first = np.flatnonzero(train[0])
    if len(first) >= SAMPLE_FROM_ROWS:
        chosen = first[split.sample(y[first], max(len(first) // 4, 2000), rng)]
        train[SAMPLE], held[SAMPLE] = np.isin(np.arange(len(y)), chosen), held[0]
    return train, held


def _record(race: Race, candidate: Candidate) -> dict[str, Any]:
    folds = [fold for fold in candidate.trials if fold != SAMPLE]
    scored = [] if candidate.diverged else folds or list(candidate.trials)
    return {
        "setting": candidate.values,
        "score": race.score(candidate, scored) if scored else None,
        "folds": len(folds),
        "fate": "diverged"
        if candidate.diverged
        else "finished"
        if candidate in race.alive
        else "dropped",
        "converged": all(trial.status == "converged" for trial in candidate.trials.values()),
    }


def train(family: Family, dataset: Dataset, params: dict[str, Any]) -> Trained:
    search, classes = params["search"], len(dataset.classes)
    # Numbered by first appearance, classes train the same whatever they are called.
    order = split.by_appearance(dataset.train.y, classes)
    y, rng = order[dataset.train.y], np.random.default_rng([params["seed"], 1])
    metric, weighted = aim(y, search)
    rows = Rows(
        dataset.train.x, y, row_shares(y, True) * len(y) if weighted else np.ones(len(y)), classes
    )

    at = split.sample(y, min(search["max_rows"], max(SEARCH_CELLS // rows.x.shape[1], 2000)), rng)
    searched = Rows(*(a[at] for a in rows[:3]), classes) if len(at) < len(y) else rows  # type: ignore[call-arg]
    train, held = _masks(searched.y, dataset.keys[at], dataset.facts["split_by"], search, rng)
    section = params[family.name] | {key: params[key] for key in ("seed", "precision")}
    with progress(f"{family.name} search", "fits") as count, runner(searched, count) as run:
        race = Race(family, searched.y, train, held, metric == "balanced_accuracy", run)
        best = race.winner(family.grids(section, searched.x))
    with progress(f"{family.name} fit on {len(y):,} rows"), np.errstate(all="ignore"):
        fit = family.fit(rows, best.setting, None)

    folds = [fold for fold in held if fold != SAMPLE]
    scores = np.concatenate([best.trials[fold].scores for fold in folds])
    # Repeated folds hold each row out more than once; it is evidence only once.
    seen, once = np.unique(
        np.concatenate([np.flatnonzero(held[f]) for f in folds]), return_index=True
    )
    scores, truth = scores[once], searched.y[seen]
    model = replace(
        fit.model,
        sharpness=sharpness(scores, truth, searched.weight[seen]),
        order=tuple(order.tolist()),
    )

    def guessing(fold: int) -> float:
        truth = searched.y[held[fold]]
        return float(row_shares(truth, race.balanced) @ (truth == np.bincount(y).argmax()))

    leaders = {"straight": race.best_of(True, folds), "curved": race.best_of(False, folds)}
    facts = {
        "encoding": dataset.facts["encoding"],
        "solver": section["solver"],
        "setting": best.values,
        "status": str(fit.status),
        "fit": fit.facts,
        "metric": metric,
        "weighted": weighted,
        "search_rows": len(at),
        "held_rows": float(np.mean([held[fold].sum() for fold in folds])),
        "train_rows": float(np.mean([train[fold].sum() for fold in folds])),
        "cv_score": race.score(best, folds),
        "fold_scores": race.fold_scores(best, folds),
        "guessing_scores": [guessing(fold) for fold in folds],
        "leaders": {kind: race.fold_scores(c, folds) for kind, c in leaders.items() if c},
        "chance_p": chance_p(truth, scores.argmax(axis=1), classes),
        "candidates": [_record(race, candidate) for candidate in race.candidates],
    }
    return Trained(model, facts, fit.curve, fit.frames, fit.support)


def train_and_save(family: Family, params: dict[str, Any]) -> None:
    trained = train(family, load_dataset(files.PREPARED, with_test=False), params)
    save_trained(files.model_path(family.name), trained)
    facts = trained.facts
    chosen = (
        ", ".join(f"{key}={value}" for key, value in facts["setting"].items()) or facts["solver"]
    )
    print(
        f"{family.name}: {chosen}; cross-validated {facts['metric']} {facts['cv_score']:.3f}; {facts['status']}"
    )
