"""The models' answers over a surface, and where the rows lie on it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from separatrix.assess.familiarity import Familiarity
from separatrix.boundary.answers import Answers, answers, fidelity, join_regions, paint
from separatrix.boundary.axes import describe_axes
from separatrix.boundary.grid import Window, at_pixels, window_around
from separatrix.boundary.settings import BoundarySettings
from separatrix.boundary.settling import settle
from separatrix.boundary.surfaces import Surface
from separatrix.models.common.classifier import Classifier
from separatrix.records.features import Feature
from separatrix.records.maps import Regions, View, ViewFacts

MAX_JUDGED = 10_000  # rows behind a view's fidelity
AUTO_RESOLUTIONS = 81, 201
VIEW_WORK = 5e10  # multiplications
INPUT_COST = 400  # multiplications that take as long as making one input of a pixel


class Scene(NamedTuple):
    """What is to be seen, on whichever surface."""

    features: Sequence[Feature]
    familiarity: Familiarity
    shown: np.ndarray  # the rows to draw
    judged: np.ndarray  # the rows to measure fidelity on


class Subject(NamedTuple):
    """A model, with its own answers for a scene's rows."""

    model: Classifier[Any]
    shown: Answers
    judged: Answers

    @classmethod
    def of(cls, model: Classifier[Any], scene: Scene) -> "Subject":
        return cls(model, answers(model, scene.shown), answers(model, scene.judged))


def _resolution(scene: Scene, subjects: Mapping[str, Subject], settings: BoundarySettings) -> int:
    if isinstance(settings.resolution, int):
        return settings.resolution
    scorers = [scene.familiarity.machine, *(each.model.scorer for each in subjects.values())]
    cost = sum(scorer.cost for scorer in scorers) + INPUT_COST * scene.shown.shape[1]
    return int(np.clip(np.sqrt(VIEW_WORK / cost), *AUTO_RESOLUTIONS))


def _paint_all(
    surface: Surface, window: Window, scene: Scene, subjects: Mapping[str, Subject]
) -> tuple[np.ndarray, dict[str, Regions]]:
    """The image of familiarity, and each model's regions."""
    classes = next(iter(subjects.values())).model.classes

    def paint_batch(x: np.ndarray) -> tuple[np.ndarray, dict[str, Regions]]:
        familiar = np.clip(scene.familiarity.degree(x), 0, 1).astype(np.float32)
        return familiar, {name: paint(subject.model, x) for name, subject in subjects.items()}

    pixels = np.arange(window.resolution**2)
    familiar, painted = zip(*at_pixels(paint_batch, surface, window, pixels, classes), strict=True)
    regions = {name: join_regions(window, [part[name] for part in painted]) for name in subjects}
    return window.image(familiar), regions


def views(
    surface: Surface, scene: Scene, subjects: Mapping[str, Subject], settings: BoundarySettings
) -> dict[str, View]:
    placed = surface.place(scene.shown), surface.place(scene.judged)
    strewn = np.random.default_rng(0).uniform(-1, 1, placed[0].shape) * surface.scatter
    everywhere = np.vstack([placed[0] + strewn, placed[1]])
    window = window_around(
        surface, everywhere, settings.padding, _resolution(scene, subjects, settings)
    )
    familiar, painted = _paint_all(surface, window, scene, subjects)
    axes = describe_axes(surface, scene.features, scene.shown)

    def view(subject: Subject, regions: Regions) -> View:
        points, judged_points = placed
        if surface.kind == "learned":
            points = settle(points, subject.shown, window, regions)
            judged_points = settle(judged_points, subject.judged, window, regions)
        judged_pixels, judged_inside = window.pixels(judged_points)
        there = answers(subject.model, surface.inputs(window.centres(judged_pixels)))
        pixels, inside = window.pixels(points)
        if surface.kind == "columns":
            # On its own axes a row is where it is drawn, even if its pixel's centre is over the line.
            under = subject.model.predict(surface.inputs(np.nan_to_num(points)))
        else:
            under = regions.winner.ravel()[pixels]
        return View(
            ViewFacts(surface.kind, axes, fidelity(subject.judged, there, judged_inside)),
            low=window.low.tolist(),
            high=window.high.tolist(),
            familiar=familiar,
            regions=regions,
            points=points + strewn,
            inside=inside,
            under=under,
        )

    return {name: view(subject, painted[name]) for name, subject in subjects.items()}
