"""Draw the figures, and render every file of `reports/`."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from separatrix.models.catalogue import MODELS
from separatrix.records.summary import Setting, Summary
from separatrix.render import charts, map_figures
from separatrix.render.cost_charts import threshold_figures
from separatrix.render.exports import text_files
from separatrix.render.maps import marks_for
from separatrix.render.page import page
from separatrix.render.results import Results, summarise
from separatrix.render.sections import document
from separatrix.render.style import png, report_style
from separatrix.render.wording import scored_on


class Report(NamedTuple):
    summary: Summary
    files: dict[str, bytes | str]  # by their paths within the folder


def _model_figures(results: Results, name: str) -> Iterator[tuple[str, Figure]]:
    title, history, rows = MODELS[name].title, results.histories[name], results.rows
    findings, sheet = results.assessment.findings, results.sheet(results.maps.map)
    scores = findings.scores[name]
    margins = name in rows.support and sheet.view.facts.kind == "columns"
    marks = marks_for(sheet, name, rows.predicted[name], rows.support[name] if margins else None)
    heading = f"{title}: {scores.accuracy:.1%} of {scored_on(results.table.facts)}"
    yield "map", map_figures.model_map(sheet, name, heading, marks, margins)
    if results.maps.slice:
        yield (
            "slice",
            map_figures.model_map(results.sheet(results.maps.slice), name, title, {}, False),
        )
    yield "confusion", charts.confusion(np.array(scores.confusion), results.table.classes, title)
    if history.curve:
        yield "curve", charts.curve(history.curve, f"{title}: training")
    if len(history.search.tried) > 1:
        yield "search", charts.search(history.search, f"{title}: search")


def _figures(results: Results) -> Iterator[tuple[str, Figure]]:
    for name in results.histories:
        for kind, figure in _model_figures(results, name):
            yield f"{kind}_{name}", figure
    findings, proof = results.assessment.findings, results.assessment.proof
    sheet, features = results.sheet(results.maps.map), results.table.features
    yield "disagreement", map_figures.disagreement(sheet)
    if proof and [(feature.numeric, feature.width) for feature in features] == [(True, 1)] * 2:
        yield "proof", map_figures.proof(sheet, features, proof)
    yield from threshold_figures(findings)
    yield "accuracy", charts.accuracy(findings)
    yield "reliability", charts.reliability(findings, results.table.classes)
    title = f"{MODELS[findings.verdict.lead].title}: what it relies on"
    yield "importance", charts.importance(findings.importance, title)


def render_report(results: Results, settings: dict[str, Setting]) -> Report:
    images, boxes = {}, {}
    with matplotlib.rc_context(), warnings.catch_warnings():
        # A user's matplotlibrc would change the bytes.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(report_style())
        # A script that neither bundled font covers is drawn as boxes; the text outputs still have it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, figure in _figures(results):
            images[name] = png(figure, name)
            if name.startswith(("map_", "slice_", "disagreement")):
                boxes[name] = np.round(figure.axes[0].get_position().bounds, 5).tolist()
        overlay = png(map_figures.overlay(results.sheet(results.maps.map)), "overlay")

    summary = summarise(results, list(images), settings)
    files: dict[str, bytes | str] = {f"figures/{name}.png": image for name, image in images.items()}
    files |= text_files(summary)
    files["report.html"] = page(document(summary), results, images | {"overlay": overlay}, boxes)
    return Report(summary, files)
