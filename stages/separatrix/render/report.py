"""Draw the figures, and render every file of `reports/`."""

import warnings
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from separatrix.records.findings import ClassFindings, Findings, NumberFindings
from separatrix.records.summary import AnySummary, Setting, Summary
from separatrix.render import charts
from separatrix.render.class_figures import class_charts, class_maps
from separatrix.render.drawing import draw
from separatrix.render.drivers import CHARTED
from separatrix.render.exports import text_files
from separatrix.render.map_figures import MapFigure
from separatrix.render.number_figures import number_charts, number_maps
from separatrix.render.page import page
from separatrix.render.page_parts import Located, page_parts
from separatrix.render.results import Results
from separatrix.render.row_answers import Answers, class_answers, number_answers
from separatrix.render.sections import document
from separatrix.render.style import report_style
from separatrix.render.summarise import class_summary, number_summary, summarise
from separatrix.render.wording import model_title


class Report(NamedTuple):
    summary: AnySummary
    files: dict[str, bytes | str]  # by their paths within the folder


class TaskParts(NamedTuple):
    """The parts of a report that differ by task. Each takes results with that task's findings."""

    maps: Callable[[Any], Iterator[MapFigure]]
    charts: Callable[[Any], Iterator[tuple[str, Figure]]]
    rows: Callable[[Any], Answers]
    summary: Callable[[Summary, Any], AnySummary]


TASKS = {
    ClassFindings: TaskParts(class_maps, class_charts, class_answers, class_summary),
    NumberFindings: TaskParts(number_maps, number_charts, number_answers, number_summary),
}


def _shared_charts(results: Results[Findings]) -> Iterator[tuple[str, Figure]]:
    findings = results.findings
    fit = "accuracy" if results.table.classes else "R²"
    for name, history in results.histories.items():
        title = model_title(findings, name)
        if history.curve:
            yield f"curve_{name}", charts.curve(history.curve, f"{title}: training", fit)
        if len(history.search.tried) > 1:
            yield f"search_{name}", charts.search(history.search, f"{title}: search")
    title = f"{model_title(findings, results.lead)}: what it relies on"
    yield "importance", charts.importance(findings.importance[:CHARTED], title)


def render_report(results: Results[Findings], settings: dict[str, Setting]) -> Report:
    task, drawings, located = TASKS[type(results.findings)], {}, {}
    with matplotlib.rc_context(), warnings.catch_warnings():
        # A user's matplotlibrc would change the bytes.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(report_style())
        # A script that neither bundled font covers is drawn as boxes in the PNG, but not on the page.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, figure, view, model in task.maps(results):
            drawings[name] = draw(figure, name)
            located[name] = Located(view, model, drawings[name].box)
        for name, figure in chain(task.charts(results), _shared_charts(results)):
            drawings[name] = draw(figure, name)
        parts = {name: each.svg for name, each in drawings.items()}
        parts |= page_parts(results, task.rows(results), located)

    summary = task.summary(summarise(results, list(drawings), settings), results)
    files: dict[str, bytes | str] = {f"figures/{name}.png": d.png for name, d in drawings.items()}
    files |= text_files(summary)
    files["report.html"] = page(document(summary), parts)
    return Report(summary, files)
