"""Stata's `.dta` files."""

import re
import struct
import warnings
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError
from separatrix.reading.frame import read_frame
from separatrix.reading.limits import PARSED_WHOLE, enforce, enforce_shape
from separatrix.reading.source import Source

# Before Stata 13, a file starts with its release, its byte order and a 1.
SIGNATURE = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def _is_partly_labelled(series: Any) -> bool:
    """As an age is whose only label is 99, "refused"."""
    return series.dtype == "category" and series.cat.categories.inferred_type.startswith("mixed")


def read_stata(path: Path) -> Source:
    import pandas as pd

    enforce(PARSED_WHOLE, path.stat().st_size)
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(path, compression=None)
    except (ValueError, KeyError, IndexError, struct.error) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"not a readable Stata file ({cause}). Export it as CSV.") from None
    enforce_shape(*frame.shape)
    measured = [name for name, series in frame.items() if _is_partly_labelled(series)]
    return read_frame(frame.astype(dict.fromkeys(measured, object)))
