"""What only the page has: the replay, the list of wrong rows, and the data behind a row's details."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from separatrix.models.catalogue import MODELS
from separatrix.records.maps import View
from separatrix.records.training import MistakeCurve
from separatrix.render.drawing import svg_only
from separatrix.render.map_figures import overlay
from separatrix.render.page import from_template
from separatrix.render.results import Results
from separatrix.render.row_values import row_values
from separatrix.render.style import class_colours, washed
from separatrix.render.svg import png_address

WRONG_LISTED = 200
WRONG_UNFOLDED = 15


class Located(NamedTuple):
    """A figure with rows on it."""

    view: View
    model: str  # whose errors come first
    box: list[float]  # as `Drawing.box`


class Film(NamedTuple):
    title: str
    rows: str  # SVG
    frames: list[tuple[str, str]]  # each one's caption and image


class WrongRow(NamedTuple):
    place: int  # among the drawn rows
    number: int
    actual: str
    predicted: str
    probability: str


def _film(results: Results, name: str) -> Film:
    palette = washed(class_colours(len(results.table.classes)), 0.35).tobytes()
    unit = "epoch" if isinstance(results.histories[name].curve, MistakeCurve) else "step"

    def picture(winner: np.ndarray) -> str:
        image = Image.fromarray(winner[::-1])
        image.putpalette(palette, "RGBA")
        return png_address(image)

    frames = [(f"{unit} {f.step:,}", picture(f.winner)) for f in results.maps.replay[name]]
    rows = svg_only(overlay(results.sheet(results.maps.map[name])), f"replay_{name}")
    return Film(MODELS[name].title, rows, frames)


def _percent(probability: float) -> str:
    """Never rounded up to certainty."""
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def _wrong_rows(results: Results) -> str:
    findings, rows, classes = results.assessment.findings, results.rows, results.table.classes
    lead = findings.verdict.lead
    predicted, probability = rows.predicted[lead], rows.probability[lead]
    places = sorted(np.flatnonzero(rows.wrong(lead)).tolist(), key=lambda i: -probability[i])
    listed = [
        WrongRow(
            i, rows.number[i], classes[rows.y[i]], classes[predicted[i]], _percent(probability[i])
        )
        for i in places[:WRONG_LISTED]
    ]
    confusion = np.array(findings.scores[lead].confusion)
    return from_template(
        "wrong_rows.html",
        rows=listed,
        total=int(confusion.sum() - confusion.trace()),
        model=MODELS[lead].phrase,
        figure=f"map_{lead}",
        unfolded=len(listed) <= WRONG_UNFOLDED,
    )


def _row_data(results: Results, figures: Mapping[str, Located]) -> dict[str, Any]:
    """As `web/rows.js` reads it."""
    rows, table = results.rows, results.table
    columns, more = row_values(results)
    layouts: list[list[Any]] = []

    def layout(view: View) -> int:
        """Figures on one surface share their rows' places."""
        places = np.nan_to_num(results.sheet(view).places, nan=-1)
        listed = np.round(np.clip(places, -1, 2), 4).tolist()
        if listed not in layouts:
            layouts.append(listed)
        return layouts.index(listed)

    return {
        "classes": table.classes,
        "label": table.schema.recipe.label,
        "columns": [column._asdict() for column in columns],
        "more": more,
        "number": rows.number.tolist(),
        "held": rows.held.astype(int).tolist(),
        "heldFrom": "test file" if table.facts.test_file else "test",
        "y": rows.y.tolist(),
        "models": [
            {
                "title": MODELS[name].title,
                "predicted": predicted.tolist(),
                "percent": np.round(100 * rows.probability[name]).astype(int).tolist(),
                "wrong": np.flatnonzero(rows.wrong(name)).tolist(),
            }
            for name, predicted in rows.predicted.items()
        ],
        "figures": {
            name: {"box": box, "layout": layout(view), "model": list(rows.predicted).index(model)}
            for name, (view, model, box) in figures.items()
        },
        "layouts": layouts,
    }


def page_parts(results: Results, figures: Mapping[str, Located]) -> dict[str, str]:
    films = [_film(results, name) for name in results.maps.replay]
    return {
        "replay": from_template("replay.html", films=films),
        "wrong_rows": _wrong_rows(results),
        "data": from_template("data.html", data=_row_data(results, figures)),
    }
