"""The largest tables that `prepare` accepts."""

from separatrix.core.errors import InputError

LIMITS = {
    "rows": 10_000_000,
    "columns": 10_000,
    "encoded columns": 10_000,
    "cells": 200_000_000,
    "encoded cells": 200_000_000,
    "unpacked bytes": 4 * 2**30,
    "unpacked bytes of spreadsheet or ARFF": 2**29,  # these are parsed into Python objects
    "characters in a line": 2**24,
}
MAX_CLASSES = 100


def enforce(what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"more than {LIMITS[what]:,} {what}, the limit. Use fewer rows or columns."
        )


def enforce_shape(rows: int, columns: int, kind: str = "") -> None:
    enforce("rows", rows)
    enforce(f"{kind}columns", columns)
    enforce(f"{kind}cells", rows * columns)
