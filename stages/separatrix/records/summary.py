"""All that the report's text, metrics and plot data are made from. It holds no arrays and no row.

It is committed as `reports/summary.json`, so that `separatrix check` compares facts, not prose.
"""

from typing import Any, NamedTuple

from separatrix.records.dataset import TableFacts
from separatrix.records.findings import ClassFindings, Findings, NumberFindings
from separatrix.records.maps import ViewFacts
from separatrix.records.record import Kind, Record
from separatrix.records.training import Search


class LossPoint(NamedTuple):
    step: int
    loss: float
    accuracy: float


class MapFacts(Record, frozen=True):
    """As `Maps`."""

    map: dict[str, ViewFacts]
    slice: dict[str, ViewFacts]
    judged_rows: int
    disputed_rows: int
    drawn_rows: int
    outside_rows: int  # of those, how many lie too far out for the leading model's map

    def slice_tells(self, model: str) -> bool:
        """Whether there is a slice that shows the model's answer for most rows."""
        return model in self.slice and self.slice[model].fidelity.agreement > 0.5


class Setting(Record, frozen=True):
    value: Any
    changed: bool  # from its default


class Summary(Kind, frozen=True):
    """What a report has under any task."""

    title: str | None
    label: str
    features: int
    table: TableFacts
    searches: dict[str, Search]
    losses: dict[str, list[LossPoint]]
    findings: Findings
    maps: MapFacts
    figures: list[str]
    settings: dict[str, Setting]

    @property
    def total_rows(self) -> int:
        return self.table.train_rows + self.table.test_rows


class ClassSummary(Summary, frozen=True):
    findings: ClassFindings
    classes: list[str]
    # For two classes, rows whose weighted averages are one point.
    meeting_rows: dict[int, list[int]]


class NumberSummary(Summary, frozen=True):
    findings: NumberFindings
    traced: bool  # whether the maps are curves along the only column
    map_errors: dict[str, float]  # in the target's unit


AnySummary = ClassSummary | NumberSummary
