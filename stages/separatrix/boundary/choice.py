"""Choose the surface that a table's models are drawn on, from the training rows alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from separatrix.boundary.surfaces import Surface, planes, standardiser, through_columns
from separatrix.models.common.classifier import Classifier
from separatrix.records.features import Feature, spans
from separatrix.records.maps import Axis, Change
from separatrix.tasks.probability import softmax

FIT_CELLS = 4_000_000
FAITHFUL = 0.975  # a plane this good is taken without trying to learn a surface
ABOUT_AS_GOOD = 0.02


def choose_surface(
    features: Sequence[Feature],
    x: np.ndarray,
    models: Sequence[Classifier[Any]],
    wanted: str,
    seed: int,
) -> Surface:
    """`wanted` is auto, plane or learned."""
    if len(features) <= 2:
        return through_columns(features, range(len(features)), x)
    limit = int(np.clip(FIT_CELLS // x.shape[1], 1000, 20_000))
    x = x[np.random.default_rng(seed).permutation(len(x))[:limit]].astype(float)
    some = x[:2000]
    scores = [model.decision.merits(model.logits(some)) for model in models]

    predicted = [model.predict(some) for model in models]

    def faithfulness(surface: Surface) -> float:
        """The lowest share, among the models, of rows that keep their prediction on the surface."""
        there = surface.inputs(surface.place(some))
        return min(
            np.mean(m.predict(there) == own) for m, own in zip(models, predicted, strict=True)
        )

    logits = [s - s.mean(axis=1, keepdims=True) for s in scores]
    targets = [np.hstack([softmax(s) for s in scores]), np.hstack(logits), logits[0]]
    options = planes(features, some, targets)
    merits = np.array([faithfulness(option) for option in options])
    # Near-ties go to the earlier plane, so that machines agree.
    best = int(np.argmax(merits >= merits.max() - 0.002))
    if wanted == "plane" or (wanted == "auto" and merits[best] >= FAITHFUL):
        return options[best]
    from separatrix.boundary.learned import learn

    learned = learn(features, x, models, seed)
    flat = wanted == "auto" and not faithfulness(learned) - ABOUT_AS_GOOD > merits[best]
    return options[best] if flat else learned


def _changes(features: Sequence[Feature], slopes: np.ndarray) -> tuple[Change, ...]:
    """Up to three features that change most, given each input's slope along an axis."""
    places = spans(features)
    sizes = [np.abs(slopes[span]).max() for span in places]
    top = [i for i in np.argsort(sizes)[::-1][:3] if sizes[i] >= 0.4 * max(sizes)]
    return tuple(
        Change(features[i].name, bool(slopes[places[i].start] > 0) if features[i].numeric else None)
        for i in top
    )


def describe_axes(surface: Surface, features: Sequence[Feature], x: np.ndarray) -> list[Axis]:
    """For each axis, its column; or else the columns that change most along it, and which way."""
    if surface.axes:
        return [Axis(f.name, f.kind, tuple(f.levels)) if f else Axis() for f in surface.axes]
    x = x[:: len(x) // 1000 + 1]
    points = surface.place(x)
    points = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-12)
    z = (x - x.mean(axis=0)) / standardiser(features, x)[1]
    slopes = np.linalg.lstsq(points, z, rcond=1e-6)[0]
    return [Axis(changes=_changes(features, along)) for along in slopes]
