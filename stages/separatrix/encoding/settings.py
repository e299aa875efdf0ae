"""The `data` and `split` sections of `params.yaml`."""

from collections.abc import Sequence
from typing import Annotated

from separatrix.core.errors import InputError
from separatrix.core.rules import (
    AUTO,
    COLUMN,
    COLUMNS,
    FLAG,
    NULL,
    PATH,
    SHARE,
    one_of,
)
from separatrix.core.settings import About, Section

NO_TEST_FILE = "data/raw/.no-test-file"  # a DVC dependency cannot be optional

Column = str | int  # a name, or a 0-based position


class DataSettings(Section, frozen=True):
    KEY = "data"

    path: Annotated[
        str, About(PATH, "the table: delimited text, xlsx, Parquet, ARFF or LIBSVM")
    ] = "data/raw/circles.txt"
    label: Annotated[
        Column | None,
        About(
            COLUMN | NULL,
            "column name or 0-based position; null looks for label, class, target or y",
        ),
    ] = None
    test: Annotated[
        str, About(PATH, "a separate test table; the placeholder means: split data.path")
    ] = NO_TEST_FILE
    columns: Annotated[
        Sequence[Column] | None, About(COLUMNS | NULL, "use only these columns; null uses all")
    ] = None
    drop: Annotated[Sequence[Column], About(COLUMNS, "leave these columns out")] = ()
    keep: Annotated[
        Sequence[Column],
        About(COLUMNS, "use these even if they look like identifiers, free text or the label"),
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
