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
from separatrix.render.maps import Sheet
from separatrix.render.settings import ReportSettings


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
    table, maps, drawn = results.table, results.maps, len(results.rows.y)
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
        maps=MapFacts(
            map=maps.map.facts,
            slice=maps.slice.facts if maps.slice else None,
            judged_rows=maps.judged_rows,
            drawn_rows=drawn,
            outside_rows=int(np.sum(~maps.map.inside[:drawn])),
        ),
        figures=figures,
        settings=settings,
    )
