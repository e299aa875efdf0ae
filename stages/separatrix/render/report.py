"""Draw the figures, and render every file of `reports/`."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from separatrix.records.maps import View
from separatrix.records.summary import Setting, Summary
from separatrix.render import charts, map_figures
from separatrix.render.cost_charts import threshold_figures
from separatrix.render.drawing import draw
from separatrix.render.drivers import CHARTED
from separatrix.render.exports import text_files
from separatrix.render.labels import short
from separatrix.render.map_regions import fidelity_line
from separatrix.render.map_rows import misplaced
from separatrix.render.page import page
from separatrix.render.page_parts import Located, page_parts
from separatrix.render.results import Results, summarise
from separatrix.render.sections import document
from separatrix.render.style import report_style
from separatrix.render.wording import model_title, scored_on, share_of_rows


class Report(NamedTuple):
    summary: Summary
    files: dict[str, bytes | str]  # by their paths within the folder


class MapFigure(NamedTuple):
    name: str
    figure: Figure
    view: View
    model: str  # whose errors it marks


def _model_maps(results: Results, name: str) -> Iterator[MapFigure]:
    findings, rows, maps = results.assessment.findings, results.rows, results.maps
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


def _maps(results: Results) -> Iterator[MapFigure]:
    for name in results.histories:
        yield from _model_maps(results, name)
    views, rows = results.maps.on_columns, results.rows
    disputed = rows.scored & (np.ptp(list(rows.predicted.values()), axis=0) > 0)
    note = f"They disagree on {share_of_rows(results.maps.disputed_rows, results.table.facts)}"
    figure = map_figures.disagreement(results.sheet(views[results.lead]), views, disputed, note)
    yield MapFigure("disagreement", figure, views[results.lead], results.lead)


def _model_charts(results: Results, name: str) -> Iterator[tuple[str, Figure]]:
    findings, history = results.assessment.findings, results.histories[name]
    title, counts = model_title(findings, name), np.array(findings.scores[name].confusion)
    yield f"confusion_{name}", charts.confusion(counts, results.table.classes, title)
    if history.curve:
        yield f"curve_{name}", charts.curve(history.curve, f"{title}: training")
    if len(history.search.tried) > 1:
        yield f"search_{name}", charts.search(history.search, f"{title}: search")


def _charts(results: Results) -> Iterator[tuple[str, Figure]]:
    for name in results.histories:
        yield from _model_charts(results, name)
    findings, proof = results.assessment.findings, results.assessment.proof
    sheet, features = results.sheet(results.maps.map[results.lead]), results.table.features
    if proof and [(feature.numeric, feature.width) for feature in features] == [(True, 1)] * 2:
        yield "proof", map_figures.proof(sheet, features, proof)
    yield from threshold_figures(findings)
    yield "accuracy", charts.accuracy(findings)
    yield "reliability", charts.reliability(findings, results.table.classes)
    title = f"{model_title(findings, results.lead)}: what it relies on"
    yield "importance", charts.importance(findings.importance[:CHARTED], title)


def render_report(results: Results, settings: dict[str, Setting]) -> Report:
    drawings, located = {}, {}
    with matplotlib.rc_context(), warnings.catch_warnings():
        # A user's matplotlibrc would change the bytes.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(report_style())
        # A script that neither bundled font covers is drawn as boxes in the PNG, but not on the page.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, figure, view, model in _maps(results):
            drawings[name] = draw(figure, name)
            located[name] = Located(view, model, drawings[name].box)
        drawings |= {name: draw(figure, name) for name, figure in _charts(results)}
        parts = {name: each.svg for name, each in drawings.items()} | page_parts(results, located)

    summary = summarise(results, list(drawings), settings)
    files: dict[str, bytes | str] = {f"figures/{name}.png": d.png for name, d in drawings.items()}
    files |= text_files(summary)
    files["report.html"] = page(document(summary), parts)
    return Report(summary, files)
