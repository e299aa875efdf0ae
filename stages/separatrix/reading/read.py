"""Open a table in any supported form. The content decides the format; the file's name does not."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from separatrix.core.errors import Ambiguous, InputError, listing
from separatrix.reading import stata
from separatrix.reading.arff import is_arff, read_arff
from separatrix.reading.asides import data_rows
from separatrix.reading.delimited import read_delimited
from separatrix.reading.frame import read_frame
from separatrix.reading.json_rows import is_json, read_json
from separatrix.reading.layout import tidy_name, unique_names
from separatrix.reading.libsvm import is_libsvm, read_libsvm
from separatrix.reading.packing import ZIP, Content, seekable, unpacked
from separatrix.reading.parquet import read_parquet
from separatrix.reading.signatures import SUPPORTED, refuse_unsupported
from separatrix.reading.source import Batch, Reading, Source
from separatrix.reading.spellings import is_missing
from separatrix.reading.spreadsheet import read_spreadsheet
from separatrix.reading.table import Table
from separatrix.reading.text_file import survey
from separatrix.reading.typed import with_codes_declared
from separatrix.records.notes import Decoded

LABEL_NAMES = ("label", "class", "target", "y")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x19]")
WORKBOOKS = (*ZIP, b"\xd0\xcf\x11\xe0")


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "one encoding")
        raise Ambiguous(
            f"{path}: not text in {encoding} throughout. Save it as UTF-8, or set data.encoding."
        ) from None
    except (pa.ArrowException, OSError) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise InputError(
            f"{path}: cannot be read ({cause}). Check the file, or save it again."
        ) from None


def _text_source(content: Content, reading: Reading) -> Source:
    file = survey(content, reading)
    head = file.head()
    opening = "".join(head)[:10_000]
    if 20 * len(CONTROL_CHARACTER.findall(opening)) > len(opening):
        raise InputError(f"not a table. Give {SUPPORTED}.")
    if is_arff(file):
        source = read_arff(file)
    elif is_json(head):
        source = read_json(file)
    elif is_libsvm(head):
        source = read_libsvm(file, reading)
    else:
        source = read_delimited(file, head, reading)
    if file.encoding.startswith("utf-8"):
        return source
    return source._replace(notes=(Decoded(file.encoding), *source.notes))


@contextmanager
def _opened(path: Path, reading: Reading) -> Iterator[Source]:
    if not path.is_file():
        found = "a folder, not a" if path.is_dir() else "no such"
        raise InputError(f"{found} file. Check the path.")
    with ExitStack() as stack:
        content = stack.enter_context(unpacked(path))
        start = content.start()
        refuse_unsupported(start)
        if start.startswith(b"PAR1"):
            yield read_parquet(stack.enter_context(seekable(content)), reading)
        elif start.startswith(WORKBOOKS):
            yield read_spreadsheet(stack.enter_context(seekable(content)), reading)
        elif stata.SIGNATURE.match(start):
            yield stata.read_stata(stack.enter_context(seekable(content)))
        else:
            yield _text_source(content, reading)


def _table(source: Source, batch: Batch) -> Table:
    names = unique_names(source.names)
    written = zip(map(tidy_name, source.names), names, strict=True)
    repeats = tuple((name, unique) for name, unique in written if name and name != unique)
    if source.declares_text:
        batch = list(map(with_codes_declared, batch))
    columns = dict(zip(names, batch or [pa.array([], pa.string())] * len(names), strict=True))
    return Table(
        columns,
        source.named,
        source.notes,
        source.sparse,
        repeats=repeats,
        semicolons=source.semicolons,
    )


def _joined(batches: list[Batch]) -> Batch:
    return [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]


def _with_ends(batches: Iterator[Batch]) -> Iterator[tuple[Batch, bool]]:
    """Each batch, and whether it is the last. A short last one joins the one before it."""
    held: list[Batch] = []
    for batch in batches:
        if len(held) == 2:
            yield held.pop(0), False
        held.append(batch)
    yield _joined(held), True


def table_batches(path: Path, reading: Reading) -> Iterator[Table]:
    """At least one table. Each has the notes that the earlier ones did not have."""
    with _opened(path, reading) as source:
        row = 1
        for batch, last in _with_ends(source.batches):
            table = _table(source, batch)._replace(first_row=row)
            if source.free_form:
                table = data_rows(table, ends_file=last)
            yield table
            row += table.rows
            source = source._replace(notes=())


def read_table(path: Path, reading: Reading) -> Table:
    with _opened(path, reading) as source:
        table = _table(source, _joined(list(source.batches)))
    if source.free_form:
        table = data_rows(table, ends_file=True)
    if not table.rows:
        raise InputError("the table has no rows. Add rows of data below the header.")
    return table


def from_frame(frame: Any) -> Table:
    """A pandas DataFrame, whose dtypes count as declared types."""
    source = read_frame(frame)
    return _table(source, next(source.batches))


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
