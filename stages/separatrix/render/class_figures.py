"""Which figures the report on classes has."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from separatrix.records.findings import ClassFindings
from separatrix.render import charts, map_figures
from separatrix.render.cost_charts import threshold_figures
from separatrix.render.labels import short
from separatrix.render.map_figures import MapFigure
from separatrix.render.map_regions import fidelity_line
from separatrix.render.map_rows import misplaced
from separatrix.render.results import Results
from separatrix.render.wording import model_title, scored_on, share_of_rows


def _model_maps(results: Results[ClassFindings], name: str) -> Iterator[MapFigure]:
    findings, rows, maps = results.findings, results.rows, results.maps
    title, wrong = model_title(findings, name), {"wrong": rows.wrong(name)}
    if name == results.lead:
        view = (maps.slice if results.map_facts.slice_tells(name) else maps.map)[name]
        heading = short(results.table.schema.recipe.label, 38)
        figure = map_figures.model_map(results.sheet(view), heading, wrong)
        yield MapFigure("overview", figure, view, name)
    if view_of_slice := maps.slice.get(name):
        figure = map_figures.model_map(results.sheet(view_of_slice), title, wrong)
        yield MapFigure(f"slice_{name}", figure, view_of_slice, name)

    sheet = results.sheet(maps.map[name])
    margins = name in rows.support and sheet.view.facts.kind == "columns"
    marks = wrong | {"misplaced": misplaced(sheet, rows.predicted[name])}
    if margins:
        marks["support vector"] = rows.support[name]
    heading = f"{title}: {findings.scores[name].accuracy:.1%} of {scored_on(results.table.facts)}"
    figure = map_figures.model_map(sheet, heading, marks, margins, fidelity_line(sheet))
    yield MapFigure(f"map_{name}", figure, sheet.view, name)


def class_maps(results: Results[ClassFindings]) -> Iterator[MapFigure]:
    for name in results.histories:
        yield from _model_maps(results, name)
    views, rows = results.maps.on_columns, results.rows
    disputed = rows.scored & (np.ptp(list(rows.predicted.values()), axis=0) > 0)
    note = f"They disagree on {share_of_rows(results.maps.disputed_rows, results.table.facts)}"
    figure = map_figures.disagreement(results.sheet(views[results.lead]), views, disputed, note)
    yield MapFigure("disagreement", figure, views[results.lead], results.lead)


def class_charts(results: Results[ClassFindings]) -> Iterator[tuple[str, Figure]]:
    findings, proof, classes = results.findings, results.proof, results.table.classes
    for name, scores in findings.scores.items():
        counts = np.array(scores.confusion)
        yield f"confusion_{name}", charts.confusion(counts, classes, model_title(findings, name))
    sheet, features = results.sheet(results.maps.map[results.lead]), results.table.features
    if proof and [(feature.numeric, feature.width) for feature in features] == [(True, 1)] * 2:
        yield "proof", map_figures.proof(sheet, features, proof)
    yield from threshold_figures(findings)
    yield "accuracy", charts.accuracy(findings)
    yield "reliability", charts.reliability(findings, classes)
