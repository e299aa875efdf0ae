"""From the user's file to a `Dataset`: read, choose columns, split, encode."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from separatrix.core.errors import InputError, quoted
from separatrix.core.files import sha256
from separatrix.core.settings import Common
from separatrix.core.threads import by_column, in_threads
from separatrix.encoding import new_rows, notes
from separatrix.encoding.columns import Column
from separatrix.encoding.encode import Encoded, encode, fit_features
from separatrix.encoding.selection import (
    Selection,
    given_dialect,
    read_candidates,
    select_columns,
)
from separatrix.encoding.settings import NO_TEST_FILE, DataSettings, SplitSettings
from separatrix.encoding.split import split_rows, splitter_for
from separatrix.encoding.target import read_target, require_variety, wild
from separatrix.encoding.text_fit import Training, fit_texts
from separatrix.encoding.ties import copies_among, groups_in
from separatrix.reading import cells
from separatrix.reading.blanking import blanked
from separatrix.reading.limits import enforce_shape
from separatrix.reading.read import LABEL_NAMES, about, read_table
from separatrix.reading.source import Reading
from separatrix.reading.table import Table
from separatrix.records.dataset import Dataset, FileStamp, Part, Schema, TableFacts
from separatrix.records.notes import (
    CopiesOfTraining,
    Decoded,
    InTestFile,
    Note,
    NothingHeldOut,
    Unscaled,
    WildTargets,
)
from separatrix.records.recipe import Recipe
from separatrix.render.notes import REASONS

FLOAT64_UP_TO = 10_000_000  # cells
COPIED_ROWS = 8192


def reading_for(data: DataSettings) -> Reading:
    return Reading(
        header=data.header,
        expected=[data.label] if isinstance(data.label, str) else LABEL_NAMES[:-1],
        encoding=None if data.encoding == "auto" else data.encoding,
        sheet=data.sheet,
        as_written=any(kind != "number" for kind in data.types.values()),
    )


def _stamp(path: Path) -> FileStamp:
    return FileStamp(path.name, sha256(path), path.stat().st_size)


def _unlabelled_rows(table: Table, labelled: np.ndarray) -> int:
    """Wholly blank rows do not count."""
    unlabelled = blank = np.delete(np.arange(table.rows), labelled)
    for column in table.columns.values():
        if len(blank):
            blank = blank[cells.array(cells.text(column.take(blank))) == ""]
    return len(unlabelled) - len(blank)


def why_left_out(selection: Selection) -> str:
    reasons = [f"{quoted(name)} is {REASONS[why]}" for name, why in selection.left_out.items()]
    return "; ".join(reasons[:5])


def _require_a_column(selection: Selection, label: str) -> None:
    if not selection.columns:
        cause = why_left_out(selection) or f"there is only {quoted(label)}"
        raise InputError(
            f"no column is left to learn from ({cause}). "
            "Add feature columns, or name some in data.keep."
        )


def _part(
    encoded: Encoded,
    y: np.ndarray,
    rows: np.ndarray,
    groups: np.ndarray,
    times: dict[str, np.ndarray],
) -> Part:
    x = np.empty((len(rows), encoded.x.shape[1]), encoded.x.dtype)

    def copy(start: int) -> None:
        block = slice(start, start + COPIED_ROWS)
        x[block] = encoded.x.T[:, rows[block]].T

    in_threads(copy, range(0, len(rows), COPIED_ROWS))
    return Part(x, y[rows], (rows + 1).astype(np.int32), groups, times)


def _schema(recipe: Recipe, classes: list[str], file: FileStamp, train: np.ndarray) -> Schema:
    described = msgspec.json.encode([recipe.features, classes, file]) + train.tobytes()
    return Schema(recipe, classes, hashlib.sha256(described).hexdigest()[:16])


def fit_recipe(
    table: Table,
    data: DataSettings,
    label: str,
    columns: dict[str, Column],
    rows: np.ndarray,
    classes: list[str],
    target: Column | None = None,
) -> Recipe:
    fitted = by_column(
        lambda column: fit_features(column, rows, data.scale, classes), columns.values(), len(rows)
    )
    read = [*columns.values(), *filter(None, [target])]
    encodings = [note.encoding for note in table.notes if isinstance(note, Decoded)]
    return Recipe(
        features=[feature for column in fitted for feature in column.features],
        names=list(table.columns),
        named=table.named,
        label=label,
        given=given_dialect(data),
        dialects={column.name: column.dialect for column in read},
        forms={column.name: column.form for column in read}
        | {name: column.form for name, column in zip(columns, fitted, strict=True)},
        missing=data.missing_marks,
        code_page=next((name for name in encodings if not name.startswith("utf")), None),
        sheet=data.sheet if isinstance(data.sheet, str) else None,
    )


def _split_and_encode(
    table: Table, file: FileStamp, data: DataSettings, split: SplitSettings, common: Common
) -> Dataset:
    table.columns.update(blanked(table, data.missing_marks).columns)
    target = read_target(table, data)
    label, y, rows = target.name, target.y, target.rows
    said = [*table.notes, *target.notes, *notes.on_unlabelled(_unlabelled_rows(table, rows))]

    splitter = splitter_for(table, split, label, common.seed)
    candidates = read_candidates(table, data, label, splitter.column, rows)
    sides = split_rows(candidates, target, splitter, data)
    held = sides.held
    require_variety(target, rows[~held])
    far = wild(target, rows[~held])[rows]
    if far.any():
        said.append(WildTargets((rows[far & ~held] + 1).tolist(), (rows[far & held] + 1).tolist()))
    train, (groups, times) = rows[~held & ~far], sides.side(~held & ~far)

    classes, bands = target.bands(train)
    selection = select_columns(candidates, data, sides.identifiers, train, bands)
    _require_a_column(selection, label)
    columns = selection.columns
    order = next(iter(times.values())) if splitter.by == "time" else None
    training_rows = Training(train, bands, classes, groups, order, common.seed)
    texts = fit_texts(columns, training_rows)
    columns |= {text.column.name: text.column for text in texts}
    recipe = fit_recipe(table, data, label, columns, train, classes, target.column)
    recipe = msgspec.structs.replace(
        recipe, texts=[text.scorer for text in texts], tying=sides.ties.columns
    )
    enforce_shape(len(y), recipe.width, "encoded ")
    pa.default_memory_pool().release_unused()
    double = common.precision == "float64" or len(y) * recipe.width <= FLOAT64_UP_TO
    encoded = encode(recipe, columns, np.float64 if double else np.float32)

    said += notes.on_columns(selection.left_out, recipe)
    said += [note for text in texts for note in text.words]
    said += notes.on_giveaways(columns, train, bands)
    said += notes.on_spellings(columns, train)
    said += notes.on_cells(recipe, encoded, rows)
    if splitter.by != "time":
        said += notes.on_ties(sides.ties)
    training = _part(encoded, y, train, groups, times)
    testing = _part(encoded, y, rows[held], *sides.side(held)) if held.any() else None
    facts = TableFacts(file, None, len(train), int(held.sum()), splitter.by, splitter.column, said)
    return Dataset(_schema(recipe, target.classes, file, train), facts, training, testing)


def _with_test_file(dataset: Dataset, path: Path) -> Dataset:
    recipe = dataset.schema.recipe
    table, encoded, y, rows, said = new_rows.read_whole(
        dataset.schema, path, dataset.train.x.dtype.type
    )
    if not len(rows):
        label = table.resolve(recipe.label, "data.label")
        raise InputError(
            f"column {label!r} holds no labels. To label new rows use `separatrix predict`."
        )
    said += notes.on_unlabelled(table.rows - len(rows))
    all_notes = [*dataset.facts.notes, *map(InTestFile, said)]
    copies = copies_among(np.concatenate([dataset.train.x, encoded.x[rows]]), recipe.features)
    of_training, of_test = np.split(copies, [len(dataset.train.y)])
    if shared := int(np.isin(of_test, of_training).sum()):
        all_notes.append(CopiesOfTraining(shared))
    groups = groups_in(table, recipe.tying, rows, np.unique(of_test, return_inverse=True)[1])
    facts = msgspec.structs.replace(
        dataset.facts,
        test_file=_stamp(path),
        test_rows=len(rows),
        notes=all_notes,
    )
    return msgspec.structs.replace(dataset, facts=facts, test=_part(encoded, y, rows, groups, {}))


def _with_closing_notes(dataset: Dataset, data: DataSettings) -> Dataset:
    said: list[Note] = list(dataset.facts.notes)
    if dataset.classes:
        said += notes.on_classes(dataset.classes, dataset.train, dataset.test)
    if not dataset.test:
        said.append(NothingHeldOut())
    if data.scale == "none":
        said.append(Unscaled())
    facts = msgspec.structs.replace(dataset.facts, notes=said)
    return msgspec.structs.replace(dataset, facts=facts)


def prepare_table(
    table: Table, file: FileStamp, data: DataSettings, split: SplitSettings, common: Common
) -> Dataset:
    """The table's columns are used up, to save memory. `data.path` only names it in errors."""
    separate_test = data.test != NO_TEST_FILE
    if separate_test:
        split = msgspec.structs.replace(split, test_fraction=0)
    with about(Path(data.path)):
        dataset = _split_and_encode(table, file, data, split, common)
    if separate_test:
        with about(Path(data.test)):
            dataset = _with_test_file(dataset, Path(data.test))
    return _with_closing_notes(dataset, data)


def prepare(data: DataSettings, split: SplitSettings, common: Common) -> Dataset:
    path = Path(data.path)
    with about(path), ThreadPoolExecutor(1) as background:
        pending = background.submit(_stamp, path)
        table, stamp = read_table(path, reading_for(data)), pending.result()
    return prepare_table(table, stamp, data, split, common)
