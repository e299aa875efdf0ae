"""Compare a committed `reports/` with a rebuilt one.

Two things are asked. Is the committed text exactly what the committed summary renders to? And are
that summary and the figures like the rebuilt ones? So no sentence is ever read back.

`check` runs this as a program: COMMITTED REBUILT true|false in, and the differences out as JSON.
Installations of other releases do so too, so that form must stay.
"""

import json
import re
import sys
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import msgspec

from separatrix.command.difference import Difference
from separatrix.command.likeness import compare_figures
from separatrix.command.tolerances import compare_summaries, figure_tolerance
from separatrix.core.process import owning_process
from separatrix.records.summary import AnySummary
from separatrix.render.exports import text_files
from separatrix.render.page import page, taken_apart
from separatrix.render.sections import document

PAGE = "report.html"
IMAGE = re.compile(r'(?<=base64,)[^"]+')
PART_FACTOR = 3  # how much larger or smaller a figure on the page may be after other rounding


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _compare_text(name: str, found: str, expected: str) -> Iterator[Difference]:
    """The first line that differs, from a little before the place where it does."""
    for old, new in zip_longest(found.split("\n"), expected.split("\n"), fillvalue="(the end)"):
        if old != new:
            place = next(i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b)
            start = max(place - 25, 0)
            yield Difference(name, old[start:], new[start:])
            return


def _edited_text(folder: Path, summary: AnySummary) -> Iterator[Difference]:
    for name, expected in text_files(summary).items():
        yield from _compare_text(name, _read(folder / name).decode(errors="replace"), expected)


def _edited_page(old: Path, new: Path, summary: AnySummary, exact: bool) -> Iterator[Difference]:
    """Its outline follows from the summary. Its figures and rows are held against the rebuilt ones."""
    outline, parts = taken_apart(_read(old / PAGE).decode(errors="replace"))
    yield from _compare_text(PAGE, outline, page(document(summary), {}))
    rebuilt = taken_apart(_read(new / PAGE).decode())[1]
    for name, now in rebuilt.items():
        before = parts.get(name, "")
        if name in summary.figures and not 1 / PART_FACTOR <= len(before) / len(now) <= PART_FACTOR:
            yield Difference(f"{PAGE}: {name}", f"{len(before):,} bytes", f"{len(now):,} bytes")
        elif exact:
            # Another build of zlib packs the same pixels into other bytes.
            texts = (IMAGE.sub("", part) for part in (before, now))
            yield from _compare_text(f"{PAGE}: {name}", *texts)


def compare_reports(old: Path, new: Path, exact: bool) -> Iterator[Difference]:
    rebuilt = msgspec.json.decode(_read(new / "summary.json"), type=AnySummary)
    try:
        committed = msgspec.json.decode(_read(old / "summary.json"), type=AnySummary)
    except msgspec.DecodeError as error:
        yield Difference("summary.json", str(error), "a summary")
        return
    unlike = list(compare_summaries(committed, rebuilt, exact))
    yield from unlike
    if not unlike:
        yield from _edited_text(old, committed)
        yield from _edited_page(old, new, committed, exact)
    names = {path.stem for folder in (old, new) for path in folder.glob("figures/*.png")}
    for name in sorted(names):
        path = f"figures/{name}.png"
        allowed = figure_tolerance(name, committed, rebuilt, exact)
        yield from compare_figures(path, _read(old / path), _read(new / path), allowed)


if __name__ == "__main__":
    with owning_process("separatrix check"):
        _, committed_folder, rebuilt_folder, flag = sys.argv
        found = compare_reports(Path(committed_folder), Path(rebuilt_folder), json.loads(flag))
        print(json.dumps(list(found)))
