"""Which figures the report on a number has."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from separatrix.records.findings import NumberFindings
from separatrix.records.maps import View
from separatrix.render import error_charts, value_maps
from separatrix.render.amounts import amount_of
from separatrix.render.labels import short
from separatrix.render.map_figures import MapFigure
from separatrix.render.map_regions import SURFACES
from separatrix.render.results import Results
from separatrix.render.wording import model_title


def _model_maps(results: Results[NumberFindings], model: str) -> Iterator[MapFigure]:
    findings, rows, maps = results.findings, results.rows, results.maps
    label, title = results.table.schema.recipe.label, model_title(findings, model)

    def drawn(name: str, view: View, heading: str, marks: dict[str, np.ndarray]) -> MapFigure:
        sheet = results.sheet(view)
        if model in maps.traces:
            sheet = value_maps.against_target(sheet, label)
            figure = value_maps.curve_map(sheet, maps.traces[model], heading, marks)
        else:
            note = SURFACES[view.facts.kind] * (name != "overview")
            figure = value_maps.value_map(sheet, findings, heading, marks, note)
        return MapFigure(name, figure, sheet.view, model)

    if model == results.lead:
        yield drawn("overview", maps.on_columns[model], short(label, 38), {})
    if maps.slice:
        yield drawn(f"slice_{model}", maps.slice[model], title, {})
    heading = f"{title}: off by {amount_of(findings.scores[model].mae)}"
    yield drawn(f"map_{model}", maps.map[model], heading, {"outside its range": rows.wrong(model)})


def number_maps(results: Results[NumberFindings]) -> Iterator[MapFigure]:
    for model in results.histories:
        yield from _model_maps(results, model)


def number_charts(results: Results[NumberFindings]) -> Iterator[tuple[str, Figure]]:
    rows = results.maps.rows
    actual = rows.y[rows.scored]
    predictions = {model: each[rows.scored] for model, each in rows.predicted.items()}
    # The models share their scales, so that the eye can compare them.
    values = error_charts.limits_for(np.concatenate([actual, *predictions.values()]))
    errors = error_charts.limits_for(np.append(actual - np.array([*predictions.values()]), 0))
    for model, predicted in predictions.items():
        title = model_title(results.findings, model)
        yield (
            f"predicted_{model}",
            error_charts.predicted_against_actual(title, model, actual, predicted, values),
        )
        yield (
            f"residuals_{model}",
            error_charts.residuals(title, model, predicted, actual - predicted, errors),
        )
