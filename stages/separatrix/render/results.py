"""Everything that the report is made from, and its summary."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from separatrix.records.dataset import Described
from separatrix.records.findings import Assessment, CommonPoint, Overlapping
from separatrix.records.maps import Maps, ShownRows, View
from separatrix.records.summary import LossPoint, MapFacts, Setting, Summary
from separatrix.records.training import History, LossCurve
from separatrix.render.settings import ReportSettings
from separatrix.render.sheet import Sheet


@dataclass(frozen=True)
class Results:
    table: Described
    histories: Mapping[str, History]
    assessment: Assessment
    maps: Maps
    settings: ReportSettings

    @cached_property
    def rows(self) -> ShownRows:
        """The rows that are drawn."""
        return self.maps.rows.first(self.settings.max_points)

    @property
    def lead(self) -> str:
        return self.assessment.findings.verdict.lead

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


def _meeting_rows(assessment: Assessment) -> dict[int, list[int]]:
    proof, found = assessment.proof, assessment.findings.separability
    if isinstance(proof, CommonPoint) and isinstance(found, Overlapping):
        return {c: sorted(proof.rows[proof.y == c].tolist()) for c in found.pair}
    return {}


def _losses(curve: LossCurve) -> list[LossPoint]:
    points = zip(curve.step.tolist(), curve.loss.tolist(), curve.accuracy.tolist(), strict=True)
    return [LossPoint(step, round(loss, 5), round(right, 5)) for step, loss, right in points]


def summarise(results: Results, figures: list[str], settings: dict[str, Setting]) -> Summary:
    table = results.table
    curves = {name: history.curve for name, history in results.histories.items()}
    return Summary(
        title=results.settings.title,
        label=table.schema.recipe.label,
        classes=table.classes,
        features=len(table.features),
        table=table.facts,
        searches={name: history.search for name, history in results.histories.items()},
        losses={name: _losses(c) for name, c in curves.items() if isinstance(c, LossCurve)},
        findings=results.assessment.findings,
        meeting_rows=_meeting_rows(results.assessment),
        maps=results.map_facts,
        figures=figures,
        settings=settings,
    )
