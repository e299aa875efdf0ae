"""A text file, packed or not: its encoding and size, and its lines."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import chardet
import numpy as np
import pyarrow as pa

from separatrix.reading.limits import LIMITS, enforce

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"]


class TextFile(NamedTuple):
    path: Path
    compression: str | None
    encoding: str = "utf-8"
    size: int = 0
    line_count: int = 0
    quote_count: int = 0

    def raw(self) -> pa.NativeFile:
        return pa.input_stream(str(self.path), self.compression)

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.raw(), self.encoding) as text:
            while line := text.readline(LIMITS["characters in a line"] + 1):
                enforce("characters in a line", len(line))
                yield line


def _count(chunk: bytes, mark: bytes) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == mark[0])) if mark in chunk else 0


def survey(path: Path, compression: str | None, limited: bool) -> TextFile:
    """One quick pass over the bytes, so that an oversized file is refused before it is parsed."""
    size = lines = quotes = unbroken = 0
    sample = b""
    with TextFile(path, compression).raw() as stream:
        for chunk in iter(partial(stream.read, 1 << 20), b""):
            size += len(chunk)
            ends = _count(chunk, b"\n") or _count(chunk, b"\r")
            lines, unbroken = lines + ends, 0 if ends else unbroken + len(chunk)
            quotes += _count(chunk, b'"')
            enforce("characters in a line", unbroken)
            if not sample or (sample.isascii() and not chunk.isascii()):
                sample = chunk
            if limited:
                enforce("unpacked bytes", size)
                enforce("rows", lines - 1)
    found = chardet.detect(
        sample, max_bytes=1 << 20, include_encodings=ENCODINGS, no_match_encoding="utf-8"
    )
    return TextFile(path, compression, found["encoding"] or "utf-8", size, lines, quotes)
