"""All that the report's text, metrics and plot data are made from. It holds no arrays and no row.

It is committed as `reports/summary.json`, so that `separatrix check` compares facts, not prose.
"""

from typing import Any, NamedTuple

from separatrix.records.dataset import TableFacts
from separatrix.records.findings import Findings
from separatrix.records.maps import ViewFacts
from separatrix.records.record import Kind, Record
from separatrix.records.training import Search


class LossPoint(NamedTuple):
    step: int
    loss: float
    accuracy: float


class Rule(Kind, frozen=True):
    """A row is of class `answer` exactly when its weighted columns add up to more than `level`."""

    answer: int
    weights: dict[str, float]
    level: float


class MeetingRows(Kind, frozen=True):
    """For two classes, the numbers of rows whose weighted averages are one point."""

    rows: dict[int, list[int]]


class MapFacts(Record, frozen=True):
    map: ViewFacts
    slice: ViewFacts | None
    judged_rows: int
    drawn_rows: int
    outside_rows: int  # of those, how many lie too far out to be seen


class Setting(Record, frozen=True):
    value: Any
    changed: bool  # from its default


class Summary(Record, frozen=True):
    title: str | None
    label: str
    classes: list[str]
    features: int
    table: TableFacts
    searches: dict[str, Search]
    losses: dict[str, list[LossPoint]]
    findings: Findings
    proof: Rule | MeetingRows | None  # None if there is none, or it is too long to print
    maps: MapFacts
    figures: list[str]
    settings: dict[str, Setting]

    @property
    def total_rows(self) -> int:
        return self.table.train_rows + self.table.test_rows
