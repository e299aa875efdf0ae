"""Everything that the report states in numbers."""

from typing import Literal, NamedTuple

import numpy as np

from separatrix.records.record import Kind, Record

Outcome = Literal["better", "worse", "practically the same", "cannot tell"]


class Interval(NamedTuple):
    """At 95%."""

    low: float
    high: float


class CrossValidation(Record, frozen=True):
    """One model's scores on the folds, in the task's metric."""

    score: float
    by_fold: list[float]
    straight: list[float] | None  # of its best candidate with straight boundaries
    curved: list[float] | None
    chance_p: float
    candidates: int


class FoldFacts(Record, frozen=True):
    """What the models' folds have in common."""

    held_rows: float  # on average
    train_rows: float
    guessing: list[float]  # the baseline's score on each


class Comparison(Record, frozen=True):
    gain: float
    interval: Interval
    outcome: Outcome


class CurveGain(Record, frozen=True):
    """The best curved candidate against the best straight one, and whose they are."""

    comparison: Comparison
    curved: str
    straight: str


class Verdict(Record, frozen=True):
    recommended: str | None
    best: str
    against: dict[str, Comparison]  # the best model's lead over each other
    guessing: float
    curve: CurveGain | None
    margin: float

    @property
    def lead(self) -> str:
        """The model that the report dwells on."""
        return self.recommended or self.best


class ReliabilityBin(NamedTuple):
    stated: float
    observed: float
    rows: int


class ScoreSheet(Record, frozen=True):
    """One model on the test rows. An undefined score is None."""

    accuracy: float
    interval: Interval
    balanced_accuracy: float
    macro_f1: float
    roc_auc: float | None
    log_loss: float
    precision: list[float | None]  # by class
    recall: list[float | None]
    confusion: list[list[int]]  # true classes by predicted classes
    reliability: list[ReliabilityBin]


class Guessing(Record, frozen=True):
    """Always answering with one class, on the test rows."""

    answer: int
    accuracy: float
    interval: Interval
    balanced_accuracy: float


class PairedTest(Record, frozen=True):
    first: str
    second: str
    only_first_right: int
    only_second_right: int
    p: float


class Separable(Kind, frozen=True):
    dimensions: int
    pair_rows: int  # in the largest pair of classes


class Overlapping(Kind, frozen=True):
    pair: tuple[int, int]


class Undecided(Kind, frozen=True):
    pair: tuple[int, int]


Separability = Separable | Overlapping | Undecided


class SeparatingPlanes(Kind, frozen=True):
    pairs: np.ndarray  # pairs × 2 classes
    planes: np.ndarray  # pairs × (inputs + 1): the normal, then the offset; positive for the first


class CommonPoint(Kind, frozen=True):
    """A point that is a weighted average of either class's rows."""

    point: np.ndarray
    weights: np.ndarray
    rows: np.ndarray  # numbers in the file
    x: np.ndarray
    y: np.ndarray


Proof = SeparatingPlanes | CommonPoint


class Importance(Record, frozen=True):
    """What shuffling a column costs."""

    column: str
    score_fall: float
    loss_rise: float


class InputWeights(Record, frozen=True):
    input: str
    by_class: list[float]


class Findings(Record, frozen=True):
    metric: str
    weighted: bool  # whether classes were weighted equally in training
    class_rows: list[int]  # in training
    folds: FoldFacts
    cross_validation: dict[str, CrossValidation]
    verdict: Verdict
    scores: dict[str, ScoreSheet]
    guessing: Guessing
    paired_tests: list[PairedTest]
    separability: Separability
    importance: list[Importance]
    weights: list[InputWeights]


class Advice(Record, frozen=True):
    """The part of the findings that predictions need."""

    fingerprint: str  # of the schema
    recommended: str | None


class Assessment(Record, frozen=True):
    advice: Advice
    findings: Findings
    proof: Proof | None
