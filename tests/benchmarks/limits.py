"""Memory and time at the edges: many fits, oversized files, and inputs ten times as large."""

import gzip
import lzma
import sys
import warnings
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import header, process, row
from support import blobs, lay_out, set_params
from texts import write_documents

CAP = 2 * 2**30  # bytes of data that a refusing process may map
REFUSED = f"""
import resource, runpy
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
try:
    runpy.run_path("stages/prepare.py")
except SystemExit as refusal:
    print(refusal)
"""


def many_fits(folder, fits=("2000",)):
    """Every fit has a width that its estimator has not met, and so compiles."""
    from separatrix import MLP, SVM, Perceptron

    warnings.simplefilter("ignore")
    header("Fits", "MB", "Memory mappings")
    models, rng, own = (
        (Perceptron(), SVM(), MLP(epochs=1)),
        np.random.default_rng(0),
        psutil.Process(),
    )
    for fit in range(1, int(fits[0]) + 1):
        rows = rng.integers(40, 400)
        models[fit % 3].fit(rng.normal(size=(rows, fit // 3 + 1)), np.arange(rows) % 2)
        if fit % 100 == 0:
            row(fit, own.memory_info().rss // 2**20, len(own.memory_maps(grouped=False)))


def _repeated(opened, start, piece, mebibytes):
    with opened() as file:
        file.write(start)
        for _ in range(mebibytes):
            file.write(piece * (2**20 // len(piece)))


def _in_zip(path, name, *content):
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _repeated(partial(archive.open, name, "w", force_zip64=True), *content)


def _workbook(path):
    pd.DataFrame({"x": [1, 2], "label": [0, 1]}).to_excel(path)
    _in_zip(path, "xl/worksheets/sheet2.xml", b"<worksheet>", b"<row/>", 1024)


def refusals(folder):
    head, sentence = b"text,label\n", b"word " * 800 + b",a\n"
    files = {
        "5 GiB of text.zip": lambda p: _in_zip(p, "t.csv", head, sentence, 5200),
        "5 GiB of text.gz": lambda p: _repeated(
            partial(gzip.open, p, "wb", 1), head, sentence, 5200
        ),
        "5 GiB of text.xz": lambda p: _repeated(
            partial(lzma.open, p, "wb", preset=0), head, sentence, 5200
        ),
        "1 GiB in one cell.gz": lambda p: _repeated(
            partial(gzip.open, p, "wb", 1), head, b"word ", 1024
        ),
        "1 GiB in a sheet.xlsx": _workbook,
    }
    root = lay_out(Path(folder) / "refusals", {})
    header("File", "MB on disk", "Seconds", "Peak MB", "Message")
    for name, write in files.items():
        write(root / name)
        set_params(root, {"data.path": name})
        usage = process(sys.executable, "-c", REFUSED, cwd=root)
        row(name, (root / name).stat().st_size / 2**20, *usage)


def _zipped_numbers(path, rows):
    x, y = blobs(rows, 20)
    frame = pd.DataFrame(x.round(4)).add_prefix("x").assign(label=y)
    frame.to_csv(path, index=False, compression={"method": "zip", "compresslevel": 1})


def growth(folder):
    writers = {
        "2,000 texts of 300 words: the texts": lambda p, k: write_documents(p, 2000 * k, 300),
        "Their length": lambda p, k: write_documents(p, 2000, 300 * k),
        "Their vocabulary": lambda p, k: write_documents(p, 2000, 300, 50_000 * k),
        "100,000 zipped rows": lambda p, k: _zipped_numbers(p, 100_000 * k),
    }
    root = lay_out(Path(folder) / "growth", {"data.path": "table"})
    header("prepare on", "Seconds", "MB", "Ten times: seconds", "MB")
    for name, write in writers.items():
        figures = []
        for times in (1, 10):
            write(root / "table", times)
            figures += process(sys.executable, "stages/prepare.py", cwd=root)[:2]
        row(name, *figures)
