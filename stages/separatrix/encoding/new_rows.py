"""Read another table as the training table was read."""

import numpy as np
import pyarrow as pa

from separatrix.core.errors import InputError, listing
from separatrix.core.threads import in_threads
from separatrix.encoding.columns import Column, read_as
from separatrix.encoding.encode import CYCLES, Encoded, encode
from separatrix.reading import cells
from separatrix.reading.read import Table
from separatrix.reading.source import Reading
from separatrix.records.recipe import Dialect, Recipe


def reading_like(recipe: Recipe, limited: bool) -> Reading:
    return Reading("auto" if recipe.named else False, recipe.names, limited)


def _by_position(recipe: Recipe, table: Table) -> Table:
    """For a file without a header, as the training table was."""
    unlabelled = [name for name in recipe.names if name != recipe.label]
    if len(table.columns) == len(unlabelled):
        return table._replace(columns=dict(zip(unlabelled, table.columns.values(), strict=True)))
    if len(table.columns) != len(recipe.names):
        raise InputError(
            f"{len(table.columns)} columns and no header. Give the training table's "
            f"{len(recipe.names)} columns in order, with or without the label."
        )
    return table


def aligned(recipe: Recipe, table: Table) -> Table:
    """The table under the training table's names."""
    if not table.named and not recipe.named:
        table = _by_position(recipe, table)
    columns = dict(table.columns)
    needed = dict.fromkeys(feature.column for feature in recipe.features)
    other_case = {name.casefold(): name for name in columns if name not in recipe.names}
    for name in [*needed, recipe.label]:
        if name in columns:
            continue
        if name.casefold() in other_case:
            columns[name] = columns[other_case[name.casefold()]]
        elif table.sparse and name.startswith("feature_"):
            columns[name] = pa.array(np.zeros(table.rows))
    if missing := [name for name in needed if name not in columns]:
        remedy = (
            "Add them; cells may be blank" if table.named else "Add a header row with the names"
        )
        raise InputError(f"columns are missing: {listing(missing, 20)}. {remedy}.")
    return table._replace(columns=columns)


def dialect_of(recipe: Recipe, table: Table) -> Dialect:
    return cells.evidence(table.columns[f.column] for f in recipe.features if f.numeric)


def encode_like(recipe: Recipe, table: Table, found: Dialect, dtype: type = np.float64) -> Encoded:
    """`table` is aligned; `found` is what its own file shows of its dialect."""
    kinds = {f.column: f.kind for f in recipe.features if f.kind not in CYCLES}

    def read(name: str) -> Column:
        own = cells.evidence([table.columns[name]]) if kinds[name] == "date" else found
        dialect = recipe.given.otherwise(own).otherwise(found).otherwise(recipe.dialects[name])
        return read_as(name, table.columns[name], kinds[name], dialect, table.first_row)

    columns = dict(zip(kinds, in_threads(read, kinds), strict=True))
    return encode(recipe.features, columns, dtype)
