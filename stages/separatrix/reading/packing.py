"""Compressed files, and zip archives that hold one table."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import pyarrow as pa

from separatrix.core.errors import InputError, listing
from separatrix.reading.limits import enforce
from separatrix.reading.spreadsheet import PARTS

# Arrow unpacks these as it reads.
COMPRESSIONS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd"),
}
XZ = b"\xfd7zXZ\x00"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
LITTER = re.compile(r"(^|/)(__MACOSX/|\.[^/]*$|Thumbs\.db$)")
PAPERS = re.compile(r"(?i)^(read_?me|licen[cs]e|index$)|\.(md|pdf|docx?|html?|names|png|jpe?g)$")


class Content(NamedTuple):
    """A file's bytes, once any compression is undone."""

    path: Path
    compression: str | None = None

    def open(self) -> pa.NativeFile:
        return pa.input_stream(str(self.path), self.compression)

    def start(self) -> bytes:
        with self.open() as stream:
            return bytes(stream.read(512))


def _content(path: Path) -> Content:
    start = Content(path).start()
    found = (name for name, signature in COMPRESSIONS.items() if signature.match(start))
    return Content(path, next(found, None))


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [e for e in archive.infolist() if not e.is_dir() and not LITTER.search(e.filename)]
    if any(entry.filename == "[Content_Types].xml" for entry in files):
        raise InputError("an Office document that is not a workbook. Save the table as CSV.")
    tables = [e for e in files if not PAPERS.search(PurePosixPath(e.filename).name)] or files
    if len(tables) != 1:
        held = listing(entry.filename for entry in tables) or "no file"
        raise InputError(f"the zip archive holds {held}. Unpack it, and give one table.")
    enforce("unpacked bytes", tables[0].file_size)
    return tables[0]


def _copy(stream: IO[bytes] | lzma.LZMAFile, target: Path) -> Path:
    with stream, target.open("wb") as file:
        while chunk := stream.read(1 << 20):
            file.write(chunk)
            enforce("unpacked bytes", file.tell())
    return target


def _extracted(path: Path, target: Path) -> Path:
    """The table within a zip or xz file, copied to `target`. Any other file is left as it is."""
    start = Content(path).start()
    try:
        if start.startswith(XZ):
            return _copy(lzma.open(path), target)
        if start.startswith(ZIP):
            with zipfile.ZipFile(path) as archive:
                if PARTS.isdisjoint(archive.namelist()):
                    return _copy(archive.open(_only_table(archive)), target)
    except (zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError) as error:
        cause = "it has a password" if "password" in str(error) else error
        raise InputError(
            f"not a readable archive or spreadsheet ({cause}). Unpack it, or save it again."
        ) from None
    return path


@contextmanager
def unpacked(path: Path) -> Iterator[Content]:
    with TemporaryDirectory(prefix="separatrix-") as folder:
        yield _content(_extracted(path, Path(folder, "table")))


@contextmanager
def seekable(content: Content) -> Iterator[Path]:
    """The content as a plain file, which the formats that are not text need."""
    if content.compression is None:
        yield content.path
        return
    with TemporaryDirectory(prefix="separatrix-") as folder:
        yield _copy(content.open(), Path(folder, "table"))
