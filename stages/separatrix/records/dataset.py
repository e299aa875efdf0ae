"""The prepared table that the later stages read: plain arrays, and facts about them."""

from typing import Literal

import numpy as np

from separatrix.records.features import Feature
from separatrix.records.notes import Note
from separatrix.records.recipe import Recipe
from separatrix.records.record import Record

SplitBy = Literal["group", "time"]


class Part(Record, frozen=True):
    """The training rows, or the test rows."""

    x: np.ndarray  # rows × inputs
    y: np.ndarray  # places in `Schema.classes`; or as floats, the numbers to predict
    row: np.ndarray  # 1-based numbers among the file's data rows
    groups: np.ndarray  # rows with the same number are not independent evidence
    times: dict[str, np.ndarray]  # by the column of `split.time`, or else by a few date columns

    def take(self, rows: np.ndarray) -> "Part":
        times = {name: values[rows] for name, values in self.times.items()}
        return Part(self.x[rows], self.y[rows], self.row[rows], self.groups[rows], times)


class Schema(Record, frozen=True):
    """What the models' inputs and outputs stand for."""

    recipe: Recipe
    classes: list[str]  # none if the label is a number
    fingerprint: str  # models carry it, so that one is never used with other rows or encoding


class FileStamp(Record, frozen=True):
    name: str
    sha256: str
    size: int  # bytes


class TableFacts(Record, frozen=True):
    file: FileStamp
    test_file: FileStamp | None
    train_rows: int
    test_rows: int
    split_by: SplitBy | None
    split_column: str | None
    notes: list[Note]

    @property
    def held_apart(self) -> bool:
        """Whether the test rows can differ from the others. Those held out at random cannot."""
        return self.test_file is not None or self.split_by == "time"


class Described(Record, frozen=True):
    """The table without its rows."""

    schema: Schema
    facts: TableFacts

    @property
    def features(self) -> list[Feature]:
        return self.schema.recipe.features

    @property
    def classes(self) -> list[str]:
        return self.schema.classes


class TrainingTable(Described, frozen=True):
    """All that a training stage reads. The test rows stay on disk."""

    train: Part


class Dataset(TrainingTable, frozen=True):
    test: Part | None

    @property
    def scored(self) -> Part:
        """The test rows, or the training rows if none were held out."""
        return self.test or self.train
