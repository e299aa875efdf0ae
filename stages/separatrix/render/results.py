"""Everything that the report is made from, and its summary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from separatrix.records.dataset import Described
from separatrix.records.features import Feature
from separatrix.records.findings import Assessment, CommonPoint, Overlapping, SeparatingPlanes
from separatrix.records.maps import Maps, ShownRows, View
from separatrix.records.summary import LossPoint, MapFacts, MeetingRows, Rule, Setting, Summary
from separatrix.records.training import History, LossCurve
from separatrix.render.maps import Sheet
from separatrix.render.settings import ReportSettings

RULE_COLUMNS = 6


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


def _rule(proof: SeparatingPlanes, features: Sequence[Feature]) -> Rule | None:
    """For two classes and a few plain numbers, their plane in the table's own units."""
    plain = all(feature.kind == "number" and not feature.flagged for feature in features)
    if len(proof.planes) > 1 or len(features) > RULE_COLUMNS or not plain:
        return None
    (plane,) = proof.planes
    weights = plane[:-1] / [feature.spread for feature in features]
    level = weights @ [feature.centre for feature in features] - plane[-1]
    by_name = {feature.name: float(w) for feature, w in zip(features, weights, strict=True)}
    return Rule(int(proof.pairs[0, 0]), by_name, float(level))


def _printable_proof(results: Results) -> Rule | MeetingRows | None:
    proof, found = results.assessment.proof, results.assessment.findings.separability
    if isinstance(proof, CommonPoint) and isinstance(found, Overlapping):
        return MeetingRows({c: sorted(proof.rows[proof.y == c].tolist()) for c in found.pair})
    return _rule(proof, results.table.features) if isinstance(proof, SeparatingPlanes) else None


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
        proof=_printable_proof(results),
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
