"""The models' answers over one surface, and where the rows lie on it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from separatrix.assess.familiarity import Familiarity
from separatrix.boundary.choice import describe_axes
from separatrix.boundary.grid import join_regions, paint, pixel_inputs, window_around
from separatrix.boundary.settings import BoundarySettings
from separatrix.boundary.surfaces import Surface
from separatrix.models.common.classifier import Classifier
from separatrix.records.features import Feature
from separatrix.records.maps import Regions, View, ViewFacts

MAX_JUDGED = 10_000  # rows behind a view's agreement


class Scene(NamedTuple):
    """What is to be seen, on whichever surface."""

    features: Sequence[Feature]
    models: Mapping[str, Classifier[Any]]
    familiarity: Familiarity
    shown: np.ndarray  # the rows to draw
    judged: np.ndarray  # the rows to measure agreement on
    predicted: Mapping[str, np.ndarray]  # for the judged rows


def view(surface: Surface, scene: Scene, settings: BoundarySettings) -> View:
    points, judged_points = surface.place(scene.shown), surface.place(scene.judged)
    everywhere = np.vstack([points, judged_points])
    window = window_around(surface, everywhere, settings.padding, settings.resolution)

    familiar = []
    painted: dict[str, list[Regions]] = {name: [] for name in scene.models}
    for x in pixel_inputs(surface, window, next(iter(scene.models.values())).classes):
        familiar.append(np.clip(scene.familiarity.degree(x), 0, 1).astype(np.float32))
        for name, model in scene.models.items():
            painted[name].append(paint(model, x))
    regions = {name: join_regions(window, parts) for name, parts in painted.items()}

    judged_pixels, judged_inside = window.pixels(judged_points)
    pixels, inside = window.pixels(points)
    agreement, under = {}, {}
    for name, model in scene.models.items():
        winner = regions[name].winner.ravel()
        agrees = judged_inside & (winner[judged_pixels] == scene.predicted[name])
        agreement[name] = float(agrees.mean())
        if surface.kind == "columns":
            # On its own axes a row is where it is drawn, even if its pixel's centre is over the line.
            under[name] = model.predict(surface.inputs(np.nan_to_num(points)))
        else:
            under[name] = winner[pixels]
    return View(
        ViewFacts(surface.kind, describe_axes(surface, scene.features, scene.shown), agreement),
        low=window.low.tolist(),
        high=window.high.tolist(),
        familiar=window.image(familiar),
        regions=regions,
        points=points,
        inside=inside,
        under=under,
    )
