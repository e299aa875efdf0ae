"""What `separatrix evaluate` finds on new rows."""

from typing import Literal

from separatrix.records.findings import ClassShift, ErrorSheet, ScoreSheet
from separatrix.records.notes import Note
from separatrix.records.record import Record

Sheet = ScoreSheet | ErrorSheet


class Scores(Record, frozen=True):
    now: Sheet
    reported: Sheet  # on the rows that the report scored
    change: Literal["worse", "better"] | None  # in the loss, if it is clear


class Evaluation(Record, frozen=True):
    classes: list[str]  # none for a number
    lead: str | None  # the model asked about
    rows: int
    labelled_rows: int
    costs: list[float] | None
    scores: dict[str, Scores]  # empty without labels
    moved_columns: list[str]
    class_shift: ClassShift | None
    notes: list[Note]
