"""A matplotlib renderer that writes small SVG for the page.

Text stays text, so the browser draws any script. Ink and paper are the page's, so figures follow
dark mode. Rows are the corners of one polyline, at a dozen bytes each.
"""

import base64
import io
from html import escape
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from separatrix.render.style import INK, PAPER

THEMED = {INK: "currentColor", PAPER: "var(--paper)"}
COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
ANCHORS = {"left": ("start", 0.0), "center": ("middle", 0.5), "right": ("end", 1.0)}
UPSIDE_DOWN = Affine2D().scale(1, -1)


def png_address(image: Image.Image) -> str:
    image.save(out := io.BytesIO(), "png", compress_level=4)
    return f"data:image/png;base64,{base64.b64encode(out.getvalue()).decode()}"


def _numbers(values: np.ndarray) -> str:
    return " ".join(f"{value:g}" for value in values.round(1).ravel().tolist())


def _outline(path: Path, transform: Transform) -> str:
    cleaned = path.cleaned(transform, remove_nans=True, simplify=path.should_simplify, curves=True)
    corners = np.asarray(cleaned.vertices).round(1).tolist()
    codes = np.asarray(cleaned.codes).tolist()
    # A command holds for the corners after it, which is how curves get their control points too.
    return "".join(
        f"{' ' if code == before != Path.MOVETO else COMMANDS[code]}{x:g} {y:g}"
        if code in COMMANDS
        else "Z"
        for (x, y), code, before in zip(corners[:-1], codes, [None, *codes], strict=False)
    )


def _paint(part: str, rgba: Any) -> str:
    """`part` is fill or stroke."""
    if rgba is None or rgba[3] == 0:
        return f"{part}:none"
    colour = to_hex(rgba)
    paint = f"{part}:{THEMED.get(colour, f'color-mix(in srgb,{colour},white var(--lift))')}"
    return paint if rgba[3] == 1 else f"{paint};{part}-opacity:{rgba[3]:.2f}"


class SvgRenderer(RendererBase):
    """`measure` is the renderer by whose fonts the figure was laid out."""

    def __init__(self, name: str, measure: RendererBase) -> None:
        super().__init__()
        self.name, self.measure = name, measure
        self.width, self.height = measure.get_canvas_width_height()
        self.downward = Affine2D().scale(1, -1).translate(0, self.height)
        self.definitions: dict[tuple[str, str, str], str] = {}
        self.elements: list[str] = []

    def points_to_pixels(self, points: Any) -> Any:
        return self.measure.points_to_pixels(points)

    def _define(self, tag: str, attributes: str, content: str) -> str:
        fresh = f"{self.name}-{len(self.definitions)}"
        return f"url(#{self.definitions.setdefault((tag, attributes, content), fresh)})"

    def _clip(self, gc: GraphicsContextBase) -> str:
        if (box := gc.get_clip_rectangle()) is None:
            return ""
        frame = Affine2D().scale(box.width, box.height).translate(box.x0, box.y0) + self.downward
        shape = f'<path d="{_outline(Path.unit_rectangle(), frame)}"/>'
        return f' clip-path="{self._define("clipPath", "", shape)}"'

    def _shape(self, gc: GraphicsContextBase, outline: str, face: Any, clip: str = "") -> str:
        pixels = self.points_to_pixels
        if face is not None and (gc.get_forced_alpha() or len(face) == 3):
            face = (*face[:3], gc.get_alpha())
        style = [_paint("fill", face)]
        if thickness := gc.get_linewidth():
            style += [_paint("stroke", gc.get_rgb()), f"stroke-width:{pixels(thickness):.1f}"]
        if (dashes := gc.get_dashes()[1]) is not None:
            style.append(f"stroke-dasharray:{_numbers(pixels(np.array(dashes)))}")
        return f'<path d="{outline}" style="{";".join(style)}"{clip}/>'

    def draw_path(self, gc: Any, path: Path, transform: Transform, rgbFace: Any = None) -> None:
        if outline := _outline(path, transform + self.downward):
            self.elements.append(self._shape(gc, outline, rgbFace, self._clip(gc)))

    def draw_markers(
        self,
        gc: Any,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        points = (trans + self.downward).transform(path.vertices)
        points = points[((points >= 0) & (points <= [self.width, self.height])).all(axis=1)]
        if not len(points):
            return
        shape = self._shape(gc, _outline(marker_path, marker_trans + UPSIDE_DOWN), rgbFace)
        marker = self._define("marker", ' overflow="visible"', shape)
        # Browsers differ on a polyline of one point.
        corners = _numbers(points if len(points) > 1 else points[[0, 0]])
        self.elements.append(
            f'<polyline points="{corners}" style="fill:none;marker:{marker}"{self._clip(gc)}/>'
        )

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        tall, wide = im.shape[:2]
        self.elements.append(
            f'<image x="{x:g}" y="{self.height - y - tall:g}" width="{wide}" height="{tall}" '
            f'href="{png_address(Image.fromarray(im[::-1]))}"/>'
        )

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """The browser's font has other widths, so text is held by the end that it is aligned to."""
        upright = angle % 180 == 90 and mtext and mtext.get_rotation_mode() != "anchor"
        aligned = mtext.get_horizontalalignment() if mtext and not upright else "center"
        anchor, share = ANCHORS[aligned]
        if mtext and not angle:
            x = mtext.get_transform().transform(mtext.get_unitless_position())[0]
        else:
            along = share * self.measure.get_text_width_height_descent(s, prop, False)[0]
            x, y = x + along * np.cos(np.radians(angle)), y - along * np.sin(np.radians(angle))
        turn = f" rotate({-angle:g})" if angle else ""
        size = self.points_to_pixels(prop.get_size_in_points())
        weight = ";font-weight:600" if prop.get_weight() == "bold" else ""
        self.elements.append(
            f'<text transform="translate({x:.1f} {y:.1f}){turn}" text-anchor="{anchor}" '
            f'style="font-size:{size:.1f}px{weight};{_paint("fill", gc.get_rgb())}">{escape(s)}</text>'
        )

    def markup(self) -> str:
        definitions = "".join(
            f'<{tag} id="{name}"{attributes}>{content}</{tag}>'
            for (tag, attributes, content), name in self.definitions.items()
        )
        return (
            f'<svg viewBox="0 0 {self.width:g} {self.height:g}" aria-hidden="true">'
            f"<defs>{definitions}</defs>{''.join(self.elements)}</svg>"
        )
