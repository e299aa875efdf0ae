"""Another table's columns under the training table's names."""

from typing import Any

import numpy as np
import pyarrow as pa

from separatrix.core.errors import InputError, listing, quoted
from separatrix.reading import cells
from separatrix.reading.libsvm import feature_name
from separatrix.reading.spellings import name_key
from separatrix.reading.table import Table
from separatrix.records.recipe import Recipe


def _by_position(recipe: Recipe, table: Table) -> dict[str, Any]:
    """For a file without a header, as the training table was."""
    unlabelled = [name for name in recipe.names if name != recipe.label]
    if len(table.columns) == len(unlabelled):
        return dict(zip(unlabelled, table.columns.values(), strict=True))
    if len(table.columns) != len(recipe.names):
        raise InputError(
            f"{len(table.columns)} columns and no header. Give the training table's "
            f"{len(recipe.names)} columns in order, with or without the label."
        )
    return table.columns


def _by_index(recipe: Recipe, table: Table) -> dict[str, Any]:
    """For LIBSVM, whose indices some programs count from 0 and others from 1."""
    (label, labels), *features = table.columns.items()
    trained_from_0, from_0 = feature_name(0) in recipe.names, feature_name(0) in table.columns
    beyond = features[-1][0] not in recipe.names
    if from_0 and not trained_from_0 and feature_name(len(features)) in recipe.names:
        features = [(feature_name(at), column) for at, (_, column) in enumerate(features, 1)]
    elif from_0 != trained_from_0 and (from_0 or beyond):
        raise InputError(
            f"its indices seem to start at {int(not from_0)}, and the training file's at "
            f"{int(not trained_from_0)}. Write both files with the same first index."
        )
    zeros = pa.array(np.zeros(table.rows))
    absent = [name for name in recipe.names if name.startswith("feature_")]
    return dict.fromkeys(absent, zeros) | {label: labels} | dict(features)


def _found(name: str, recipe: Recipe, table: Table, columns: dict[str, Any]) -> list[Any]:
    """The columns that the name may refer to."""
    if name in columns:
        twins = [new for old, new in table.repeats if old == name and new not in recipe.names]
        return [columns[other] for other in (name, *twins)]
    renamed = {new: old for old, new in table.repeats}
    key, known = name_key(name), set(recipe.names)
    others = (other for other in columns if other not in known)
    return [columns[other] for other in others if name_key(renamed.get(other, other)) == key]


def aligned(recipe: Recipe, table: Table) -> Table:
    """Columns that the models do not use stay as they are."""
    if table.sparse:
        columns = _by_index(recipe, table)
    elif not table.named and not recipe.named:
        columns = _by_position(recipe, table)
    else:
        columns = dict(table.columns)
    needed = dict.fromkeys(feature.column for feature in recipe.features)
    for name in [*needed, recipe.label]:
        first, *others = _found(name, recipe, table, columns) or [None]
        if name in needed and any(not cells.text(c).equals(cells.text(first)) for c in others):
            raise InputError(
                f"{len(others) + 1} different columns are called {quoted(name)}. "
                "Remove or rename all but one."
            )
        if first is not None:
            columns[name] = first
    if missing := [name for name in needed if name not in columns]:
        remedy = (
            "Add them; cells may be blank" if table.named else "Add a header row with the names"
        )
        raise InputError(f"columns are missing: {listing(missing, 20)}. {remedy}.")
    return table._replace(columns=columns)
