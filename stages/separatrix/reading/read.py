"""Open a table in any supported form. The content decides the format; the file's name does not."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from separatrix.core.errors import InputError, listing
from separatrix.reading import formats
from separatrix.reading.delimited import head_lines, read_delimited
from separatrix.reading.layout import tidy_name, unique_names
from separatrix.reading.source import Reading, Source
from separatrix.reading.spellings import is_missing
from separatrix.reading.text_file import survey
from separatrix.records.notes import Note

LABEL_NAMES = ("label", "class", "target", "y")
COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh9": "bz2"}


class Table(NamedTuple):
    columns: dict[str, Any]  # Arrow arrays
    named: bool = True
    notes: tuple[Note, ...] = ()
    sparse: bool = False
    first_row: int = 1  # of a batch, within its file

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def resolve(self, column: str | int, key: str) -> str:
        """The name that a setting refers to, by name or by 0-based position."""
        names, text = list(self.columns), tidy_name(str(column))
        if isinstance(column, str) and text in names:
            return text
        if text.isdecimal() and int(text) < len(names):
            return names[int(text)]
        if text in names:
            return text
        remedy = f"Choose from {listing(names, 25)}, or" if self.named else "With no header row,"
        raise InputError(
            f"no column {column!r} ({key}). {remedy} give a position from 0 to {len(names) - 1}."
        )


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnicodeError:
        raise InputError(f"{path}: not text in one known encoding. Save it as UTF-8 CSV.") from None
    except (pa.ArrowException, OSError) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(
            f"{path}: cannot be read ({cause}). Check the file, or save it again."
        ) from None


def open_table(path: Path, reading: Reading) -> Source:
    if not path.is_file():
        raise InputError(
            f"{'a folder, not a' if path.is_dir() else 'no such'} file. Check the path."
        )
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"PAR1":
        return formats.read_parquet(path, reading)
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return formats.read_spreadsheet(path, reading)
    compression = next(
        (name for mark, name in COMPRESSIONS.items() if start.startswith(mark)), None
    )
    file = survey(path, compression, reading.limited)
    head = head_lines(file)
    if any("\0" in line for line in head):
        raise InputError("not a table. Give delimited text, xlsx, Parquet, ARFF or LIBSVM.")
    opening = (line for line in file.lines() if line.strip() and not line.lstrip().startswith("%"))
    if next(opening, "").lstrip().lower().startswith("@relation"):
        return formats.read_arff(file)
    if formats.is_libsvm(head):
        return formats.read_libsvm(file, reading)
    return read_delimited(file, head, reading)


def table_batches(path: Path, reading: Reading) -> Iterator[Table]:
    source, row = open_table(path, reading), 1
    for batch in source.batches:
        yield Table(
            dict(zip(source.names, batch, strict=True)),
            source.named,
            source.notes,
            source.sparse,
            row,
        )
        row += len(batch[0])
    if row == 1:
        nothing = pa.array([], pa.string())
        yield Table(dict.fromkeys(source.names, nothing), source.named, source.notes, source.sparse)


def read_table(path: Path, reading: Reading) -> Table:
    parts = list(table_batches(path, reading))
    if not parts[0].rows:
        raise InputError("the table has no rows. Add rows of data below the header.")
    columns = {
        name: pa.chunked_array([p.columns[name] for p in parts]) for name in parts[0].columns
    }
    return parts[0]._replace(columns=columns)


def from_frame(frame: Any) -> Table:
    """A pandas DataFrame, with numbers and dates kept typed and all else as text."""
    columns = []
    for _, series in frame.items():
        if series.dtype.kind in "iufbM":
            columns.append(pa.array(series, from_pandas=True))
        else:
            cells = map(formats.as_text, series.astype(object).where(series.notna(), None))
            columns.append(pa.array(list(cells), pa.string()))
    named = list(frame.columns) != list(range(len(columns)))
    names = unique_names([str(name) if named else "" for name in frame.columns])
    return Table(dict(zip(names, columns, strict=True)), named)


def find_label(table: Table, label: str | int | None) -> str:
    if label is not None:
        return table.resolve(label, "data.label")
    found = [name for name in table.columns if name.lower() in LABEL_NAMES]
    if len(found) > 1:
        # Beside another candidate, y is most likely a coordinate.
        found = [name for name in found if name.lower() != "y"]

    def kinds(name: str) -> int:
        cells = table.columns[name][:: table.rows // 2000 + 1].to_pylist()
        return len({text for cell in cells if not is_missing(text := str(cell))})

    if len(found) == 1 and (found[0].lower() != "y" or kinds(found[0]) <= 20):
        return found[0]
    counts = {name: kinds(name) for name in reversed(table.columns)}
    likely = sorted(
        (name for name, count in counts.items() if 2 <= count <= 30), key=counts.__getitem__
    )
    raise InputError(
        f"which column holds the classes? Likely: {listing(likely or table.columns, 12)}. "
        "Name it with --label, or data.label in params.yaml."
    )
