"""The `data` and `split` sections of `params.yaml`."""

import codecs
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Annotated, Any

from separatrix.core.errors import InputError
from separatrix.core.rules import (
    AUTO,
    COLUMN,
    COLUMNS,
    FLAG,
    NULL,
    PATH,
    SHARE,
    TEXT,
    Rule,
    list_of,
    number,
    one_of,
    whole,
)
from separatrix.core.settings import About, Section

NO_TEST_FILE = "data/raw/.no-test-file"  # a DVC dependency cannot be optional

Column = str | int  # a name, or a 0-based position

KIND = one_of("number", "category", "date", "text")


def _is_encoding(name: Any) -> bool:
    try:
        return isinstance(name, str) and isinstance("".encode(codecs.lookup(name).name), bytes)
    except LookupError:
        return False


def _are_types(types: Any) -> bool:
    if not isinstance(types, Mapping) or len(set(map(type, types))) > 1:
        return False  # DVC sorts the keys, which fails on a mixture of names and numbers
    return all(COLUMN.accepts(column) and KIND.accepts(kind) for column, kind in types.items())


ENCODING = Rule("an encoding's name, such as cp1252", _is_encoding)
TYPES = Rule(
    f"pairs of a column and {KIND.allowed}, as in {{zip: category, '3': date}}", _are_types, dict
)
SHEET = TEXT._replace(allowed="a sheet's name") | whole(0)._replace(allowed="its 0-based position")
MARK = TEXT | number("a number", lambda _: True, str)
MARKS = list_of(MARK, "a list of cells, as in [-999, unknown]", low=0)


class DataSettings(Section, frozen=True):
    KEY = "data"

    path: Annotated[
        str,
        About(PATH, "the table: CSV or the like, a spreadsheet, Parquet, ARFF, JSON Lines, Stata"),
    ] = "data/raw/circles.txt"
    label: Annotated[
        Column | None,
        About(
            COLUMN | NULL,
            "column name or 0-based position; null looks for label, class, target or y",
        ),
    ] = None
    task: Annotated[
        str,
        About(
            one_of("auto", "classification", "regression"),
            "classification or regression; auto: a label with many ordered values is a number",
            upgraded="classification",
        ),
    ] = "auto"
    test: Annotated[
        str, About(PATH, "a separate test table; the placeholder means: split data.path")
    ] = NO_TEST_FILE
    columns: Annotated[
        Sequence[Column] | None, About(COLUMNS | NULL, "use only these columns; null uses all")
    ] = None
    drop: Annotated[Sequence[Column], About(COLUMNS, "leave these columns out")] = ()
    keep: Annotated[
        Sequence[Column],
        About(COLUMNS, "use these even if they look like identifiers or the label"),
    ] = ()
    scale: Annotated[
        str,
        About(
            one_of("robust", "standard", "minmax", "none"),
            "robust, standard, minmax (to -1..1) or none",
        ),
    ] = "robust"
    header: Annotated[
        bool | str, About(AUTO | FLAG, "whether the first row holds names: auto, true or false")
    ] = "auto"
    decimal: Annotated[
        str, About(one_of("auto", "point", "comma"), "the decimal mark: auto, point or comma")
    ] = "auto"
    day_first: Annotated[
        bool | str, About(AUTO | FLAG, "whether 01/02/2024 is in February: auto, true or false")
    ] = "auto"
    types: Annotated[
        Mapping[Column, str],
        About(TYPES, "overrides the guess, as in {zip: category}: number, category, date or text"),
    ] = MappingProxyType({})
    text: Annotated[
        bool, About(FLAG, "whether to learn from columns of free text", upgraded=False)
    ] = True
    missing: Annotated[
        str | Sequence[str],
        About(AUTO | MARKS, "cells that mean missing, as in [-999, NA]; auto looks for such marks"),
    ] = "auto"
    encoding: Annotated[
        str, About(AUTO | ENCODING, "of a text file: auto, or a name such as cp1252")
    ] = "auto"
    sheet: Annotated[
        str | int | None,
        About(SHEET | NULL, "of a workbook; null takes the visible sheet that has the label"),
    ] = None

    @property
    def missing_marks(self) -> list[str]:
        return [] if self.missing == "auto" else list(self.missing)


class SplitSettings(Section, frozen=True):
    KEY = "split"

    test_fraction: Annotated[
        float, About(SHARE, "share of rows held out; 0 scores on the training rows")
    ] = 0.2
    group: Annotated[
        Column | None, About(COLUMN | NULL, "rows that share this column's value stay on one side")
    ] = None
    time: Annotated[
        Column | None, About(COLUMN | NULL, "test on the latest rows by this column")
    ] = None

    def __post_init__(self) -> None:
        if self.group is not None and self.time is not None:
            raise InputError("split.group and split.time are both set; allowed: one of them.")
