"""Maps as arrays. An image's first row is its bottom one."""

from typing import Literal

import numpy as np

from separatrix.records.record import Record

SurfaceKind = Literal["columns", "slice", "plane", "learned"]


class Change(Record, frozen=True):
    """How a feature moves along an axis."""

    name: str
    rises: bool | None  # None for a category


class Axis(Record, frozen=True):
    """A feature in its own units; or, without a name, a direction in which several change."""

    name: str | None = None
    kind: str | None = None  # as `Feature.kind`
    levels: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()


class Fidelity(Record, frozen=True):
    """How truly the pixels under rows stand for the rows themselves."""

    agreement: float  # the share whose pixel has the row's prediction
    error: float  # the mean gap in the probability of that prediction


class ViewFacts(Record, frozen=True):
    kind: SurfaceKind
    axes: list[Axis]
    fidelity: Fidelity


class Regions(Record, frozen=True):
    """One model's answers, pixel by pixel."""

    winner: np.ndarray
    probability: np.ndarray  # the winner's
    confidence: np.ndarray  # its lead in weighted probability: 0 on a boundary, 1 when certain
    lead: np.ndarray  # the same in logits, which is smooth enough to trace the boundary by
    score: np.ndarray  # the highest before calibration; an SVM's margin lies where it is 1


class View(Record, frozen=True):
    """One model on one surface."""

    facts: ViewFacts
    low: list[float]  # the centres of the first and last pixels, across and up
    high: list[float]
    familiar: np.ndarray  # an image, from 0 to 1
    regions: Regions
    points: np.ndarray  # where each shown row lies
    inside: np.ndarray  # whether that is within the picture
    under: np.ndarray  # the class that the picture has there


class ShownRows(Record, frozen=True):
    """In an order of which any leading part has every class, wrong rows, and a sample of the rest."""

    x: np.ndarray
    y: np.ndarray
    number: np.ndarray  # in the file
    held: np.ndarray  # whether it is a test row
    predicted: dict[str, np.ndarray]
    probability: dict[str, np.ndarray]  # of the predicted class; empty for a number
    missed: dict[str, np.ndarray]  # masks: of another class, or outside the interval
    support: dict[str, np.ndarray]  # masks, for the models that have margins

    def first(self, count: int) -> "ShownRows":
        def cut(by_model: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {name: values[:count] for name, values in by_model.items()}

        return ShownRows(
            self.x[:count],
            self.y[:count],
            self.number[:count],
            self.held[:count],
            cut(self.predicted),
            cut(self.probability),
            cut(self.missed),
            cut(self.support),
        )

    @property
    def scored(self) -> np.ndarray:
        """The test rows, or all the rows if none were held out."""
        return np.asarray(self.held | ~self.held.any())

    def wrong(self, model: str) -> np.ndarray:
        return np.asarray(self.scored & self.missed[model])


class ReplayFrame(Record, frozen=True):
    step: int
    winner: np.ndarray


class Trace(Record, frozen=True):
    """A number's prediction at each pixel along the only column."""

    predicted: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    tube: list[np.ndarray]  # its two walls, for an SVM


class Maps(Record, frozen=True):
    """Views and replays are by model."""

    map: dict[str, View]
    slice: dict[str, View]  # empty when the map is on the table's own axes
    rows: ShownRows
    judged_rows: int  # behind each view's fidelity
    disputed_rows: int  # of all the scored rows, those on which the models disagree
    replay: dict[str, list[ReplayFrame]]
    traces: dict[str, Trace]

    @property
    def on_columns(self) -> dict[str, View]:
        """The views whose axes are columns. The models share their surface."""
        return self.slice or self.map
