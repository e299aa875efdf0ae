"""What the search and the estimators need from a model family, and what a fit gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.models.model import Arrays, Model
from separatrix.solvers.runtime import Status

Setting = dict[str, Any]
FRAMES = 12


class Rows(NamedTuple):
    x: np.ndarray  # rows × features
    y: np.ndarray  # class numbers
    weight: np.ndarray  # 0 leaves a row out, which is how folds share one compiled program
    classes: int


class Diverged(InputError):
    """A fit ended in numbers that are not finite."""


@dataclass(frozen=True)
class Fit:
    model: Model
    status: Status
    facts: dict[str, Any]  # steps, objective, remaining gap and the like, as JSON values
    curve: dict[str, Any] = field(default_factory=dict)  # "step", and series of the same length
    frames: Mapping[int, Arrays] = field(default_factory=dict)  # the arrays at some steps
    support: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # rows
    warm: Any = None  # what the family needs to start a neighbouring fit from this one

    def __post_init__(self) -> None:
        numbers = [*self.model.arrays.values(), *self.facts.values()]
        if not all(np.isfinite(value).all() for value in numbers):
            raise Diverged(
                "The fit diverged to numbers that are not finite. "
                "Scale the columns, or lower the rate, gamma or degree."
            )


class Grid(NamedTuple):
    """The settings to try: every combination of `axes`, on top of `fixed`."""

    fixed: Setting
    axes: dict[str, list[Any]]
    widen: dict[str, float]  # for axes left on auto, the factor from one value to the next


class Family(NamedTuple):
    name: str
    fit: Callable[[Rows, Setting, Fit | None], Fit]
    grids: Callable[[Setting, np.ndarray], list[Grid]]  # from a params section and the rows
    complexity: Callable[[Setting], tuple[float, ...]]  # near-ties go to the lowest
    path: str | None  # the axis along which a fit starts from the previous one


def grid(section: Setting, keys: Sequence[str], auto: dict[str, tuple[list[float], float]]) -> Grid:
    """Axes for `keys`: a list as given, a scalar alone, or for "auto" its list and factor."""
    widen = {key: auto[key][1] for key in keys if section[key] == "auto"}
    given = {key: auto[key][0] if key in widen else section[key] for key in keys}
    axes = {key: value if isinstance(value, list) else [value] for key, value in given.items()}
    return Grid(section, axes, widen)


def float_type(setting: Setting) -> type:
    """The textbook methods default to float64, in which their results were published."""
    double = setting["precision"] == "auto" and setting["solver"] == "textbook"
    return np.float64 if double or setting["precision"] == "float64" else np.float32


def frames(
    steps: Sequence[int] | np.ndarray, arrays_at: Callable[[int], Arrays]
) -> dict[int, Arrays]:
    """A few evenly spaced records, from the first to the last."""
    picks = np.unique(np.linspace(0, len(steps) - 1, FRAMES).round().astype(int))
    return {int(steps[i]): arrays_at(i) for i in picks}
