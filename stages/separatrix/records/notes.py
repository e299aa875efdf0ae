"""What reading and preparing a table found and decided. `render/notes.py` puts these in words."""

from typing import Literal

from separatrix.records.record import Kind

Reason = Literal[
    "dropped",
    "not listed",
    "splits the rows",
    "empty",
    "constant",
    "free text",
    "text with no label",
    "identifier or text",
    "identifier",
    "row number",
    "the label",
]
Aside = Literal["headers", "totals", "footnotes"]


class Decoded(Kind, frozen=True):
    encoding: str


class Subheadings(Kind, frozen=True):
    rows: int


class RowsPassedOver(Kind, frozen=True):
    what: Aside
    rows: int
    word: str  # that marks the first of them as a total, if any


class WeightsIgnored(Kind, frozen=True):
    pass


class ReadAsNoLabel(Kind, frozen=True):
    marks: list[str]


class ReadAsNumbers(Kind, frozen=True):
    columns: list[str]
    unit: str


class ReadAsText(Kind, frozen=True):
    column: str
    terms: int
    telling: bool  # whether they tell the classes apart better than chance


class TellingWords(Kind, frozen=True):
    """Common words that pull a text toward a class, strongest first."""

    column: str
    toward: str
    words: list[str]


class NoKnownWord(Kind, frozen=True):
    column: str
    rows: int


class Sentinels(Kind, frozen=True):
    """Numbers that were taken to mean missing."""

    column: str
    values: list[float]


class GoneBlank(Kind, frozen=True):
    column: str
    rows: int


class ZonesDiffer(Kind, frozen=True):
    column: str
    rows: int
    trained_with_zones: bool


class Rescaled(Kind, frozen=True):
    """New numbers that were multiplied to be like the training table's."""

    column: str
    factor: float


class TitleLines(Kind, frozen=True):
    count: int


class SheetChosen(Kind, frozen=True):
    name: str
    sheets: int


class Unlabelled(Kind, frozen=True):
    rows: int


class LeftOut(Kind, frozen=True):
    reason: Reason
    columns: list[str]


class MissingFilled(Kind, frozen=True):
    columns: list[str]


class ReadAsCategories(Kind, frozen=True):
    columns: list[str]


class RareValuesPooled(Kind, frozen=True):
    columns: list[str]


class ReadAsDate(Kind, frozen=True):
    column: str
    cycles: list[str]


class Respelled(Kind, frozen=True):
    """Rare spellings that were read as a common value."""

    column: str
    spellings: list[str]


class Giveaway(Kind, frozen=True):
    """Columns that each alone all but tell the label."""

    columns: list[str]
    dated: bool  # whether one is a date


class StrayText(Kind, frozen=True):
    """Text where a number or date belongs."""

    column: str
    rows: int


class UnseenValues(Kind, frozen=True):
    column: str
    rows: int


class SmallClass(Kind, frozen=True):
    name: str
    train_rows: int
    tested: bool


class MissingAsClass(Kind, frozen=True):
    """Classes spelled as missing values often are."""

    names: list[str]


class LookalikeClasses(Kind, frozen=True):
    names: list[str]


class CopiesTogether(Kind, frozen=True):
    rows: int  # that have a copy


class GroupsTogether(Kind, frozen=True):
    columns: list[str]
    groups: int


class CopiesOfTraining(Kind, frozen=True):
    """In a test file."""

    rows: int


class NothingHeldOut(Kind, frozen=True):
    pass


class Unscaled(Kind, frozen=True):
    pass


class ParamsChanged(Kind, frozen=True):
    """Since the models were trained."""

    keys: list[str]


class TableChanged(Kind, frozen=True):
    name: str


class OverstatesRare(Kind, frozen=True):
    """The probabilities of a workspace in format 1."""


class HoldsTrainingRows(Kind, frozen=True):
    """Of an exported file."""

    where: Literal["support vectors", "novelty check"]


class NumericLabel(Kind, frozen=True):
    """Taken as a number to predict, where the settings did not say."""

    column: str


class WildTargets(Kind, frozen=True):
    """Rows, by number, whose target lies far beyond all the others."""

    left_out: list[int]  # of training
    tested: list[int]


class InTestFile(Kind, frozen=True):
    note: "Note"


Note = (
    Decoded
    | Subheadings
    | RowsPassedOver
    | WeightsIgnored
    | ReadAsNoLabel
    | ReadAsNumbers
    | ReadAsText
    | TellingWords
    | NoKnownWord
    | Sentinels
    | GoneBlank
    | ZonesDiffer
    | Rescaled
    | TitleLines
    | SheetChosen
    | Unlabelled
    | LeftOut
    | MissingFilled
    | ReadAsCategories
    | RareValuesPooled
    | ReadAsDate
    | Respelled
    | Giveaway
    | StrayText
    | UnseenValues
    | SmallClass
    | MissingAsClass
    | LookalikeClasses
    | CopiesTogether
    | GroupsTogether
    | CopiesOfTraining
    | NothingHeldOut
    | Unscaled
    | ParamsChanged
    | TableChanged
    | OverstatesRare
    | HoldsTrainingRows
    | NumericLabel
    | WildTargets
    | InTestFile
)
