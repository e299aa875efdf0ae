"""A figure drawn once, into both of its forms: PNG for Markdown, and SVG for the page."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from separatrix.render.svg import SvgRenderer

STROKES = ("draw_path", "draw_markers", "draw_path_collection", "draw_image", "draw_text")


class Drawing(NamedTuple):
    png: bytes
    svg: str
    box: list[float]  # the first axes' left, bottom, width and height, as shares of the figure's


def _both(first: Callable[..., None], second: Callable[..., None]) -> Callable[..., None]:
    def call(*args: Any, **kwargs: Any) -> None:
        first(*args, **kwargs)
        second(*args, **kwargs)

    return call


def _png(pixels: np.ndarray, title: str) -> bytes:
    info, out = PngImagePlugin.PngInfo(), io.BytesIO()
    info.add_text("Title", title)
    Image.fromarray(pixels).convert("RGB").save(out, "png", pnginfo=info, compress_level=3)
    return out.getvalue()


def draw(figure: Figure, name: str) -> Drawing:
    """Laying out ticks and text is most of the work, so one pass feeds both renderers."""
    raster = FigureCanvasAgg(figure).get_renderer()
    vector = SvgRenderer(name, raster)
    for stroke in STROKES:
        setattr(raster, stroke, _both(getattr(raster, stroke), getattr(vector, stroke)))
    figure.draw(raster)
    box = np.round(figure.axes[0].get_position().bounds, 5).tolist()
    return Drawing(_png(np.asarray(raster.buffer_rgba()), name), vector.markup(), box)


def svg_only(figure: Figure, name: str) -> str:
    """For a figure without text."""
    vector = SvgRenderer(name, FigureCanvasAgg(figure).get_renderer())
    figure.draw(vector)
    return vector.markup()
