"""Small tables, and what `prepare` makes of them."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from support import prepared

from separatrix.encoding.new_rows import NewRows, reading_like
from separatrix.reading.read import table_batches
from separatrix.records.features import spans
from separatrix.render.notes import sentence

FIXTURES = Path(__file__).parent / "fixtures/tables"


def base(rows=60):
    at = np.arange(rows)
    columns = {"age": 20.5 + at * 7 % 41, "spend": at * 13 % 29 / 4, "rating": at % 5 + 1}
    return pd.DataFrame(columns | {"label": np.where(at % 3, "no", "yes")})


def workbook(*sheets, hidden=0):
    """The first `hidden` sheets are hidden."""
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for at, rows in enumerate(sheets):
        sheet = book.create_sheet(f"sheet {at}")
        sheet.sheet_state = "hidden" if at < hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = hidden
    book.save(out)
    return out.getvalue()


def saved(path, content):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, label="label", **data):
    """With every row kept for training, in the file's order."""
    return prepared(saved(folder / "table", content), label, {"test_fraction": 0}, **data)


def with_column(folder, cells, name="cell", **data):
    return read(folder, base(len(cells)).assign(**{name: cells}), **data)


def shown(dataset, name, x=None):
    """A feature's values in its own units, in the training rows or in `x`."""
    x = dataset.train.x if x is None else x
    for feature, span in zip(dataset.features, spans(dataset.features), strict=True):
        if feature.name == name:
            return feature.written(x[:, span])
    raise KeyError(name)


def kinds(dataset):
    return {f.column: f.kind for f in dataset.features if f.name == f.column or f.kind == "text"}


def same(first, second):
    inputs = np.array_equal(first.train.x, second.train.x)
    return inputs and np.array_equal(first.train.y, second.train.y)


def new_rows(dataset, folder, content):
    """Another file's inputs, its rows with unfamiliar cells, and the notes on it."""
    recipe = dataset.schema.recipe
    rows = NewRows(recipe)
    tables = table_batches(saved(folder / "new", content), reading_like(recipe, limited=False))
    batches = [encoded for _, encoded in rows.batches(tables)]
    x = np.concatenate([batch.x for batch in batches])
    unfamiliar = np.concatenate([rows.unfamiliar(batch) for batch in batches])
    return x, unfamiliar, " ".join(map(sentence, rows.notes()))
