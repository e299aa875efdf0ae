"""The largest tables that `prepare` accepts."""

from separatrix.core.errors import InputError

PARSED_WHOLE = "unpacked bytes of spreadsheet, ARFF, JSON or Stata"  # these become Python objects
LIMITS = {
    "rows": 10_000_000,
    "columns": 10_000,
    "encoded columns": 10_000,
    "cells": 200_000_000,
    "encoded cells": 200_000_000,
    "unpacked bytes": 4 * 2**30,
    PARSED_WHOLE: 2**29,
    "characters in a line": 2**24,
}
MAX_CLASSES = 100
MAX_CATEGORIES = 100  # with an input of their own, in one column
MAX_TEXT_LENGTH = 20_000  # characters; the rest of a longer text is not read
MAX_TERMS = 300_000  # in one text column
MAX_TEXT_WEIGHTS = 6_000_000  # terms × classes


def enforce(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"more than {LIMITS[what]:,} {what}, the limit. Use fewer rows or columns."
        )


def enforce_shape(rows: int, columns: int, kind: str = "") -> None:
    enforce("rows", rows)
    enforce(f"{kind}columns", columns)
    enforce(f"{kind}cells", rows * columns)
