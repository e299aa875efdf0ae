"""A text file, packed or not: its encoding and size, and its lines."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import chardet
import numpy as np

from separatrix.core.errors import Ambiguous, InputError
from separatrix.reading.limits import LIMITS, enforce
from separatrix.reading.packing import Content
from separatrix.reading.signatures import SUPPORTED
from separatrix.reading.source import HEAD_ROWS, Reading

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
CODE_PAGES = [*(f"cp{page}" for page in range(1250, 1257)), "cp932", "gb18030", "cp949", "cp950"]
WESTERN = "cp1252"
SURE = 0.04  # the detector's confidence, which on a table's few words is never high
CHUNK = 1 << 20


class TextFile(NamedTuple):
    content: Content
    encoding: str
    size: int
    line_count: int
    quote_count: int

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.content.open(), self.encoding) as text:
            while line := text.readline(LIMITS["characters in a line"] + 1):
                enforce("characters in a line", len(line))
                yield line.removeprefix("\ufeff")

    def head(self) -> list[str]:
        """Enough lines to judge the file's form, and no more than a few megabytes."""
        lines, size = [], 0
        for line in islice(self.lines(), HEAD_ROWS):
            lines.append(line)
            size += len(line)
            if size > CHUNK and len(lines) > 5:
                break
        return lines


def _count(chunk: bytes, mark: bytes) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == mark[0])) if mark in chunk else 0


def _telling_cells(chunk: bytes) -> bytes:
    """A detector expects prose. A table's digits and repeats drown the few words that it has."""
    if 8 * _count(chunk, b"\0") > len(chunk):
        return chunk  # not cut into cells by single bytes, as in UTF-16
    cells = dict.fromkeys(re.split(rb"[,;\t\r\n\0]", chunk))
    return b" ".join(cell for cell in cells if not cell.isascii())


def _encoding(chunk: bytes, reading: Reading) -> str:
    sample = _telling_cells(chunk)
    best = chardet.detect(sample, max_bytes=CHUNK, include_encodings=UNICODE + CODE_PAGES)
    if best["encoding"] is None:
        raise InputError(f"not a table. Give {SUPPORTED}.")
    found = codecs.lookup(best["encoding"]).name
    if found in UNICODE:
        return found
    if reading.code_page:
        return reading.code_page
    # Signs such as £ give it little to go on. It is in doubt if it reads them as the West does not.
    usual = sample.decode(found, "replace") == sample.decode(WESTERN, "replace")
    if best["confidence"] < SURE and not usual:
        raise Ambiguous(
            f"this is not text in UTF-8; its encoding could be {WESTERN}, {found} or another. Save "
            f"the table as UTF-8, or set data.encoding (Excel in the West writes {WESTERN})."
        )
    return found


def survey(content: Content, reading: Reading) -> TextFile:
    """One quick pass over the bytes, so that an oversized file is refused before it is parsed."""
    size = lines = quotes = unbroken = 0
    sample = b""
    with content.open() as stream:
        for chunk in iter(partial(stream.read, CHUNK), b""):
            size += len(chunk)
            ends = _count(chunk, b"\n") or _count(chunk, b"\r")
            lines += ends
            unbroken = 0 if ends else unbroken + len(chunk)
            quotes += _count(chunk, b'"')
            enforce("characters in a line", unbroken)
            if not sample or (sample.isascii() and not chunk.isascii()):
                sample = chunk
            if reading.limited:
                enforce("unpacked bytes", size)
                enforce("rows", lines - 1)
    encoding = codecs.lookup(reading.encoding or _encoding(sample, reading)).name
    return TextFile(content, encoding, size, lines, quotes)
