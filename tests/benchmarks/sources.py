"""The benchmarks' tables: the real ones if they are at hand, or else stand-ins that say so."""

import csv
import os
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd
from sklearn import datasets

HERE = Path(__file__).parent
FOLDER = Path(os.environ.get("SEPARATRIX_TABLES", HERE.parents[2] / "shared/data")).resolve()
SOURCES = list(csv.DictReader((HERE / "sources.tsv").read_text().splitlines(), delimiter="\t"))
BUNDLED = {
    "usps": datasets.load_digits,
    "mfeat": datasets.load_digits,
    "winequality": datasets.load_wine,
    "kaggle_breast": datasets.load_breast_cancer,
    "usedcars": datasets.load_diabetes,
}
_stand_ins = tempfile.TemporaryDirectory()


def _stand_in(source):
    """What it is, with its rows and labels."""
    for start, load in BUNDLED.items():
        if source["file"].startswith(start):
            return f"scikit-learn's {load.__name__}", *load(return_X_y=True)
    seed = SOURCES.index(source)
    if source["target"] == "number":
        return "a generated table", *datasets.make_friedman1(5000, noise=1, random_state=seed)
    shape = {"n_informative": 8, "n_classes": 2 + seed % 3, "random_state": seed}
    return "a generated table", *datasets.make_classification(5000, 10 + seed, **shape)


@cache
def table(name):
    """The path and label of the table whose file name starts with `name`."""
    source = next((each for each in SOURCES if each["file"].startswith(name)), None)
    if source is None:
        raise SystemExit(f"No table in {HERE / 'sources.tsv'} starts with {name!r}.")
    if path := next(FOLDER.rglob(source["file"]), None):
        return path, int(source["label"]) if source["label"].isdigit() else source["label"]
    what, x, y = _stand_in(source)
    print(f"({source['file']} is not in {FOLDER}, so {what} stands in for it.)", flush=True)
    path = Path(_stand_ins.name) / f"{name}.csv"
    pd.DataFrame(x).add_prefix("x").assign(label=y).to_csv(path, index=False)
    return path, "label"
