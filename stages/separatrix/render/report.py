"""Draw the figures and write everything under `reports/`."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from separatrix.core import files
from separatrix.render import charts, exports, map_figures
from separatrix.render.document import markdown
from separatrix.render.maps import marks_for
from separatrix.render.page import page
from separatrix.render.results import Results
from separatrix.render.sections import document
from separatrix.render.style import TITLES, png, report_style


def _figures(results: Results) -> Iterator[tuple[str, Figure]]:
    findings, rows, sheet = results.findings, results.rows, results.sheet("map")
    own_axes = sheet.facts["kind"] == "columns"
    for name, title in TITLES.items():
        scores, facts = findings["scores"][name], results.searches[name]
        margins = name == "svm" and own_axes
        marks = marks_for(sheet, name, rows[name], rows["support"] if margins else None)
        heading = f"{title}: {scores['accuracy']:.1%} of {results.scored_on}"
        yield f"map_{name}", map_figures.model_map(sheet, name, heading, marks, margins)
        if "slice" in results.maps:
            yield (
                f"slice_{name}",
                map_figures.model_map(results.sheet("slice"), name, title, {}, False),
            )
        yield (
            f"confusion_{name}",
            charts.confusion(np.array(scores["confusion"]), results.classes, title),
        )
        if results.curves[name]:
            yield f"curve_{name}", charts.curve(results.curves[name], f"{title}: training")
        if len(facts["candidates"]) > 1:
            yield f"search_{name}", charts.search(facts, f"{title}: search")
    yield "disagreement", map_figures.disagreement(sheet)
    if results.proof and [(f.numeric, f.width) for f in results.features] == [(True, 1)] * 2:
        yield "proof", map_figures.proof(sheet, results.features, results.proof)
    yield "accuracy", charts.accuracy(findings)
    yield "reliability", charts.reliability(findings)
    yield (
        "importance",
        charts.importance(findings["importance"], f"{TITLES[findings['lead']]}: what it relies on"),
    )


def write_report(results: Results, folder: Path) -> None:
    images, boxes = {}, {}
    # A user's matplotlibrc would change the bytes.
    matplotlib.rcdefaults()
    with matplotlib.rc_context(report_style()), warnings.catch_warnings():
        # A script that neither bundled font covers is drawn as boxes; the text outputs still have it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, figure in _figures(results):
            images[name] = png(figure, name)
            if name.startswith(("map_", "slice_", "disagreement")):
                boxes[name] = np.round(figure.axes[0].get_position().bounds, 5).tolist()
        overlay = png(map_figures.overlay(results.sheet("map")), "overlay")

    blocks = document(results, images)
    for name, content in images.items():
        files.write(folder / "figures" / f"{name}.png", content)
    for name, text in exports.plot_data(results).items():
        files.write(folder / "plots" / f"{name}.json", text)
    files.write(folder / "metrics.json", exports.metrics(results))
    files.write(folder / "report.md", markdown(blocks))
    files.write(folder / "report.html", page(blocks, results, images | {"overlay": overlay}, boxes))
