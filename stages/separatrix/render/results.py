"""Everything that the report is made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from separatrix.records.dataset import Described
from separatrix.records.findings import Findings, Proof
from separatrix.records.maps import Maps, ShownRows, View
from separatrix.records.summary import MapFacts
from separatrix.records.training import History
from separatrix.render.settings import ReportSettings
from separatrix.render.sheet import Sheet

Found = TypeVar("Found", bound=Findings, covariant=True)


@dataclass(frozen=True)
class Results(Generic[Found]):
    table: Described
    histories: Mapping[str, History]
    findings: Found
    proof: Proof | None
    maps: Maps
    settings: ReportSettings

    @cached_property
    def rows(self) -> ShownRows:
        """The rows that are drawn."""
        return self.maps.rows.first(self.settings.max_points)

    @property
    def lead(self) -> str:
        return self.findings.verdict.lead

    @cached_property
    def map_facts(self) -> MapFacts:
        maps, drawn = self.maps, len(self.rows.y)
        return MapFacts(
            map={name: view.facts for name, view in maps.map.items()},
            slice={name: view.facts for name, view in maps.slice.items()},
            judged_rows=maps.judged_rows,
            disputed_rows=maps.disputed_rows,
            drawn_rows=drawn,
            outside_rows=int(np.sum(~maps.map[self.lead].inside[:drawn])),
        )

    def sheet(self, view: View) -> Sheet:
        return Sheet(view, self.table.classes, self.rows.y, self.rows.held)
