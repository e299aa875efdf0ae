"""Numbers in the target's own unit, as text."""

import math
from collections.abc import Sequence
from itertools import pairwise

DIGITS = 3


def amount_of(value: float, scale: float | None = None) -> str:
    """With three significant digits of `scale`, which is the value's own size unless given."""
    size = math.floor(math.log10(scale or abs(value) or 1))
    if not -6 < size < 12:
        extra = max(math.floor(math.log10(abs(value))) - size, 0) if value else 0
        return f"{value:.{DIGITS + extra}g}"
    decimals = max(DIGITS - 1 - size, 0)
    # Adding zero turns −0.0 into 0.0.
    return f"{round(value, decimals) + 0.0:,.{decimals}f}"


def range_names(edges: Sequence[float]) -> list[str]:
    layout = ",.12g" if max(map(abs, edges)) >= 10_000 else ".12g"  # a year has no comma
    names = [format(edge + 0.0, layout) for edge in edges]
    between = [f"{low} to {high}" for low, high in pairwise(names)]
    return [f"up to {names[0]}", *between, f"over {names[-1]}"]
