"""Maps as arrays: the models' answers over a surface, and where the rows lie on it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from separatrix.assess.familiarity import Familiarity
from separatrix.assess.importance import permutation_importance
from separatrix.boundary.choice import choose_surface, describe_axes
from separatrix.boundary.grid import Window, paint, survey, window_around
from separatrix.boundary.surfaces import Surface, through_columns
from separatrix.core import files
from separatrix.core.errors import InputError, listing
from separatrix.encoding import split
from separatrix.models.model import Model
from separatrix.models.store import Trained
from separatrix.records.dataset import Dataset
from separatrix.records.features import Feature

MAX_SHOWN = 3000  # the most that `report.max_points` allows
MAX_JUDGED = 10_000  # test rows behind `map_agreement`


class View(NamedTuple):
    facts: dict[str, Any]
    arrays: dict[str, np.ndarray]
    window: Window


def view(
    surface: Surface,
    features: Sequence[Feature],
    models: Mapping[str, Model],
    familiarity: Familiarity,
    shown: np.ndarray,
    judged: np.ndarray,
    predicted: Mapping[str, np.ndarray],
    padding: float,
    resolution: int,
) -> View:
    """`shown` rows are placed for drawing; agreement is over `judged` rows, whose `predicted` is given."""
    points, judged_points = surface.place(shown), surface.place(judged)
    window = window_around(surface, np.vstack([points, judged_points]), padding, resolution)
    classes = next(iter(models.values())).form.classes

    def measure(x: np.ndarray) -> dict[str, np.ndarray]:
        images = {"familiar": np.clip(familiarity.degree(x), 0, 1).astype(np.float32)}
        for name, model in models.items():
            images |= files.nested(name, paint(model, x))
        return images

    arrays = survey(surface, window, classes, measure)
    pixels, inside = window.pixels(judged_points)
    shown_pixels, shown_inside = window.pixels(points)
    facts = {
        "kind": surface.kind,
        "axes": describe_axes(surface, features, shown),
        "low": window.low.tolist(),
        "high": window.high.tolist(),
        "agreement": {
            name: float(
                np.mean(inside & (arrays[f"{name}/winner"].ravel()[pixels] == predicted[name]))
            )
            for name in models
        },
    }
    for name, model in models.items():
        # On its own axes a row is where it is drawn, even if its pixel's centre is over the line.
        exact = surface.kind == "columns"
        under = (
            model.predict(surface.inputs(np.nan_to_num(points)))
            if exact
            else arrays[f"{name}/winner"].ravel()[shown_pixels]
        )
        arrays[f"{name}/under"] = under
    return View(facts, arrays | {"points": points, "inside": shown_inside}, window)


def _slice_features(
    dataset: Dataset, lead: Trained, named: list[str] | None, seed: int
) -> list[int]:
    names = [feature.name for feature in dataset.features]
    if named is None:
        # Ranked on training rows: the test rows choose nothing.
        x, y, _ = dataset.train
        ranking = permutation_importance(
            lead.model, x, y, dataset.features, lead.facts["weighted"], seed
        )
        named = [
            entry["column"] for entry in sorted(ranking, key=lambda entry: -entry["loss_rise"])
        ]
        named = list(dict.fromkeys(named + names))[:2]
    if not set(named) <= set(names) or named[0] == named[1]:
        raise InputError(f"boundary.slice is {named!r}; allowed: two of {listing(names, 25)}.")
    return [names.index(name) for name in named]


def _replay(
    surface: Surface, window: Window, trained: Mapping[str, Trained], classes: int
) -> dict[str, np.ndarray]:
    stages = {
        f"{name}/{step}": replace(each.model, arrays=arrays)
        for name, each in trained.items()
        for step, arrays in each.frames.items()
    }
    costly = sum(model.cost + 100 * classes for model in stages.values()) > 100_000
    window = window._replace(resolution=min(window.resolution, 121 if costly else 201))
    return survey(
        surface,
        window,
        classes,
        lambda x: {k: m.predict(x).astype(np.uint8) for k, m in stages.items()},
    )


def draw_up(
    dataset: Dataset,
    trained: Mapping[str, Trained],
    predicted: Mapping[str, np.ndarray],
    lead: str,
    familiarity: Familiarity,
    settings: dict[str, Any],
    seed: int,
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The facts and arrays of every map in the report. `predicted` is for the test rows."""
    train, test, features = dataset.train, dataset.test, dataset.features
    models, rng = {name: each.model for name, each in trained.items()}, np.random.default_rng(seed)
    surfaces = {}
    if len(features) > 2 or settings["slice"]:
        chosen = _slice_features(dataset, trained[lead], settings["slice"], seed)
        surfaces["slice"] = through_columns(features, chosen, train.x)
    surfaces["map"] = choose_surface(
        features, train.x, list(models.values()), settings["surface"], seed
    )

    # Shuffled, with a few of every class first, so that any leading part is a fair sample.
    y = np.concatenate([train.y, test.y]) if dataset.facts["test_rows"] else train.y
    rows = rng.permutation(split.sample(y, MAX_SHOWN, rng))
    firsts = np.concatenate([np.flatnonzero(y[rows] == c)[:3] for c in range(len(dataset.classes))])
    rows = np.concatenate([rows[np.sort(firsts)], np.delete(rows, firsts)])
    held = rows >= len(train.y)

    def gather(of_train: np.ndarray, of_test: np.ndarray) -> np.ndarray:
        picked = of_train[np.where(held, 0, rows)]
        picked[held] = of_test[rows[held] - len(train.y)]
        return np.asarray(picked)

    x, numbers = gather(train.x, test.x), gather(train.row, test.row)
    arrays = {"rows/x": x, "rows/y": y[rows], "rows/number": numbers, "rows/held": held}
    arrays["rows/support"] = np.isin(rows, trained["svm"].support)
    arrays |= files.nested("rows", {name: model.predict(x) for name, model in models.items()})

    judged = np.sort(rng.permutation(len(test.y))[:MAX_JUDGED])
    guesses = {name: guess[judged] for name, guess in predicted.items()}
    facts: dict[str, Any] = {"judged": len(judged)}
    for key, surface in surfaces.items():
        seen = view(
            surface, features, models, familiarity, x, test.x[judged], guesses,
            settings["padding"], settings["resolution"],
        )  # fmt: skip
        facts[key] = seen.facts
        arrays |= files.nested(key, seen.arrays)
    arrays |= files.nested(
        "replay", _replay(surfaces["map"], seen.window, trained, len(dataset.classes))
    )
    return facts, arrays
