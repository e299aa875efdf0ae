"""Choose the surface that each model is drawn on, from the training rows alone."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from separatrix.boundary.answers import answers, fidelity
from separatrix.boundary.surfaces import Surface, blends, crosses, planes, through_columns
from separatrix.models.common.classifier import Classifier
from separatrix.records.features import Feature
from separatrix.records.maps import Fidelity
from separatrix.tasks.probability import softmax

FIT_CELLS = 4_000_000
TRIAL_ROWS = 1000
TRIAL_CELLS = 1_000_000
CROSSES = 300
# A plane must do better than these. They leave room for new rows and for the size of a pixel.
MISPLACED = 0.015
ERROR = 0.02
SMALL_TABLE = 300  # rows; under it one misplaced test row weighs more, so fewer are allowed
NEAR_TIE = 0.1  # in shortfall; it goes to the earlier plane, so that machines agree


class Chosen(NamedTuple):
    """A surface, and the models to draw on it."""

    surface: Surface
    models: list[str]


def _shortfall(found: Fidelity, rows: int) -> float:
    """At most 1 for a surface that is true enough, on a table of so many rows."""
    misplaced = MISPLACED * min(rows / SMALL_TABLE, 1)
    return max((1 - found.agreement) / misplaced, found.error / ERROR)


def _best(shortfalls: np.ndarray) -> int:
    return int(np.argmax(shortfalls <= shortfalls.min() + NEAR_TIE))


def _try_planes(
    features: Sequence[Feature],
    real: np.ndarray,
    models: Sequence[Classifier[Any]],
    rng: np.random.Generator,
) -> tuple[list[Surface], np.ndarray]:
    """The planes worth trying, and their shortfalls: models by planes."""
    rows, width = real.shape
    # A plane can pass through a few rows and yet miss the next.
    made_up = min(TRIAL_ROWS, TRIAL_CELLS // width) - rows
    x = np.vstack([real[:TRIAL_ROWS], blends(features, real, made_up, rng)])
    own = [answers(model, x) for model in models]
    merits = [m.decision.merits(a.logits) for m, a in zip(models, own, strict=True)]
    centred = [each - each.mean(axis=1, keepdims=True) for each in merits]
    options = planes(features, x, [np.hstack([softmax(each) for each in merits]), *centred])
    if 2 * width > min(rows, TRIAL_ROWS):
        # With so many inputs it can pass through them all, and only new rows can test it.
        x = crosses(features, real, CROSSES, rng)
        own = [answers(model, x) for model in models]
    flattened = [option.inputs(option.place(x)) for option in options]
    shortfalls = [
        [_shortfall(fidelity(its, answers(model, there)), rows) for there in flattened]
        for model, its in zip(models, own, strict=True)
    ]
    return options, np.array(shortfalls)


def choose_surfaces(
    features: Sequence[Feature],
    x: np.ndarray,
    models: Mapping[str, Classifier[Any]],
    wanted: str,
    seed: int,
) -> list[Chosen]:
    """One plane for all if that is true to each model; else a plane or a learned surface for each.

    `wanted` is auto, plane or learned.
    """
    if len(features) <= 2:
        return [Chosen(through_columns(features, range(len(features)), x), list(models))]
    rng = np.random.default_rng(seed)
    limit = int(np.clip(FIT_CELLS // x.shape[1], 1000, 20_000))
    x = x[rng.permutation(len(x))[:limit]].astype(float)
    chosen, curved = [], dict(models)
    if wanted != "learned":
        options, shortfalls = _try_planes(features, x, list(models.values()), rng)
        worst = shortfalls.max(axis=0)
        if worst[_best(worst)] <= 1:
            return [Chosen(options[_best(worst)], list(models))]
        for name, its in zip(models, shortfalls, strict=True):
            if wanted == "plane" or its[_best(its)] <= 1:
                chosen.append(Chosen(options[_best(its)], [name]))
                del curved[name]
    if curved:
        from separatrix.boundary.learned import learn

        surfaces = learn(features, x, list(curved.values()), seed)
        chosen += [Chosen(each, [name]) for name, each in zip(curved, surfaces, strict=True)]
    return chosen
