"""Everything that the report states in numbers."""

from typing import Literal, NamedTuple

import numpy as np

from separatrix.records.dataset import FileStamp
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
    loss: float = 0.0  # the mean over rows: log loss, or a number's squared error


class FoldFacts(Record, frozen=True):
    """What the models' folds have in common."""

    held_rows: float  # on average, with a group counting as one
    train_rows: float
    guessing: list[float]  # the baseline's score on each
    forward: bool = False  # whether each trains only on rows earlier than those it scores


class Comparison(Record, frozen=True):
    gain: float
    interval: Interval
    outcome: Outcome

    @property
    def sure(self) -> bool:
        """Whether the gain's sign is beyond luck."""
        return self.interval.low > 0 or self.interval.high < 0


class CurveGain(Record, frozen=True):
    """The best curved candidate against the best straight one, and whose they are."""

    comparison: Comparison
    curved: str
    straight: str


class Verdict(Record, frozen=True):
    recommended: str | None
    best: str
    against: dict[str, Comparison]  # the best model's lead over each other
    simpler: str | None  # the best that is simpler than the recommended one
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
    reliability: list[ReliabilityBin]  # of `Findings.watched`'s probability, or else the highest

    def cost(self, costs: list[float]) -> float:
        counts = np.array(self.confusion)
        return float((counts.sum(axis=1) - np.diag(counts)) @ costs)


class ErrorSheet(Record, frozen=True):
    """One way of predicting a number, on the test rows. Errors are in the target's own unit."""

    mae: float
    interval: Interval  # of the MAE
    rmse: float
    r2: float | None  # undefined if the rows all have one value
    coverage: float | None  # by the prediction intervals, where there are any
    width: float | None  # of the median one
    confusion: list[list[int]]  # true ranges by predicted ranges


class Guessing(Record, frozen=True):
    """Always answering with the test rows' largest class."""

    answer: int
    accuracy: float
    interval: Interval
    balanced_accuracy: float


class PairedTest(Record, frozen=True):
    first: str
    second: str
    only_first_right: int  # rows; or groups, each for the model that gets more of it right
    only_second_right: int
    p: float


class Rule(Kind, frozen=True):
    """A row is of class `answer` exactly when its weighted columns add up to more than `level`.

    The numbers are already rounded, to as few digits as keep that true.
    """

    answer: int
    weights: dict[str, float]
    level: float


class Separable(Kind, frozen=True):
    dimensions: int
    pair_rows: int  # in the largest pair of classes
    rule: Rule | None  # for two classes and a few plain numbers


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


class Slope(Kind, frozen=True):
    """The classes that gain at a number's high end and at its low end."""

    high: int
    low: int


class Peak(Kind, frozen=True):
    """The classes that gain in the middle of a number's range, and at both its ends."""

    middle: int
    ends: int


class Levels(Kind, frozen=True):
    toward: dict[str, int]  # the two categories that differ most, and the class that each favours


Direction = Slope | Peak | Levels


class Importance(Record, frozen=True):
    """What shuffling a column costs."""

    column: str
    kind: str  # as `Feature.kind`
    falls: list[float]  # in score, for each shuffle
    loss_rise: float  # on average
    direction: Direction | None = None  # measured for the leading columns only

    @property
    def score_fall(self) -> float:
        return round(float(np.mean(self.falls)), 12)

    @property
    def spread(self) -> float:
        return float(np.std(self.falls, ddof=1))


class InputWeights(Record, frozen=True):
    input: str
    by_class: list[float]


class LaterRows(Record, frozen=True):
    """The score on the latest training rows by a date, when it is clearly under the folds'."""

    column: str
    score: float
    rows: int


class ClassShift(Record, frozen=True):
    """The class whose share differs most between two sets of rows."""

    index: int
    before: float
    after: float


class Yardstick(Record, frozen=True):
    """Boosted trees on the same folds."""

    score: float  # cross-validated
    lead: Comparison  # of the leading model over them


class Cut(NamedTuple):
    """The test rows that the watched class's probability flags from a threshold up."""

    threshold: float
    flagged: int
    caught: int  # of those, the rows that are of that class


class Findings(Kind, frozen=True):
    """What is found under any task."""

    metric: str
    straight: dict[str, bool]  # whether each model's boundaries are
    test_groups: int  # as many as the scored rows, unless some belong together
    folds: FoldFacts
    cross_validation: dict[str, CrossValidation]
    verdict: Verdict
    importance: list[Importance]  # for a number, directions take class 1 to mean higher
    weights: list[InputWeights]
    later_rows: list[LaterRows]  # for the leading model
    moved_columns: list[str]  # between the training rows and a test file or later rows
    reference: Yardstick | None


class ClassFindings(Findings, frozen=True):
    decisions: dict[str, list[float]]  # each model's weights on the classes' probabilities
    watched: int | None  # of two classes, the rarer
    class_rows: list[int]  # in training
    scores: dict[str, ScoreSheet]
    tree_scores: ScoreSheet | None
    guessing: Guessing
    paired_tests: list[PairedTest]
    separability: Separability
    class_shift: ClassShift | None
    costs: list[float] | None
    cuts: list[Cut]  # for the leading model, if a class is watched and the test rows have it


class NumberFindings(Findings, frozen=True):
    mean: float  # of the target in training
    deviation: float
    edges: list[float]  # between the ranges that maps colour and confusion counts go by
    scores: dict[str, ErrorSheet]
    tree_scores: ErrorSheet | None
    guessing: ErrorSheet  # the mean
    last_value: ErrorSheet | None  # under a split by time


def range_of(values: np.ndarray, edges: list[float]) -> np.ndarray:
    """A range includes its upper edge."""
    return np.searchsorted(edges, values)


class Advice(Record, frozen=True):
    """The part of the findings that predictions need."""

    fingerprint: str  # of the schema
    recommended: str | None
    best: str
    costs: list[float] | None
    stamps: dict[str, str]  # of the models that were judged
    decisions: dict[str, list[float]]  # in place of the models' own, which know of no costs
    params: dict[str, str]  # the options that all this follows from, by dotted key
    table_path: str
    table: FileStamp | None
    overstates_rare: bool = False  # only in format 1, whose calibration had no intercepts


class Assessment(Record, frozen=True):
    advice: Advice
    findings: ClassFindings | NumberFindings
    proof: Proof | None
