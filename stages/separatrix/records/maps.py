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


class ViewFacts(Record, frozen=True):
    kind: SurfaceKind
    axes: list[Axis]
    agreement: dict[str, float]


class Regions(Record, frozen=True):
    """One model's answers, pixel by pixel."""

    winner: np.ndarray
    confidence: np.ndarray  # the winner's share of the weighted probabilities
    lead: np.ndarray  # the winner's, in the decision; zero on a boundary
    score: np.ndarray  # the highest before calibration; an SVM's margin lies where it is 1


class View(Record, frozen=True):
    """The models on one surface."""

    facts: ViewFacts
    low: list[float]  # the centres of the first and last pixels, across and up
    high: list[float]
    familiar: np.ndarray  # an image, from 0 to 1
    regions: dict[str, Regions]
    points: np.ndarray  # where each shown row lies
    inside: np.ndarray  # whether that is within the picture
    under: dict[str, np.ndarray]  # the class that the picture has there


class ShownRows(Record, frozen=True):
    """Shuffled, with a few of every class first, so that any leading part is a fair sample."""

    x: np.ndarray
    y: np.ndarray
    number: np.ndarray  # in the file
    held: np.ndarray  # whether it is a test row
    predicted: dict[str, np.ndarray]
    support: dict[str, np.ndarray]  # masks, for the models that have margins

    def first(self, count: int) -> "ShownRows":
        return ShownRows(
            self.x[:count],
            self.y[:count],
            self.number[:count],
            self.held[:count],
            {name: classes[:count] for name, classes in self.predicted.items()},
            {name: mask[:count] for name, mask in self.support.items()},
        )


class ReplayFrame(Record, frozen=True):
    step: int
    winner: np.ndarray


class Maps(Record, frozen=True):
    map: View
    slice: View | None
    rows: ShownRows
    judged_rows: int  # behind each view's agreement
    replay: dict[str, list[ReplayFrame]]
