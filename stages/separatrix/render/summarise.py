"""From the results to the summary, which has no arrays."""

from msgspec.structs import asdict

from separatrix.records.findings import (
    ClassFindings,
    CommonPoint,
    Findings,
    NumberFindings,
    Overlapping,
)
from separatrix.records.summary import ClassSummary, LossPoint, NumberSummary, Setting, Summary
from separatrix.records.training import LossCurve
from separatrix.render.results import Results
from separatrix.render.value_maps import map_error


def _losses(curve: LossCurve) -> list[LossPoint]:
    points = zip(curve.step.tolist(), curve.loss.tolist(), curve.accuracy.tolist(), strict=True)
    return [LossPoint(step, round(loss, 5), round(right, 5)) for step, loss, right in points]


def summarise(
    results: Results[Findings], figures: list[str], settings: dict[str, Setting]
) -> Summary:
    table = results.table
    curves = {name: history.curve for name, history in results.histories.items()}
    return Summary(
        title=results.settings.title,
        label=table.schema.recipe.label,
        features=len(table.features),
        table=table.facts,
        searches={name: history.search for name, history in results.histories.items()},
        losses={name: _losses(c) for name, c in curves.items() if isinstance(c, LossCurve)},
        findings=results.findings,
        maps=results.map_facts,
        figures=figures,
        settings=settings,
    )


def class_summary(common: Summary, results: Results[ClassFindings]) -> ClassSummary:
    proof, found, meeting = results.proof, results.findings.separability, {}
    if isinstance(proof, CommonPoint) and isinstance(found, Overlapping):
        meeting = {c: sorted(proof.rows[proof.y == c].tolist()) for c in found.pair}
    return ClassSummary(**asdict(common), classes=results.table.classes, meeting_rows=meeting)


def number_summary(common: Summary, results: Results[NumberFindings]) -> NumberSummary:
    errors = {
        name: map_error(results.sheet(view), results.findings, results.rows.predicted[name])
        for name, view in results.maps.map.items()
    }
    return NumberSummary(**asdict(common), traced=bool(results.maps.traces), map_errors=errors)
