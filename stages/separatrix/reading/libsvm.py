"""LIBSVM's sparse text: `label index:value …`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from separatrix.core.errors import InputError
from separatrix.reading.limits import enforce_shape
from separatrix.reading.source import Batch, Reading, Source, in_parts
from separatrix.reading.text_file import TextFile

LINE = re.compile(r"\s*([^\s:,;]+)?((\s+|^)(\d+|qid):[-+.\w]+)+\s*")


class Row(NamedTuple):
    label: str
    indices: np.ndarray
    values: np.ndarray


def feature_name(index: int) -> str:
    return f"feature_{index}"


def is_libsvm(head: list[str]) -> bool:
    lines = [words for line in head[:50] if (words := line.partition("#")[0].strip())]
    paired = [line for line in lines if len(line.split()) > 1 or ":" in line]
    return bool(paired) and bool(LINE.fullmatch(paired[0])) and ":" in "".join(lines[:3])


def _row(words: list[str]) -> Row:
    label, pairs = ("", words) if ":" in words[0] else (words[0], words[1:])
    numbers = np.array(":".join(pairs).split(":") if pairs else [], float)
    indices, values = numbers.reshape(len(pairs), 2).T
    if not (indices >= 0).all():
        raise ValueError("an index is negative")
    return Row(label, indices.clip(max=2**31).astype(int), values)


def _rows(file: TextFile) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), 1):
        words = [word for word in line.partition("#")[0].split() if not word.startswith("qid:")]
        if not words:
            continue
        try:
            yield _row(words)
        except ValueError:
            raise InputError(
                f"line {number:,} is not in LIBSVM's form. Write it as: label index:value …"
            ) from None


def _batches(file: TextFile, first: int, last: int) -> Iterator[Batch]:
    for part in in_parts(_rows(file), last):
        dense = np.zeros((last + 1, len(part)))
        for at, row in enumerate(part):
            dense[row.indices, at] = row.values
        yield [pa.array([row.label for row in part]), *map(pa.array, dense[first:])]


def read_libsvm(file: TextFile, reading: Reading) -> Source:
    """The file is read twice: for its width, then for its rows."""
    first, last = 1, 1
    for row in _rows(file):
        first = int(row.indices.min(initial=first))
        last = int(row.indices.max(initial=last))
    enforce_shape(file.line_count if reading.limited else 1, last + 1)
    names = ["label", *map(feature_name, range(first, last + 1))]
    return Source(names, True, _batches(file, first, last), sparse=True)
