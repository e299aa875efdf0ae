"""What `separatrix outliers` says beside its CSV."""

from collections.abc import Iterable

import numpy as np

from separatrix.records.notes import Note, ReadAsNumbers
from separatrix.render.notes import sentence


def on_reading(notes: Iterable[Note]) -> list[str]:
    """That plain numbers were read as numbers goes without saying."""
    return [sentence(note) for note in notes if not isinstance(note, ReadAsNumbers) or note.unit]


def partly_explained(rows: int) -> str:
    return f"Reasons are given for the {rows:,} oddest rows, which include every outlier."


def summary(flagged: np.ndarray, groups: np.ndarray | None) -> str:
    text = f"Outliers: {flagged.sum():,} of {len(flagged):,} rows."
    if groups is None:
        return text
    return f"{text} Groups: {groups.max() + 1}. Rows in none: {np.sum(groups < 0):,}."
