"""A table with no label, read and encoded as `prepare` would, with every row in use."""

from typing import NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.encoding import notes
from separatrix.encoding.encode import encode
from separatrix.encoding.selection import Selection, read_candidates, select_columns
from separatrix.encoding.settings import DataSettings
from separatrix.pipeline.prepare import fit_recipe, why_left_out
from separatrix.reading.blanking import blanked
from separatrix.reading.limits import enforce_shape
from separatrix.reading.table import Table
from separatrix.records.notes import Note
from separatrix.records.recipe import Recipe

MIN_ROWS = 10
NO_LABEL = ""  # no column has this name


class Inputs(NamedTuple):
    x: np.ndarray
    recipe: Recipe
    notes: list[Note]


def _usable_columns(table: Table, data: DataSettings, rows: np.ndarray) -> Selection:
    candidates = [
        each._replace(ruled_out=each.ruled_out or "text with no label")
        if each.column.kind == "text"
        else each
        for each in read_candidates(table, data, NO_LABEL, None, rows)
    ]
    # With one class for all rows, no column is kept or left out for what it says of the label.
    selection = select_columns(candidates, data, [], rows, np.zeros(len(rows), int))
    if not selection.columns:
        raise InputError(
            f"no column is left to compare the rows by ({why_left_out(selection)}). "
            "Add columns of numbers, dates or categories that vary."
        )
    return selection


def encode_unlabelled(table: Table, data: DataSettings) -> Inputs:
    if table.rows < MIN_ROWS:
        raise InputError(
            f"too few rows to tell which are odd: {table.rows}. Give at least {MIN_ROWS}."
        )
    # A copy of the list of columns, since reading uses them up.
    table = table._replace(columns=dict(blanked(table, data.missing_marks).columns))
    rows = np.arange(table.rows)
    columns, left_out = _usable_columns(table, data, rows)
    recipe = fit_recipe(table, data, NO_LABEL, columns, rows, classes=[])
    enforce_shape(table.rows, recipe.width, "encoded ")
    encoded = encode(recipe, columns, np.float32)
    said = [
        *table.notes,
        *notes.on_columns(left_out, recipe),
        *notes.on_spellings(columns, rows),
        *notes.on_cells(recipe, encoded, rows),
    ]
    return Inputs(np.ascontiguousarray(encoded.x), recipe, said)
