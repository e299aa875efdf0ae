"""What the search and the estimators need from a model family, and what a fit gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol

import msgspec
import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.sampling import is_numeric
from separatrix.core.settings import Common
from separatrix.models.common.scorer import Scorer
from separatrix.models.common.trained import Frame
from separatrix.records.training import Choice, Curve, FitFacts
from separatrix.solvers.runtime import Status

TEXTBOOK_SOLVERS = ("textbook", "rosenblatt")
EVEN_FRAMES, EARLY_FRAMES = 32, 16


class Rows(NamedTuple):
    x: np.ndarray  # rows × features
    y: np.ndarray  # class numbers; or floats, to be fitted as the decision value of two classes
    weight: np.ndarray  # 0 leaves a row out, which is how folds share one compiled program
    classes: int

    @property
    def numeric(self) -> bool:
        return is_numeric(self.y)

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows(self.x[rows], self.y[rows], self.weight[rows], self.classes)


class Diverged(InputError):
    """A fit ended in numbers that are not finite. The argument says which."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} diverged to numbers that are not finite. "
            "Scale the columns, or lower the rate, gamma or degree."
        )


def _finite(value: Any) -> bool:
    """Whether every number within a record is."""
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    if isinstance(value, list | tuple):
        return all(map(_finite, value))
    return not isinstance(value, float | np.ndarray) or bool(np.isfinite(value).all())


@dataclass(frozen=True)
class Fit:
    scorer: Scorer
    status: Status
    facts: FitFacts
    curve: Curve | None = None
    frames: Sequence[Frame[Any]] = ()
    support: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # rows
    warm: Any = None  # what the family needs to start a neighbouring fit from this one

    def __post_init__(self) -> None:
        if not _finite([self.scorer, self.facts]):
            raise Diverged("The fit")


class AutoList(NamedTuple):
    """What `auto` tries for an option."""

    values: list[Any]
    factor: float | None = None  # from one value to the next, if the list may widen


class Grid(NamedTuple):
    """The choices to try: every combination of `axes`."""

    axes: dict[str, list[Any]]
    widen: dict[str, float]  # for the axes left on auto, their factors


class Traits(NamedTuple):
    """What the search must know of how a family learns."""

    path: str | None = None  # the axis along which a fit starts from the previous one
    one_run: bool = False  # whether those fits are moments of one run, whichever are asked for
    sampled: bool = True  # whether the best choice on a sample of the rows is near that on all
    averaged: bool = False  # whether the final model is made of the folds' fits
    hinge: bool = False  # whether its loss gives up on a rare class unless that is weighted


class FoldFits(NamedTuple):
    """What the final fit may take over from the search."""

    rows: int  # that each fold trained on, on average
    fits: Sequence[Fit]  # of the folds, if they are kept and have trained evenly on all the rows


class Attempt(NamedTuple):
    """What a search learns of one choice on one fold."""

    scores: np.ndarray
    straight: bool
    status: Status
    fit: Fit | None = None  # a family need not make a model to give its scores


class Family(Protocol):
    """A kind of model, with its section of the settings."""

    name: ClassVar[str]

    @property
    def solver(self) -> str: ...

    @property
    def traits(self) -> Traits: ...

    def grids(self, x: np.ndarray) -> list[Grid]: ...

    def fit(self, rows: Rows, choice: Choice, previous: Fit | None = None) -> Fit: ...

    def path(self, rows: Rows, scored: np.ndarray) -> Callable[[Choice], Attempt]:
        """Tries choices that differ only along `traits.path`, and scores the rows `scored`."""
        previous = None

        def attempt(choice: Choice) -> Attempt:
            nonlocal previous
            fit = previous = self.fit(rows, choice, previous)
            return Attempt(fit.scorer.scores(rows.x[scored]), fit.scorer.straight, fit.status, fit)

        return attempt

    def final(self, rows: Rows, choice: Choice, folds: FoldFits) -> Fit:
        """The model for all the training rows, once the search has chosen."""

    def complexity(self, choice: Choice) -> tuple[float, ...]:
        """Near-ties go to the lowest."""


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def grid(given: Mapping[str, Any], auto: Mapping[str, AutoList]) -> Grid:
    """`given` holds each axis as the settings have it: a list, one value, or "auto"."""
    lists = {key: auto[key] for key, value in given.items() if value == "auto"}
    axes = {key: lists[key].values if key in lists else as_list(given[key]) for key in given}
    widen = {key: each.factor for key, each in lists.items() if each.factor}
    return Grid(axes, widen)


def float_type(common: Common, solver: str) -> type:
    """The textbook methods default to float64, in which their results were published."""
    if common.precision == "auto":
        return np.float64 if solver in TEXTBOOK_SOLVERS else np.float32
    return np.float64 if common.precision == "float64" else np.float32


def frames(
    steps: Sequence[int] | np.ndarray, scorer_at: Callable[[int], Scorer]
) -> list[Frame[Any]]:
    """Records for the replay to choose from: evenly spaced, and more near the start."""
    even = np.linspace(0, len(steps) - 1, EVEN_FRAMES)
    early = np.geomspace(1, len(steps), EARLY_FRAMES) - 1
    picks = np.unique(np.concatenate([even, early]).round().astype(int))
    return [Frame(int(steps[i]), scorer_at(i)) for i in picks]
