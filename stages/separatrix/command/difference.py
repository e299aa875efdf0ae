"""What `separatrix check` reports."""

from collections.abc import Sequence
from typing import NamedTuple

SHOWN = 40
CELL = 70


class Difference(NamedTuple):
    what: str
    committed: str
    now: str


def table(differences: Sequence[Difference]) -> str:
    rows = [["What", "Committed", "Now"]]
    rows += [[cell[:CELL] for cell in difference] for difference in differences[:SHOWN]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
