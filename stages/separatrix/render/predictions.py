"""Predictions as CSV that a spreadsheet may open: users' text stays text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

FORMULA = r"^[=+\-@\t\r]"
SIGNED_NUMBER = r"^[-+]\d*\.?\d+$"
NEEDS_QUOTES = r'[",;\t\r\n]'


def text_cells(texts: Any) -> Any:
    """Quoted if need be, and with an apostrophe before what a spreadsheet would run as a formula."""
    texts = pa.array(texts, pa.string()) if isinstance(texts, list) else texts
    formula = pc.and_not(
        pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, SIGNED_NUMBER)
    )
    texts = pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, NEEDS_QUOTES), quoted, texts)


def number_cells(numbers: np.ndarray) -> Any:
    return pa.array(numbers).cast(pa.string())


def cells(column: Any, decimals: int) -> Any:
    """From Arrow text, or from NumPy numbers or truths."""
    if not isinstance(column, np.ndarray):
        return text_cells(column)
    return number_cells(column.round(decimals) if column.dtype.kind == "f" else column)


def header_line(names: Iterable[str]) -> bytes:
    return (",".join(text_cells(list(names)).to_pylist()) + "\n").encode()


def lines(columns: Sequence[Any]) -> bytes:
    """From columns of finished cells."""
    joined = pc.binary_join_element_wise(pc.binary_join_element_wise(*columns, ","), "", "\n")
    return "".join(joined.to_pylist()).encode()
