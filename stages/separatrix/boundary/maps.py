"""Every map in the report: which surfaces, which rows, and the replay of training."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from separatrix.assess.familiarity import Familiarity
from separatrix.assess.findings import Judged
from separatrix.assess.importance import permutation_importance
from separatrix.boundary.choice import choose_surface
from separatrix.boundary.grid import Window, pixel_inputs
from separatrix.boundary.settings import BoundarySettings
from separatrix.boundary.surfaces import Surface, through_columns
from separatrix.boundary.view import MAX_JUDGED, Scene, view
from separatrix.core.errors import InputError, listing
from separatrix.core.sampling import sample
from separatrix.models.common.classifier import Trained
from separatrix.records.dataset import Dataset
from separatrix.records.maps import Maps, ReplayFrame, ShownRows, View

MAX_SHOWN = 3000  # the most that `report.max_points` allows


def _slice_features(
    dataset: Dataset, lead: Trained[Any], named: Sequence[str] | None, seed: int
) -> list[int]:
    names = [feature.name for feature in dataset.features]
    if named is None:
        # Ranked on training rows: the test rows choose nothing.
        x, y = dataset.train.x, dataset.train.y
        ranking = permutation_importance(lead.model, lead.task, x, y, dataset.features, seed)
        ranked = [entry.column for entry in sorted(ranking, key=lambda entry: -entry.loss_rise)]
        # A column with several features, as a text has, is shown by its first.
        firsts = {feature.column: feature.name for feature in reversed(dataset.features)}
        named = list(dict.fromkeys([firsts[column] for column in ranked] + names))[:2]
    if not set(named) <= set(names) or named[0] == named[1]:
        raise InputError(f"boundary.slice is {named!r}; allowed: two of {listing(names, 25)}.")
    return [names.index(name) for name in named]


def _shown_rows(
    dataset: Dataset, trained: Mapping[str, Trained[Any]], rng: np.random.Generator
) -> ShownRows:
    train, test = dataset.train, dataset.scored
    y = np.concatenate([train.y, test.y]) if dataset.test else train.y
    rows = rng.permutation(sample(y, MAX_SHOWN, rng))
    firsts = np.concatenate([np.flatnonzero(y[rows] == c)[:3] for c in range(len(dataset.classes))])
    rows = np.concatenate([rows[np.sort(firsts)], np.delete(rows, firsts)])
    held = rows >= len(train.y)

    def gather(of_train: np.ndarray, of_test: np.ndarray) -> np.ndarray:
        picked = of_train[np.where(held, 0, rows)]
        picked[held] = of_test[rows[held] - len(train.y)]
        return np.asarray(picked)

    x = gather(train.x, test.x)
    return ShownRows(
        x,
        y[rows],
        number=gather(train.row, test.row),
        held=held,
        predicted={name: each.model.predict(x) for name, each in trained.items()},
        support={
            name: np.isin(rows, each.support)
            for name, each in trained.items()
            if each.model.scorer.margins
        },
    )


def _replay(
    surface: Surface, final: View, trained: Mapping[str, Trained[Any]], classes: int
) -> dict[str, list[ReplayFrame]]:
    moments = {
        (name, frame.step): msgspec.structs.replace(each.model, scorer=frame.scorer)
        for name, each in trained.items()
        for frame in each.frames
    }
    costly = sum(model.scorer.cost + 100 * classes for model in moments.values()) > 100_000
    resolution = min(len(final.familiar), 121 if costly else 201)
    window = Window(np.array(final.low), np.array(final.high), resolution)
    winners: dict[tuple[str, int], list[np.ndarray]] = {moment: [] for moment in moments}
    for x in pixel_inputs(surface, window, classes):
        for moment, model in moments.items():
            winners[moment].append(model.predict(x).astype(np.uint8))
    replay: dict[str, list[ReplayFrame]] = {}
    for (name, step), parts in winners.items():
        replay.setdefault(name, []).append(ReplayFrame(step, window.image(parts)))
    return replay


def make_maps(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    judged: Judged,
    familiarity: Familiarity,
    settings: BoundarySettings,
    seed: int,
) -> Maps:
    features, test = dataset.features, dataset.scored
    models = {name: each.model for name, each in trained.items()}
    rng = np.random.default_rng(seed)
    shown = _shown_rows(dataset, trained, rng)
    rows = np.sort(rng.permutation(len(test.y))[:MAX_JUDGED])
    predicted = {name: judged.predicted[name][rows] for name in models}
    scene = Scene(features, models, familiarity, shown.x, test.x[rows], predicted)

    sliced = None
    if len(features) > 2 or settings.slice:
        lead = trained[judged.findings.verdict.lead]
        chosen = _slice_features(dataset, lead, settings.slice, seed)
        sliced = view(through_columns(features, chosen, dataset.train.x), scene, settings)
    surface = choose_surface(features, dataset.train.x, [*models.values()], settings.surface, seed)
    main = view(surface, scene, settings)
    replay = _replay(surface, main, trained, len(dataset.classes))
    return Maps(main, sliced, shown, len(rows), replay)
