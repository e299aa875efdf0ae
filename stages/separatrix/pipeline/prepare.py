"""From the user's file to a `Dataset`: read, choose columns, split, encode."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from separatrix.core.errors import InputError, listing
from separatrix.core.files import to_json
from separatrix.core.threads import in_threads
from separatrix.encoding import notes
from separatrix.encoding.columns import Column, infer, reason_to_leave_out
from separatrix.encoding.encode import Encoded, Recipe, doubts, encode, fit_features
from separatrix.encoding.labels import find_classes, match_classes
from separatrix.encoding.split import held_out
from separatrix.pipeline.params import NO_TEST_FILE
from separatrix.reading import cells
from separatrix.reading.cells import Dialect
from separatrix.reading.limits import enforce_shape
from separatrix.reading.read import LABEL_NAMES, Table, about, find_label, read_table
from separatrix.reading.source import Reading
from separatrix.records.dataset import Dataset, Part

FLOAT64_UP_TO = 10_000_000  # cells


def reading_for(data: dict[str, Any]) -> Reading:
    label = data["label"]
    return Reading(data["header"], [label] if isinstance(label, str) else LABEL_NAMES[:-1])


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _split_keys(table: Table, name: str, by: str, rows: np.ndarray, dialect: Dialect) -> np.ndarray:
    """Each labelled row's group number or time."""
    if by == "group":
        codes, words = cells.coded(table.columns[name])
        # Rows with no group are not known to belong together.
        blank = words.index("") if "" in words else -1
        return np.where(codes[rows] == blank, len(words) + rows, codes[rows])
    column = infer(name, table.columns[name], rows, dialect, Dialect())
    keys = column.values[rows]
    if column.kind == "category" or np.isnan(keys).any():
        row = rows[0 if column.kind == "category" else np.isnan(keys).argmax()] + 1
        raise InputError(
            f"column {name!r} (split.time) has no date or number in row {row:,}. "
            "Fill it in, or choose another column."
        )
    return np.asarray(keys)


def _choose_columns(
    table: Table,
    data: dict[str, Any],
    label: str,
    splitter: str | None,
    train: np.ndarray,
    y: np.ndarray,
    given: Dialect,
) -> tuple[dict[str, Column], dict[str, str]]:
    """The columns to use, read; and for the others, why not."""
    listed = {
        key: {table.resolve(c, f"data.{key}") for c in data[key] or ()}
        for key in ("columns", "drop", "keep")
    }
    forced, left_out = listed["keep"] | listed["columns"], {}
    for name in (name for name in table.columns if name != label):
        if name in listed["drop"]:
            left_out[name] = "in data.drop"
        elif data["columns"] is not None and name not in forced:
            left_out[name] = "not in data.columns"
        elif name == splitter and name not in forced:
            left_out[name] = "used to split the rows"
    names = [name for name in table.columns if name != label and name not in left_out]
    dialect = cells.evidence(table.columns[name] for name in names)
    first = next(iter(table.columns))

    def judge(name: str) -> tuple[Column, str | None]:
        column = infer(name, table.columns[name], train, given, dialect)
        table.columns[name] = column.values  # frees the text, which is most of the memory
        place = "headerless" if not table.named else "unnamed" if name == "column_0" else ""
        why = reason_to_leave_out(column, train, y, place if name == first else "")
        return column, None if name in forced else why

    judged = in_threads(judge, names)
    left_out |= {column.name: why for column, why in judged if why}
    if len(left_out) == len(table.columns) - 1:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(left_out.items())[:5])
        raise InputError(
            f"no column is left to learn from ({reasons or f'there is only {label!r}'}). "
            "Add feature columns, or name some in data.keep."
        )
    return {column.name: column for column, why in judged if not why}, left_out


def _part(encoded: Encoded, y: np.ndarray, rows: np.ndarray) -> Part:
    x = np.empty((len(rows), encoded.x.shape[1]), encoded.x.dtype)

    def copy(start: int) -> None:
        x[start : start + 8192] = encoded.x.T[:, rows[start : start + 8192]].T

    in_threads(copy, range(0, len(rows), 8192))
    return Part(x, y[rows].astype(np.int32), (rows + 1).astype(np.int32))


def _doubts(encoded: Encoded, rows: np.ndarray) -> list[str]:
    counts = (
        {n: int(m[rows].sum()) for n, m in masks.items()}
        for masks in (encoded.stray, encoded.unseen)
    )
    return doubts(*({name: count for name, count in each.items() if count} for each in counts))


def _test_file(
    path: Path, recipe: Recipe, classes: list[str], dtype: type
) -> tuple[Part, list[str]]:
    with about(path):
        table = recipe.aligned(read_table(path, recipe.reading(limited=True)))
        enforce_shape(table.rows, sum(feature.width for feature in recipe.features), "encoded ")
        label = table.resolve(recipe.label, "data.label")
        y = match_classes(label, table.columns[label], classes)
        encoded, rows = (
            recipe.encode(table, recipe.dialect_of(table), dtype),
            np.flatnonzero(y >= 0),
        )
    said = _doubts(encoded, rows) + _unlabelled(table.rows - len(rows))
    return _part(encoded, y, rows), [f"In the test file: {note}" for note in said]


def _unlabelled(count: int) -> list[str]:
    return [f"Rows without a label, left out: {count:,}."] if count else []


def prepare(data: dict[str, Any], split: dict[str, Any], seed: int, precision: str) -> Dataset:
    path, test_path = (
        Path(data["path"]),
        None if data["test"] == NO_TEST_FILE else Path(data["test"]),
    )
    given = Dialect(*(None if data[key] == "auto" else data[key] for key in Dialect._fields))
    with about(path), ThreadPoolExecutor(1) as background:
        table = read_table(path, reading_for(data))
        digest = background.submit(_digest, path)
        label = find_label(table, data["label"])
        classes, y = find_classes(label, table.columns[label])
        rows = np.flatnonzero(y >= 0)
        blank = np.flatnonzero(y < 0)
        for column in table.columns.values():
            blank = (
                blank[cells.array(cells.text(column.take(blank))) == ""] if len(blank) else blank
            )

        by = next((key for key in ("group", "time") if split[key] is not None), None)
        splitter = table.resolve(split[by], f"split.{by}") if by else None
        keys = _split_keys(table, splitter, by, rows, given) if by and splitter else rows
        held = held_out(y[rows], 0 if test_path else split["test_fraction"], by, keys, seed)
        train = rows[~held]
        if np.count_nonzero(np.bincount(y[train])) < 2:
            raise InputError(
                f"the split leaves only {listing(classes[c] for c in np.unique(y[train])) or 'no rows'} "
                "to train on. Lower split.test_fraction, or split by another column."
            )

        columns, left_out = _choose_columns(table, data, label, splitter, train, y[train], given)
        fitted = in_threads(lambda c: fit_features(c, train, data["scale"]), columns.values())
        features = [feature for group in fitted for feature in group]
        width = sum(feature.width for feature in features)
        enforce_shape(len(y), width, "encoded ")
        pa.default_memory_pool().release_unused()
        dtype = (
            np.float64 if precision == "float64" or len(y) * width <= FLOAT64_UP_TO else np.float32
        )
        encoded = encode(features, columns, dtype)

    said = [*table.notes, *_unlabelled(len(y) - len(rows) - len(blank))]
    said += [*notes.on_columns(left_out, features), *notes.on_giveaways(columns, train, y[train])]
    said += [*notes.on_spellings(columns, train), *_doubts(encoded, rows)]
    recipe = Recipe(
        features,
        list(table.columns),
        table.named,
        label,
        given,
        {n: c.dialect for n, c in columns.items()},
    )
    training, testing = (
        _part(encoded, y, train),
        _part(encoded, y, rows[held]) if held.any() else None,
    )
    if test_path:
        testing, more = _test_file(test_path, recipe, classes, dtype)
        said += more
    said += [*notes.on_classes(classes, training, testing), *notes.on_duplicates(training, testing)]
    if not testing:
        said.append("No rows are held out: the scores are on the rows that the models trained on.")
    if data["scale"] == "none":
        said.append(
            "The columns are not scaled (data.scale is none), so results depend on their units."
        )

    encoding = to_json([[asdict(feature) for feature in features], classes])
    facts = {
        "file": path.name,
        "sha256": digest.result(),
        "test_file": test_path and test_path.name,
        "test_sha256": test_path and _digest(test_path),
        "test_rows": len(testing.y) if testing else 0,
        "split_by": by,
        "split_column": splitter,
        "notes": said,
        "recipe": {key: getattr(recipe, key) for key in Recipe._fields[1:]},
        # Models carry this, so that one is never used with another table's encoding.
        "encoding": hashlib.sha256(encoding.encode()).hexdigest()[:16],
    }
    return Dataset(training, testing or training, keys[~held], features, classes, facts)
