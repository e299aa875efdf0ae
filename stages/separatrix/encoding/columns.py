"""What each column holds, judged on the training rows alone."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.reading import cells
from separatrix.reading.cells import Parsed
from separatrix.reading.limits import MAX_CLASSES
from separatrix.reading.spellings import NUMBER_LIKE, is_missing
from separatrix.records.notes import Reason
from separatrix.records.recipe import Dialect

LARGEST = 1e30  # past this a number's square, or float32 itself, soon overflows
ID_NAME = re.compile(
    r"(?i:^(id|idx|index|row|key|no\.?|nr|#|rownames|unnamed: \d+|__index_level_\d+__|u?uid|guid)$"
    r"|[ _.-](id|no\.?|nr|number)$|^id[ _.-])|[a-z](Id|ID|No|Nr|Number)$"
)
PROSE_NAME = re.compile(r"(?i)\b(comments?|notes?|remarks?|description|text|review|feedback)\b")


class Column(NamedTuple):
    name: str
    kind: str  # number, date or category
    values: np.ndarray  # for every row: a number, or a place in `words`
    words: list[str]
    stray: np.ndarray  # rows of a number or date column that hold other text
    dialect: Dialect = Dialect()


@contextmanager
def within(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"column {name!r}: {error}") from None


def read_as(name: str, column: Any, kind: str, dialect: Dialect, first_row: int = 1) -> Column:
    if kind == "category":
        return Column(name, kind, *cells.coded(column), np.zeros(len(column), bool))
    with within(name):
        parsed: Parsed = (cells.dates if kind == "date" else cells.numbers)(column, dialect)
        if (huge := np.abs(parsed.values) > LARGEST).any():
            at = int(huge.argmax())
            raise InputError(
                f"row {at + first_row:,} holds {str(column[at])!r}, which is infinite or too large "
                "to compute with. Replace it with a number, or leave the cell blank."
            )
    return Column(name, kind, parsed.values, [], parsed.stray, dialect)


def infer(name: str, column: Any, train: np.ndarray, given: Dialect, table: Dialect) -> Column:
    """`given` comes from the settings and `table` from all the columns; this one's cells go between."""
    seen = column.take(train[:: len(train) // 2000 + 1]) if len(train) < 100_000 else None
    seen = cells.sample(column) if seen is None else seen
    if cells.looks_dated(seen):
        dialect = given.otherwise(cells.evidence([column])).otherwise(table)
        return read_as(name, column, "date", dialect)
    present = [cell for cell in cells.coded(seen)[1] if not is_missing(cell)]
    # A few codes may look like numbers by chance, as 12e45678 does among hashes.
    if cells.is_numeric(seen) or sum(
        bool(NUMBER_LIKE.fullmatch(cell)) for cell in present
    ) >= 0.3 * len(present):
        dialect = given.otherwise(cells.evidence([seen])).otherwise(table)
        parsed = read_as(name, column, "number", dialect)
        strays = train[parsed.stray[train]] if parsed.stray.any() else train[:0]
        if not len(strays):
            return parsed
        values = parsed.values[train]
        values = values[~np.isnan(values)]
        distinct, kinds = len(np.unique(values)), len(cells.coded(column.take(strays))[1])
        # "0, 1, 2, 3+" is a set of categories; measurements with "unknown" among them are numbers.
        many = distinct > 12 or (values % 1).any()
        if (many and kinds <= 2) or len(strays) <= (0.1 if many else 0.02) * len(values):
            return parsed
    return read_as(name, column, "category", table)


def neighbour_agreement(values: np.ndarray, y: np.ndarray) -> float:
    """How far rows next to each other by this column share a class: 0 by chance, 1 always."""
    rows = np.random.default_rng(0).permutation(min(len(y), 5000)) * max(len(y) // 5000, 1)
    ordered = y[rows][np.argsort(values[rows], kind="stable")]
    counts = np.bincount(ordered)
    chance = 1 - np.sum((counts / len(rows)) ** 2)
    # Even a perfect column has one change of class between each class and the next.
    changes = np.sum(ordered[1:] != ordered[:-1]) - (np.count_nonzero(counts) - 1)
    return float(1 - changes / len(rows) / chance) if chance and len(rows) >= 30 else 0.0


def reason_to_leave_out(
    column: Column, train: np.ndarray, y: np.ndarray, place: str
) -> Reason | None:
    """`y` is for the training rows. `place` is "unnamed" or "headerless" for such a first column."""
    some = np.unique(np.nan_to_num(column.values[train[:1000]]))
    if (some % 1).any() and len(some) > MAX_CLASSES + 1:
        return None  # a measurement, as most columns of a large table are
    values = column.values[train]
    if column.kind == "category":
        missing = np.array([is_missing(word) for word in column.words])[values]
    else:
        missing = np.isnan(values)
    present, labels = values[~missing], y[~missing]
    if not len(present):
        return "empty"
    if present.min() == present.max() and not missing.any():
        return "constant"

    distinct, codes = np.unique(present, return_inverse=True)
    share, named = len(distinct) / len(present), bool(ID_NAME.search(column.name))
    if column.kind == "category":
        words = [column.words[code] for code in distinct[:1000]]
        sentences = np.mean([word[-1] in ".!?。" for word in words]) > 0.5
        wordy = np.mean([len(word.split()) for word in words]) >= 4
        if wordy and (sentences or len(distinct) > 30 or PROSE_NAME.search(column.name)):
            return "free text"
        if (len(distinct) > 20 and share > (0.1 if named else 0.5)) or (
            share == 1 and len(distinct) > 4
        ):
            return "identifier or text"
    elif column.kind == "number" and not (distinct % 1).any():
        dense = share == 1 and np.ptp(distinct) < 1.05 * len(column.values)
        if dense and (place == "unnamed" or len(present) >= 20):
            return "row number"
        if (named or place == "unnamed") and (share > 0.95 or (len(distinct) > 30 and share > 0.3)):
            return "identifier"
        long = (
            place == "headerless"
            and share > 0.9
            and len(distinct) > 30
            and np.median(distinct) > 1e5
        )
        if long and neighbour_agreement(present, labels) < 0.35:
            return "identifier"
    classes = len(np.unique(y))
    if len(distinct) == classes and len(present) >= max(len(y) / 2, 10 * classes):
        pairs = len(np.unique(codes * (y.max() + 1) + labels))
        if pairs == classes == len(np.unique(labels)):
            return "the label"
    return None
