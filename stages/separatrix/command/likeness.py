"""Whether two images show the same figure, when their pixels need not be equal.

A chart is mostly white, so a blank one differs little from it on average. What gives that away is
the loss of its edges, or of its colour if only the axes are left.
"""

import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from separatrix.command.difference import Difference

DETAIL_FACTOR = 2
COLOUR_FACTOR = 3
TRACE = 1e-4  # added to both amounts, so that next to none is like none


class Look(NamedTuple):
    title: str | None  # only a PNG has one
    thumbnail: np.ndarray
    detail: float  # the mean step from one pixel to the next
    colour: float  # the mean distance from grey


def _look(content: bytes) -> Look | None:
    """None if it is not an image."""
    try:
        image = Image.open(io.BytesIO(content))
        # What is transparent shows as the page behind it.
        opaque = Image.alpha_composite(
            Image.new("RGBA", image.size, "white"), image.convert("RGBA")
        )
    except (OSError, SyntaxError, ValueError):
        return None
    coarse, fine = (
        np.asarray(opaque.resize((side, side), Image.Resampling.BOX))[..., :3] / 255
        for side in (32, 256)
    )
    return Look(
        title=image.info.get("Title", "nothing") if image.format == "PNG" else None,
        thumbnail=coarse,
        detail=sum(float(np.abs(np.diff(fine, axis=axis)).mean()) for axis in (0, 1)),
        colour=float(np.ptp(fine, axis=2).mean()),
    )


def _faults(old: Look, new: Look, allowed: float) -> Iterator[tuple[str, str]]:
    for what, before, after, factor in (
        ("detail", old.detail, new.detail, DETAIL_FACTOR),
        ("colour", old.colour, new.colour, COLOUR_FACTOR),
    ):
        share = (before + TRACE) / (after + TRACE)
        if not 1 / factor <= share <= factor:
            yield f"{share:.0%} of the {what}", "100%"
    if old.title and old.title != new.title:
        yield f"a picture of {old.title}", f"a picture of {new.title}"
    change = np.abs(old.thumbnail - new.thumbnail).mean()
    if change > allowed:
        yield f"{allowed:.1%} change allowed", f"{change:.1%} changed"


def compare_figures(name: str, committed: bytes, now: bytes, allowed: float) -> list[Difference]:
    """The first fault, if any. `allowed` is the mean change in a thumbnail's colours, out of 1."""
    if committed == now:
        return []
    old, new = _look(committed), _look(now)
    if old is None or new is None:
        return [Difference(name, *("a picture" if look else "no picture" for look in (old, new)))]
    return [Difference(name, *fault) for fault in _faults(old, new, allowed)][:1]
