"""The report as one offline HTML file."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from separatrix.models.catalogue import MODELS
from separatrix.records.features import spans
from separatrix.render.document import Block
from separatrix.render.maps import Sheet, tint
from separatrix.render.results import Results
from separatrix.render.style import class_colours, short

IMAGE_BYTES = 1_400_000  # with a third more for base64, this leaves room for the rows under 3 MB
VALUES_SHOWN = 12
ROW_CELLS = 20_000


def _address(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _embedded(images: Mapping[str, bytes]) -> dict[str, str]:
    """The figures as they are, or the largest of them as WebP until all fit."""
    chosen = {name: (content, "png") for name, content in images.items()}
    for quality in (85, 55, 20):
        for name in sorted(images, key=lambda name: -len(images[name])):
            if sum(len(content) for content, _ in chosen.values()) > IMAGE_BYTES:
                Image.open(io.BytesIO(images[name])).save(
                    out := io.BytesIO(), "webp", quality=quality, method=1
                )
                chosen[name] = out.getvalue(), "webp"
    return {name: _address(*image) for name, image in chosen.items()}


def _replay(results: Results) -> dict[str, list[dict[str, Any]]]:
    palette = tint(class_colours(len(results.table.classes)), 0.35).tobytes()

    def picture(winner: np.ndarray) -> str:
        image, out = Image.fromarray(winner[::-1]), io.BytesIO()
        image.putpalette(palette)
        image.save(out, "png")
        return _address(out.getvalue(), "png")

    return {
        MODELS[name].title: [
            {"step": frame.step, "image": picture(frame.winner)} for frame in frames
        ]
        for name, frames in results.maps.replay.items()
    }


def _values(results: Results) -> tuple[list[dict[str, Any]], int]:
    """The drawn rows' values in the most important columns, and how many columns are left.

    Values are rebuilt from the models' inputs, so a column that was left out cannot appear.
    """
    if not results.settings.row_values:
        return [], 0
    rows, features = results.rows, results.table.features
    own = [
        (f, span) for f, span in zip(features, spans(features), strict=True) if f.name == f.column
    ]
    count = min(VALUES_SHOWN, ROW_CELLS // len(rows.y))
    if len(own) > count:
        ranks = {entry.column: i for i, entry in enumerate(results.assessment.findings.importance)}
        own.sort(key=lambda pair: ranks.get(pair[0].column, len(features)))
    columns = []
    for feature, span in own[:count]:
        cells = [short(feature.show(value), 80) for value in feature.decode(rows.x[:, span])]
        # Each distinct text is stored once, so long categories do not swell the page.
        texts, codes = np.unique(cells, return_inverse=True)
        columns.append({"name": feature.name, "texts": texts.tolist(), "codes": codes.tolist()})
    return columns, len(own) - len(columns)


def _places(sheet: Sheet) -> Any:
    """Each drawn row's place, from 0 to 1 across and up the picture."""
    low, high = np.reshape(sheet.extent, (2, 2)).T
    places = np.nan_to_num((sheet.points - low) / (high - low), nan=-1)
    return np.round(np.clip(places, -1, 2), 4).tolist()


def _hover(results: Results, boxes: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """What the page's script needs to describe a row."""
    rows, table = results.rows, results.table
    columns, more = _values(results)
    views = {"map": results.maps.map, "slice": results.maps.slice}
    return {
        "classes": table.classes,
        "label": table.schema.recipe.label,
        "columns": columns,
        "more": more,
        "number": rows.number.tolist(),
        "held": rows.held.astype(int).tolist(),
        "heldFrom": "test file" if table.facts.test_file else "test",
        "y": rows.y.tolist(),
        "predicted": [[MODELS[name].title, each.tolist()] for name, each in rows.predicted.items()],
        "places": {name: _places(results.sheet(view)) for name, view in views.items() if view},
        "boxes": boxes,
    }


def fill(blocks: Sequence[Block], addresses: Mapping[str, str], data: Mapping[str, Any]) -> str:
    """The template, with an address for each image and the data for its script."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        blocks=[(type(block).__name__, block) for block in blocks], images=addresses, data=data
    )


def page(
    blocks: Sequence[Block],
    results: Results,
    images: Mapping[str, bytes],
    boxes: Mapping[str, Sequence[float]],
) -> str:
    """`boxes` holds, for each map with rows on it, where its axes lie in the image."""
    return fill(blocks, _embedded(images), _hover(results, boxes) | {"replay": _replay(results)})
