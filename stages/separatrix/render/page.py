"""The report as one offline HTML file."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from separatrix.core import files
from separatrix.records.features import spans
from separatrix.render.document import Block
from separatrix.render.maps import tint
from separatrix.render.results import Results
from separatrix.render.style import TITLES, class_colours, short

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
    palette = tint(class_colours(len(results.classes)), 0.35).tobytes()
    frames: dict[str, list[dict[str, Any]]] = {}
    for key, winner in files.under("replay", results.arrays).items():
        name, step = key.split("/")
        image = Image.fromarray(winner[::-1])
        image.putpalette(palette)
        image.save(out := io.BytesIO(), "png")
        frames.setdefault(TITLES[name], []).append(
            {"step": int(step), "image": _address(out.getvalue(), "png")}
        )
    return frames


def _hover(results: Results, boxes: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """Values are rebuilt from the models' inputs, so a column that was left out cannot appear."""
    rows, features = results.rows, results.features
    ranks = {entry["column"]: rank for rank, entry in enumerate(results.findings["importance"])}
    own = [(f, s) for f, s in zip(features, spans(features), strict=True) if f.name == f.column]
    count = min(VALUES_SHOWN, ROW_CELLS // len(rows["y"]))
    shown = (
        own
        if len(own) <= count
        else sorted(own, key=lambda pair: ranks.get(pair[0].column, len(own)))[:count]
    )
    columns = []
    for feature, span in shown:
        # Each distinct text is stored once, so long categories do not swell the page.
        texts, codes = np.unique(
            [short(feature.show(v), 80) for v in feature.decode(rows["x"][:, span])],
            return_inverse=True,
        )
        columns.append({"name": feature.name, "texts": texts.tolist(), "codes": codes.tolist()})
    places = {}
    for view in (view for view in ("map", "slice") if view in results.maps):
        sheet = results.sheet(view)
        low, high = np.reshape(sheet.extent, (2, 2)).T
        places[view] = np.round(
            np.clip(np.nan_to_num((sheet.points - low) / (high - low), nan=-1), -1, 2), 4
        ).tolist()
    return {
        "classes": results.classes,
        "label": results.data["recipe"]["label"],
        "columns": columns,
        "more": len(own) - len(shown),
        "number": rows["number"].tolist(),
        "held": rows["held"].astype(int).tolist(),
        "heldFrom": "test file" if results.data["test_file"] else "test",
        "y": rows["y"].tolist(),
        "predicted": [[title, rows[name].tolist()] for name, title in TITLES.items()],
        "places": places,
        "boxes": boxes,
    }


def page(
    blocks: Sequence[Block],
    results: Results,
    images: Mapping[str, bytes],
    boxes: Mapping[str, Sequence[float]],
) -> str:
    """`boxes` holds, for each map with rows on it, where its axes lie in the image."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        blocks=[(type(block).__name__, block) for block in blocks],
        images=_embedded(images),
        data=_hover(results, boxes) | {"replay": _replay(results)},
    )
