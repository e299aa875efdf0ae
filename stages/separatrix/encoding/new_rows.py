"""Read another table as the training table was read, and count what does not match."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.threads import by_column
from separatrix.encoding import measures, times
from separatrix.encoding.alignment import aligned
from separatrix.encoding.columns import Column, as_words, checked, within
from separatrix.encoding.encode import Encoded, encode
from separatrix.encoding.labels import places_among_classes
from separatrix.encoding.notes import on_unseen
from separatrix.encoding.target import refuse_text
from separatrix.encoding.text_inputs import text_inputs
from separatrix.reading import cells
from separatrix.reading.blanking import blanked
from separatrix.reading.dates import moments
from separatrix.reading.dialect import evidence
from separatrix.reading.limits import MAX_CLASSES, enforce_shape
from separatrix.reading.numbers import currencies, quantities, spelled
from separatrix.reading.read import read_table
from separatrix.reading.source import Reading
from separatrix.reading.spellings import truth
from separatrix.reading.table import Table
from separatrix.records import notes
from separatrix.records.dataset import Schema
from separatrix.records.notes import Note
from separatrix.records.recipe import Dialect, Recipe

BATCH_CELLS = 2**21
MORE_BLANKS = 0.3  # of the rows; a smaller rise over the training table's share is not remarked


def reading_like(recipe: Recipe, limited: bool) -> Reading:
    return Reading(
        header="auto" if recipe.named else False,
        expected=recipe.names,
        limited=limited,
        code_page=recipe.code_page,
        usual_sheet=recipe.sheet,
        as_written=True,
    )


def _with_truths(column: Any, values: np.ndarray, stray: np.ndarray) -> np.ndarray:
    """`values` with 1 and 0 where the stray text says yes and no."""
    codes, words = cells.coded(column)
    return np.where(stray, np.array([truth(word) for word in words], float)[codes], values)


def _in_other_currency(column: Any, currency: str) -> np.ndarray:
    codes, signs = currencies(column)
    return np.asarray(np.array([sign not in ("", currency) for sign in signs], bool)[codes])


class NewRows:
    """Encodes one file or frame, and keeps what its batches have shown."""

    def __init__(self, recipe: Recipe, dtype: type = np.float64) -> None:
        self._recipe, self._dtype = recipe, dtype
        self._kinds = {f.column: f.kind for f in recipe.features if f.kind not in times.CYCLES}
        # What the earlier batches showed, by column.
        self._dialects: dict[str, Dialect] = defaultdict(Dialect)
        self._factors: dict[str, dict[str, float]] = defaultdict(dict)
        self._rows = 0
        self._read: list[Note] = []
        self._stray, self._unseen = Counter[str](), Counter[str]()
        self._blank, self._rezoned = Counter[str](), Counter[str]()

    def _learn_dialects(self, table: Table) -> None:
        """A column's own cells count first, and then those of the other columns."""
        parsed = [name for name, kind in self._kinds.items() if kind in ("number", "date")]
        if self._rows:
            parsed = [name for name in parsed if self._kinds[name] == "date"]
        shared = evidence(table.columns[name] for name in parsed)
        for name in parsed:
            own = evidence([table.columns[name]])
            self._dialects[name] = own.otherwise(self._dialects[name]).otherwise(shared)

    def _numbers(self, name: str, column: Any) -> tuple[np.ndarray, np.ndarray]:
        recipe, form = self._recipe, self._recipe.form(name)
        # The settings describe the training file. This one's own cells may show another mark.
        decimal = self._dialects[name].decimal or measures.fitting_mark(spelled(column), form)
        self._dialects[name] = Dialect(decimal)
        found = quantities(column, decimal or recipe.dialects[name].decimal)
        values, stray = measures.in_unit(found, form, self._factors[name])
        if form.binary and stray.any():
            values = _with_truths(column, values, stray)
            stray = stray & np.isnan(values)
        if form.currency and cells.is_written(column):
            foreign = _in_other_currency(column, form.currency)
            values, stray = np.where(foreign, np.nan, values), stray | foreign
        return values, stray

    def _dates(self, name: str, column: Any) -> tuple[np.ndarray, np.ndarray]:
        form = self._recipe.form(name)
        dialect = self._dialects[name].otherwise(self._recipe.dialects[name])
        found = moments(column, dialect.day_first, form.middle_year)
        self._rezoned[name] += int(times.zones_differ(found, form).sum())
        return times.on_clock(found, form), found.stray

    def _column(self, name: str, table: Table) -> Column:
        kind, column, form = self._kinds[name], table.columns[name], self._recipe.form(name)
        if kind == "category":
            return as_words(name, kind, column)
        if kind == "text":
            read = as_words(name, kind, column)
            scorer = next(scorer for scorer in self._recipe.texts if scorer.column == name)
            return read._replace(text=text_inputs(scorer, read.words).take(read.values))
        with within(name):
            values, stray = (self._dates if kind == "date" else self._numbers)(name, column)
            return Column(
                name, kind, checked(values, column, table.first_row), [], stray, form=form
            )

    def target(self, column: Any) -> np.ndarray:
        """The label's cells, if it is a number."""
        name = self._recipe.label
        self._dialects[name] = evidence([column])
        with within(name):
            values, stray = self._numbers(name, column)
        refuse_text(name, column, stray)
        return checked(values, column)

    def batches(self, tables: Iterable[Table]) -> Iterator[tuple[Table, Encoded]]:
        """Rows as read and as encoded, a bounded number at a time however large the tables are."""
        size = BATCH_CELLS // max(self._recipe.width, MAX_CLASSES)
        for table in tables:
            self._read += table.notes
            table = aligned(self._recipe, table)
            for start in range(0, max(table.rows, 1), size):
                columns = {name: each[start : start + size] for name, each in table.columns.items()}
                batch = table._replace(columns=columns, first_row=table.first_row + start)
                yield batch, self.encode(batch)

    def encode(self, table: Table) -> Encoded:
        """`table` is `aligned`."""
        used = {name: table.columns[name] for name in self._kinds}
        table = blanked(Table(used, first_row=table.first_row), self._recipe.missing)
        self._learn_dialects(table)
        read = by_column(lambda name: self._column(name, table), self._kinds, table.rows)
        encoded = encode(self._recipe, {column.name: column for column in read}, self._dtype)
        self._rows += table.rows
        for counts, masks in (
            (self._stray, encoded.stray),
            (self._unseen, encoded.unseen),
            (self._blank, encoded.blank),
        ):
            counts.update({name: int(rows.sum()) for name, rows in masks.items()})
        return encoded

    def unfamiliar(self, encoded: Encoded) -> np.ndarray:
        """Rows with a cell of a sort that the training table never had in that column."""
        blanks = (rows for name, rows in encoded.blank.items() if not self._had_blanks(name))
        masks = [*encoded.stray.values(), *encoded.unseen.values(), *blanks]
        return np.asarray(np.any([np.zeros(len(encoded.x), bool), *masks], axis=0))

    def _had_blanks(self, name: str) -> bool:
        own = next(feature for feature in self._recipe.features if feature.column == name)
        return own.knows_blanks or self._recipe.form(name).blank_share > 0

    def _gone_blank(self, name: str, rows: int) -> bool:
        if not self._had_blanks(name) or rows == self._rows:
            return True
        usual = self._recipe.form(name).blank_share
        return self._rows >= 10 and rows / self._rows > usual + MORE_BLANKS

    def notes(self) -> Iterator[Note]:
        """On all the rows so far."""
        yield from self._read
        yield from (notes.StrayText(name, rows) for name, rows in self._stray.items())
        yield from (on_unseen(self._recipe, name, rows) for name, rows in self._unseen.items())
        for name in self._kinds:
            if self._blank[name] and self._gone_blank(name, self._blank[name]):
                yield notes.GoneBlank(name, self._blank[name])
            if rows := self._rezoned[name]:
                yield notes.ZonesDiffer(name, rows, bool(self._recipe.form(name).zoned))
            for factor in self._factors[name].values():
                if factor != 1:
                    yield notes.Rescaled(name, factor)


class Whole(NamedTuple):
    table: Table
    encoded: Encoded
    y: np.ndarray
    labelled: np.ndarray  # the numbers of the rows for which `y` counts
    notes: list[Note]


def read_whole(schema: Schema, path: Path, dtype: type = np.float64) -> Whole:
    """A file to score on, within the limits of a training table."""
    recipe = schema.recipe
    table = aligned(recipe, read_table(path, reading_like(recipe, limited=True)))
    table = blanked(table, recipe.missing)
    enforce_shape(table.rows, recipe.width, "encoded ")
    encoder = NewRows(recipe, dtype)
    encoded = encoder.encode(table)
    if recipe.label not in table.columns:
        y, known = np.zeros(table.rows, np.int32), np.zeros(table.rows, bool)
    elif schema.classes:
        y = places_among_classes(recipe.label, table.columns[recipe.label], schema.classes)
        known = y >= 0
    else:
        y = encoder.target(table.columns[recipe.label])
        known = ~np.isnan(y)
    return Whole(table, encoded, y, np.flatnonzero(known), [*table.notes, *encoder.notes()])
