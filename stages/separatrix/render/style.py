"""One look for every figure, and one colour and marker for each class."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

INK = "#22262b"
PAPER = "#ffffff"
GREY = "#8a9099"
DPI = 150
# Okabe and Ito's colours, then Paul Tol's; past those, shapes and names on the regions carry the load.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288",
    "#999933", "#882255", "#44aa99", "#555555", "#e3d22b", "#aa4499", "#117733",
    "#ee8866", "#6699cc", "#663300", "#bbcc33", "#ee3377", "#004455", "#aa88ff",
    "#997700", "#00ccdd", "#aa0000", "#77cc77", "#9999aa",
)  # fmt: skip
FEW_CLASSES = 12  # with more, their names get less room
MARKERS = "o^sDvP<h>*p"


@cache
def _fonts() -> list[str]:
    """DejaVu, and a Japanese font as its fallback. Importing that package would change rcParams."""
    spec = find_spec("matplotlib_fontja")
    assert spec and spec.origin
    path = next(Path(spec.origin).parent.glob("**/*.ttf"))
    # It has one weight, which must serve for bold titles too.
    for weight in (400, 700):
        entry = font_manager.FontEntry(
            str(path), name="separatrix fallback", weight=weight, size="scalable"
        )
        font_manager.fontManager.ttflist.append(entry)
    return ["DejaVu Sans", entry.name]


def literal_text() -> Any:
    """Settings under which a name such as `$x$` is drawn as typed."""
    return {"text.parse_math": False, "text.usetex": False, "font.family": _fonts()}


def report_style() -> Any:
    sizes = {"font.size": 8.5, "axes.titlesize": 10, "legend.fontsize": 8}
    inks = dict.fromkeys(
        ["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK
    )
    greys = dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY)
    return literal_text() | sizes | inks | greys | {
        "axes.titlelocation": "left",
        "axes.titleweight": "bold",
        "axes.titley": 1.0,
        "axes.linewidth": 0.6,
        "legend.frameon": False,
    }  # fmt: skip


def class_colours(count: int) -> np.ndarray:
    """RGB rows. Each further round of the palette is darker, so no two classes share a colour."""
    return np.array([np.multiply(to_rgb(COLOURS[i % 26]), 0.8 ** (i // 26)) for i in range(count)])


def washed(colours: np.ndarray, strength: np.ndarray | float) -> np.ndarray:
    """RGBA bytes. The paper shows through, so that the same image serves on a dark page."""
    alpha = np.broadcast_to(strength, colours.shape[:-1])[..., None]
    return np.asarray(np.round(255 * np.concatenate([colours, alpha], axis=-1)), np.uint8)


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def panel(size: Sequence[float], margins: Sequence[float]) -> tuple[Figure, Any]:
    """Axes of `size` inches, with (left, bottom, right, top) margins.

    Fixed places are several times faster than a layout engine, and tell the page where points are.
    """
    (left, bottom, right, top), (wide, tall) = margins, size
    width, height = left + wide + right, bottom + tall + top
    figure = Figure((width, height), dpi=DPI)
    return figure, figure.add_axes((left / width, bottom / height, wide / width, tall / height))
