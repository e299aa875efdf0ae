"""What only the page has: the replay, the list of wrong rows, and the data behind a row's details."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Findings
from separatrix.records.maps import View
from separatrix.records.training import MistakeCurve
from separatrix.render.drawing import svg_only
from separatrix.render.map_figures import overlay
from separatrix.render.page import from_template
from separatrix.render.results import Results
from separatrix.render.row_answers import Answers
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
    remark: str


def _film(results: Results[Findings], name: str) -> Film:
    palette = washed(class_colours(len(results.table.classes)), 0.35).tobytes()
    unit = "epoch" if isinstance(results.histories[name].curve, MistakeCurve) else "step"

    def picture(winner: np.ndarray) -> str:
        image = Image.fromarray(winner[::-1])
        image.putpalette(palette, "RGBA")
        return png_address(image)

    frames = [(f"{unit} {f.step:,}", picture(f.winner)) for f in results.maps.replay[name]]
    rows = svg_only(overlay(results.sheet(results.maps.map[name])), f"replay_{name}")
    return Film(MODELS[name].title, rows, frames)


def _wrong_rows(results: Results[Findings], answers: Answers) -> str:
    texts, misses, predicted = answers.texts, answers.misses, answers.predicted[results.lead]
    listed = [
        WrongRow(i, results.rows.number[i], texts[answers.y[i]], texts[predicted[i]], remark)
        for i, remark in zip(misses.places[:WRONG_LISTED], misses.remarks, strict=False)
    ]
    return from_template(
        "wrong_rows.html",
        rows=listed,
        misses=misses,
        figure=f"map_{results.lead}",
        unfolded=len(listed) <= WRONG_UNFOLDED,
    )


def _row_data(
    results: Results[Findings], answers: Answers, figures: Mapping[str, Located]
) -> dict[str, Any]:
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
        "texts": answers.texts,
        "wrongWord": answers.wrong_word,
        "label": table.schema.recipe.label,
        "columns": [column._asdict() for column in columns],
        "more": more,
        "number": rows.number.tolist(),
        "held": rows.held.astype(int).tolist(),
        "heldFrom": "test file" if table.facts.test_file else "test",
        "y": answers.y,
        "models": [
            {
                "title": MODELS[name].title,
                "predicted": predicted,
                "percent": np.round(100 * rows.probability.get(name, np.empty(0)))
                .astype(int)
                .tolist(),
                "missed": np.flatnonzero(rows.missed[name]).tolist(),
                "wrong": np.flatnonzero(rows.wrong(name)).tolist(),
            }
            for name, predicted in answers.predicted.items()
        ],
        "figures": {
            name: {"box": box, "layout": layout(view), "model": list(rows.predicted).index(model)}
            for name, (view, model, box) in figures.items()
        },
        "layouts": layouts,
    }


def page_parts(
    results: Results[Findings], answers: Answers, figures: Mapping[str, Located]
) -> dict[str, str]:
    films = [_film(results, name) for name in results.maps.replay]
    return {
        "replay": from_template("replay.html", films=films),
        "wrong_rows": _wrong_rows(results, answers),
        "data": from_template("data.html", data=_row_data(results, answers, figures)),
    }
