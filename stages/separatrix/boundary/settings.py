"""The `boundary` section of `params.yaml`."""

from collections.abc import Sequence
from typing import Annotated

from separatrix.core.rules import (
    AUTO,
    NOT_NEGATIVE,
    NULL,
    TEXT,
    list_of,
    one_of,
    whole,
)
from separatrix.core.settings import About, Section


class BoundarySettings(Section, frozen=True):
    KEY = "boundary"

    resolution: Annotated[
        int | str,
        About(whole(21, 1001) | AUTO, "pixels along a map's side; auto: 201, or fewer if costly"),
    ] = "auto"
    padding: Annotated[
        float, About(NOT_NEGATIVE, "space around the rows, as a share of each range")
    ] = 0.08
    surface: Annotated[
        str,
        About(
            one_of("auto", "plane", "learned"), "for three or more columns: auto, plane or learned"
        ),
    ] = "auto"
    slice: Annotated[
        Sequence[str] | None,
        About(
            list_of(TEXT, "a list of two column names", 2, 2) | NULL,
            "two column names to slice through; null takes the most important",
        ),
    ] = None
