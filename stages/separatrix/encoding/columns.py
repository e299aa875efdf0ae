"""What each column holds."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.encoding import guess, measures, times
from separatrix.encoding.prose import is_prose
from separatrix.encoding.text_inputs import TextInputs
from separatrix.reading import cells
from separatrix.reading.dates import moments
from separatrix.reading.dialect import evidence
from separatrix.reading.limits import MAX_CLASSES
from separatrix.reading.numbers import quantities, spelled
from separatrix.reading.spellings import is_missing
from separatrix.records.notes import Reason
from separatrix.records.recipe import Dialect, Form

LARGEST = 1e30  # past this a number's square, or float32 itself, soon overflows
ID_NAME = re.compile(
    r"(?i:^(id|idx|index|row|key|no\.?|nr|#|rownames|unnamed: \d+|__index_level_\d+__|u?uid|guid)$"
    r"|[ _.-](id|no\.?|nr|number)$|^id[ _.-])|[a-z](Id|ID|No|Nr|Number)$"
)
NUMBERED_THING = re.compile(
    r"\b(account|acct|customer|client|member|employee|patient|student|order|invoice|ticket|case"
    r"|policy|claim|serial|phone|card|record|reference|sample|row|item|part|id|code)\b"
)
PROSE_NAME = re.compile(r"(?i)\b(comments?|notes?|remarks?|description|text|review|feedback)\b")


class Column(NamedTuple):
    name: str
    kind: str  # number, date, category or text
    values: np.ndarray  # for every row: a number, or a place in `words`
    words: list[str]
    stray: np.ndarray  # rows of a number or date column that hold other text
    dialect: Dialect = Dialect()
    form: Form = Form()
    declared: bool = False  # whether the file lists the categories
    text: TextInputs | None = None  # of a text column, once it has been scored


class Stated(NamedTuple):
    """What the settings say about a column."""

    kind: str | None = None
    guess_missing: bool = True


UNSTATED = Stated()


@contextmanager
def within(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"column {name!r}: {error}") from None


def checked(values: np.ndarray, column: Any, first_row: int = 1) -> np.ndarray:
    if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) > LARGEST:
        at = int(np.argmax(np.abs(values) > LARGEST))
        cell = cells.text(column[at : at + 1])[0].as_py()
        raise InputError(
            f"row {at + first_row:,} holds {cell!r}, which is infinite or too large "
            "to compute with. Replace it with a number, or leave the cell blank."
        )
    return values


def as_words(name: str, kind: str, column: Any) -> Column:
    """As a category, or as text."""
    codes, words = cells.coded(column)
    stray = np.zeros(len(column), bool)
    return Column(name, kind, codes, words, stray, declared=cells.is_categorical(column))


def _training_sample(column: Any, train: np.ndarray) -> Any:
    if len(train) >= 100_000:
        return cells.sample(column)  # picking rows from all over a long column is slow
    return column.take(train[:: len(train) // 2000 + 1])


def _as_dates(name: str, column: Any, seen: Any, train: np.ndarray, dialect: Dialect) -> Column:
    found = moments(column, dialect.day_first, times.middle_of_short_years(name, seen))
    form = times.learn_form(found, train)
    return Column(name, "date", times.on_clock(found, form), [], found.stray, dialect, form)


def _as_numbers(
    name: str, column: Any, seen: Any, train: np.ndarray, dialect: Dialect, stated: Stated
) -> Column | None:
    """None if, read in full, the column turns out not to hold numbers."""
    found = quantities(column, dialect.decimal or spelled(seen).settled_mark())
    form = measures.learn_form(found, seen, train, stated.guess_missing)
    values, stray = measures.in_unit(found, form, {})
    if stated.kind or guess.holds_numbers(
        column, found._replace(values=values, stray=stray), train
    ):
        return Column(name, "number", checked(values, column), [], stray, dialect, form)
    return None


def _likely_kind(name: str, seen: Any) -> str:
    if cells.is_categorical(seen) or guess.holds_codes(name, seen):
        return "category"
    if guess.holds_dates(name, seen):
        return "date"
    return "number" if guess.may_hold_numbers(seen) else "category"


def infer(
    name: str,
    column: Any,
    train: np.ndarray,
    given: Dialect,
    table: Dialect,
    stated: Stated = UNSTATED,
) -> Column:
    """`given` comes from the settings and `table` from all the columns; this one's cells go between."""
    seen = _training_sample(column, train)
    kind = stated.kind or _likely_kind(name, seen)
    with within(name):
        if kind == "date":
            dialect = given.otherwise(evidence([column])).otherwise(table)
            return _as_dates(name, column, seen, train, dialect)
        if kind == "number":
            dialect = given.otherwise(evidence([seen])).otherwise(table)
            numbers = _as_numbers(name, column, seen, train, dialect, stated)
            return numbers or as_words(name, "category", column)
    return as_words(name, kind, column)


def holds_prose(column: Column, train: np.ndarray) -> bool:
    if column.kind != "category" or column.declared:
        return False
    counts = np.bincount(column.values[train], minlength=len(column.words))
    present = [code for code in np.flatnonzero(counts) if not is_missing(column.words[code][:9])]
    return is_prose(column.name, [column.words[code] for code in present], counts[present].sum())


def neighbour_agreement(values: np.ndarray, y: np.ndarray) -> float:
    """How far rows next to each other by this column share a class: 0 by chance, 1 always."""
    rows = np.random.default_rng(0).permutation(min(len(y), 5000)) * max(len(y) // 5000, 1)
    ordered = y[rows][np.argsort(values[rows], kind="stable")]
    counts = np.bincount(ordered)
    chance = 1 - np.sum((counts / len(rows)) ** 2)
    # Even a perfect column has one change of class between each class and the next.
    changes = np.sum(ordered[1:] != ordered[:-1]) - (np.count_nonzero(counts) - 1)
    return float(1 - changes / len(rows) / chance) if chance and len(rows) >= 30 else 0.0


def is_wordy(column: Column, train: np.ndarray) -> bool:
    """Whether a category's values run to sentences, be they free text or set answers."""
    if column.kind != "category":
        return False
    words = [column.words[code] for code in np.unique(column.values[train])]
    words = [word for word in words if not is_missing(word)]
    if not words or np.mean([len(word.split()) for word in words[:1000]]) < 4:
        return False
    sentences = np.mean([word[-1] in ".!?。" for word in words[:1000]]) > 0.5
    return bool(sentences or len(words) > 30 or PROSE_NAME.search(column.name))


def is_named_quantity(name: str, present: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a name that ends in "number" is that of a quantity, as "Reynolds number" is.

    Numbers that are handed out follow the file's order, or have one length and tell nothing.
    """
    words = guess.name_words(name)
    if not re.search(r". (number|no|nr)$", words) or NUMBERED_THING.search(words):
        return False
    if (np.diff(present) >= 0).mean() > 0.95:
        return False
    lengths_vary = np.ptp(np.floor(np.log10(np.abs(present) + 0.5))) > 0
    return neighbour_agreement(present, labels) >= 0.2 or (lengths_vary and present.max() < 1e5)


def reason_to_leave_out(
    column: Column, train: np.ndarray, y: np.ndarray, place: str
) -> Reason | None:
    """`y` is for the training rows. `place` is "unnamed" or "headerless" for such a first column."""
    if column.kind == "text":
        return "constant" if np.ptp(column.values[train]) == 0 else None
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
        if (len(distinct) > 20 and share > (0.1 if named else 0.5)) or (
            share == 1 and len(distinct) > 4
        ):
            return "identifier or text"
    elif column.kind == "number" and not (distinct % 1).any():
        named = named and not is_named_quantity(column.name, present, labels)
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
    if 1 < len(distinct) == classes and len(present) >= max(len(y) / 2, 10 * classes):
        pairs = len(np.unique(codes * (y.max() + 1) + labels))
        if pairs == classes == len(np.unique(labels)):
            return "the label"
    return None
