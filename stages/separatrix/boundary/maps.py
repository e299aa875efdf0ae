"""Every map in the report: which surfaces, which rows, and the replay of training."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from separatrix.assess.familiarity import Familiarity
from separatrix.assess.findings import Judged
from separatrix.boundary.choice import choose_surfaces
from separatrix.boundary.grid import Window
from separatrix.boundary.replay import replay
from separatrix.boundary.settings import BoundarySettings
from separatrix.boundary.shown import drawing_order
from separatrix.boundary.surfaces import through_columns
from separatrix.boundary.traces import trace
from separatrix.boundary.view import MAX_JUDGED, Scene, Subject, views
from separatrix.core.errors import InputError, listing
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.trained import Trained
from separatrix.records.dataset import Dataset
from separatrix.records.features import Feature
from separatrix.records.findings import Importance
from separatrix.records.maps import Maps, ReplayFrame, ShownRows, Trace, View


def _slice_features(
    features: Sequence[Feature], importance: Sequence[Importance], named: Sequence[str] | None
) -> list[int]:
    names = [feature.name for feature in features]
    if named is None:
        columns = [feature.column for feature in features]
        # A column with several features, as a text has, is shown by its first.
        ranked = [columns.index(entry.column) for entry in importance]
        return list(dict.fromkeys([*ranked, *range(len(features))]))[:2]
    if not set(named) <= set(names) or named[0] == named[1]:
        raise InputError(f"boundary.slice is {named!r}; allowed: two of {listing(names, 25)}.")
    return [names.index(name) for name in named]


def _rows_to_show(dataset: Dataset, judged: Judged, rng: np.random.Generator) -> np.ndarray:
    """Places among the training rows followed by any test rows."""
    scored, findings = dataset.scored, judged.findings
    y = np.concatenate([dataset.train.y, scored.y]) if dataset.test else scored.y
    first_scored = len(y) - len(scored.y)
    # Every prediction of a number is somewhat off, so those rows are sampled fairly.
    names = sorted(findings.scores, key=lambda name: name != findings.verdict.lead)
    predictions = [judged.tested[name].predicted for name in names if dataset.classes]
    wrong = [first_scored + np.flatnonzero(predicted != scored.y) for predicted in predictions]
    return drawing_order(y, wrong, rng)


def _gather(rows: np.ndarray, of_train: np.ndarray, of_test: np.ndarray) -> np.ndarray:
    held = rows >= len(of_train)
    picked = of_train[np.where(held, 0, rows)]
    picked[held] = of_test[rows[held] - len(of_train)]
    return np.asarray(picked)


def _shown_rows(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    subjects: Mapping[str, Subject],
    rows: np.ndarray,
    x: np.ndarray,
) -> ShownRows:
    train, test = dataset.train, dataset.scored
    y = _gather(rows, train.y, test.y)
    predicted = {
        name: subjects[name].shown.predicted if dataset.classes else each.model.predict(x)
        for name, each in trained.items()
    }
    return ShownRows(
        x,
        y,
        number=_gather(rows, train.row, test.row),
        held=rows >= len(train.y),
        predicted=predicted,
        probability={name: s.shown.probability for name, s in subjects.items() if dataset.classes},
        missed={name: each.model.misses(x, y, predicted[name]) for name, each in trained.items()},
        support={
            name: np.isin(rows, each.support)
            for name, each in trained.items()
            if each.model.scorer.margins
        },
    )


def make_maps(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    judged: Judged,
    familiarity: Familiarity,
    settings: BoundarySettings,
    seed: int,
) -> Maps:
    features, train, test = dataset.features, dataset.train, dataset.scored
    models = {name: each.model.as_classifier for name, each in trained.items()}
    rng = np.random.default_rng(seed)
    rows = _rows_to_show(dataset, judged, rng)
    judged_x = test.x[np.sort(rng.permutation(len(test.y))[:MAX_JUDGED])]
    scene = Scene(features, familiarity, _gather(rows, train.x, test.x), judged_x)
    subjects = {name: Subject.of(model, scene) for name, model in models.items()}

    sliced: dict[str, View] = {}
    if len(features) > 2 or settings.slice:
        columns = _slice_features(features, judged.findings.importance, settings.slice)
        sliced = views(through_columns(features, columns, train.x), scene, subjects, settings)
    main: dict[str, View] = {}
    replays: dict[str, list[ReplayFrame]] = {}
    traces: dict[str, Trace] = {}
    along_one_number = [feature.numeric for feature in features] == [True]
    for surface, names in choose_surfaces(features, train.x, models, settings.surface, seed):
        main |= views(surface, scene, {name: subjects[name] for name in names}, settings)
        for name in names:
            model, window = trained[name].model, Window.of(main[name])
            if isinstance(model, Classifier) and trained[name].frames:
                replays[name] = replay(model, trained[name].frames, surface, window)
            if isinstance(model, Regressor) and along_one_number:
                traces[name] = trace(model, trained[name].search.fit.tube, surface, window)

    disputed = np.ptp([each.predicted for each in judged.tested.values()], axis=0) > 0
    return Maps(
        map={name: main[name] for name in models},
        slice=sliced,
        rows=_shown_rows(dataset, trained, subjects, rows, scene.shown),
        judged_rows=len(judged_x),
        disputed_rows=int(disputed.sum()),
        replay={name: replays[name] for name in models if name in replays},
        traces=traces,
    )
