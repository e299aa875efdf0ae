"""What a training stage found, apart from the model itself."""

from typing import Literal

import msgspec
import numpy as np

from separatrix.records.record import Record

Choice = dict[str, str | int | float | list[int]]  # one value for each searched option


def measure_for(metric: str) -> str:
    """What candidates are ranked by. Left to choose, it is the one with the least noise."""
    return "log_loss" if metric == "auto" else metric


ENDED_WELL = ("converged", "ran its set length")  # of the solvers' statuses


class FitFacts(Record, frozen=True):
    """How far a solver got. Each fills in what it has."""

    steps: int
    loss: float | None = None
    gradient: float | None = None
    mistakes: int | None = None  # in the last epoch
    objective: float | None = None
    gap: float | None = None
    support_vectors: int | None = None
    rank: int | None = None  # of an approximated kernel
    tube: float | None = None  # ε of a support vector regression
    networks: int | None = None  # whose scores are averaged

    def given(self) -> dict[str, float]:
        fields = msgspec.structs.asdict(self)
        return {name: value for name, value in fields.items() if value is not None}


class LossCurve(Record, frozen=True, tag=True):
    step: np.ndarray
    loss: np.ndarray
    accuracy: np.ndarray


class MistakeCurve(LossCurve, frozen=True):
    """For Rosenblatt's rule: a step is an epoch, and its loss is its number of mistakes."""


class CountCurve(Record, frozen=True, tag=True):
    """For the textbook SVM."""

    step: np.ndarray  # epochs
    violations: np.ndarray


Curve = LossCurve | MistakeCurve | CountCurve


class Tried(Record, frozen=True):
    choice: Choice
    score: float | None  # None if it diverged
    folds: int  # 0 if it met only a sample of the first
    fate: Literal["finished", "dropped", "diverged"]
    converged: bool


class Search(Record, frozen=True):
    solver: str
    metric: str  # as `search.metric` has it
    choice: Choice
    score: float  # the choice's measure, over all the folds
    status: str  # why the final fit stopped
    fit: FitFacts
    rows: int  # fewer than the training rows if the search ran on a sample
    tried: list[Tried]

    @property
    def fell_short(self) -> bool:
        """Whether the final fit was meant to converge, and did not."""
        return self.status not in ENDED_WELL

    @property
    def measure(self) -> str:
        """What the scores here are."""
        return measure_for(self.metric)


class Folds(Record, frozen=True):
    rows: np.ndarray  # places among the training rows of those that were searched on
    train: np.ndarray  # folds × those rows: masks
    held: np.ndarray

    def held_rows(self) -> list[np.ndarray]:
        """For each fold, the places among the training rows of those that it scores."""
        return [self.rows[mask] for mask in self.held]

    def once(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that some fold scores, and the place of each one's first score among them all.

        Repeated folds hold a row out more than once; it is evidence only once.
        """
        return np.unique(np.concatenate(self.held_rows()), return_index=True)


class Forward(Record, frozen=True):
    """Class scores for the latest training rows, from a fit on the earlier ones."""

    column: str
    rows: np.ndarray  # places among the training rows
    scores: np.ndarray


class OutOfFold(Record, frozen=True):
    """Class scores for each fold's held-out rows, from a fit that did not see them."""

    folds: Folds
    chosen: list[np.ndarray]
    straight: list[np.ndarray] | None  # of the best candidate with straight boundaries
    curved: list[np.ndarray] | None
    forward: list[Forward]  # of the chosen setting, for each date column


class History(Record, frozen=True):
    """The part of a model's file that the report needs."""

    search: Search
    curve: Curve | None


class TreeScores(Record, frozen=True):
    """Class scores of boosted trees."""

    folds: Folds
    out_of_fold: list[np.ndarray]
    test: np.ndarray


class Reference(Record, frozen=True):
    trees: TreeScores | None  # None when they are turned off
