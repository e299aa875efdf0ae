"""Workspaces, tables and commands for the tests."""

import contextlib
import csv
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_classification

from separatrix.assess.cross_validation import cross_validate, fold_facts
from separatrix.assess.verdict import recommend
from separatrix.command import shipping
from separatrix.core.settings import Common, Params
from separatrix.encoding.settings import DataSettings, SplitSettings
from separatrix.models.catalogue import MODELS
from separatrix.models.mlp.family import MlpFamily
from separatrix.models.perceptron.family import PerceptronFamily
from separatrix.models.svm.family import SvmFamily
from separatrix.pipeline.params import params_text
from separatrix.pipeline.prepare import prepare
from separatrix.pipeline.train import train
from separatrix.records import store
from separatrix.records.maps import Maps
from separatrix.render.notes import sentence
from separatrix.search.settings import SearchSettings

ROOT = Path(__file__).parents[1]
RAW = ROOT / "data/raw"
CASES = ROOT / "tests/fixtures/cases"
SHARED = ROOT.parent / "shared/data"
STAGES = (
    "prepare",
    "train_perceptron",
    "train_mlp",
    "train_svm",
    "reference",
    "boundary",
    "report",
)
FAMILIES = {family.name: family for family in (PerceptronFamily, MlpFamily, SvmFamily)}
# One candidate each, for tests that are not about the search.
QUICK = {
    "search.folds": 3,
    "search.repeats": 1,
    "perceptron.C": 1,
    "mlp.hidden": [32],
    "mlp.embedding": 0,
    "mlp.weight_decay": 0.1,
    "svm.kernel": "rbf",
    "svm.C": 10,
    "svm.gamma": 0.5,
    "reference.enabled": False,
    "boundary.resolution": 61,
}
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the real tables are not beside this checkout"
)


def manifest():
    if not SHARED.is_dir():
        return []
    entries = list(
        csv.DictReader((SHARED / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t")
    )
    for entry in entries:
        label = entry["label_column"].replace("first token", "index 0")
        entry["label"] = int(label[6:]) if label.startswith("index ") else label
    return entries


def prepared(path, label=None, split=None, seed=1, **data):
    settings = DataSettings.read({"path": str(path), "label": label} | data)
    return prepare(settings, SplitSettings.read(split or {}), Common(seed))


def notes(dataset):
    return " ".join(map(sentence, dataset.facts.notes))


def trained(name, dataset, **sections):
    """One model, searched and fitted in this process. `sections` are as in params.yaml."""
    params = Params(sections)
    common = params.read(Common)
    family = FAMILIES[name](params.read(MODELS[name].settings), common)
    return train(family, dataset, params.read(SearchSettings), common.seed)


def verdict_on(dataset, models):
    results = {name: cross_validate(each, dataset.train) for name, each in models.items()}
    folds = fold_facts(next(iter(models.values())), dataset.train, dataset.facts.split_by == "time")
    return recommend(results, folds, 0.01, dataset.facts.split_by is None)


def stored_maps(root):
    return store.load(root / store.MAPS, Maps)


def write_csv(path, columns, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def table_of(path, x, y):
    return write_csv(
        path, {f"x{i}": column for i, column in enumerate(np.transpose(x))} | {"label": y}
    )


def blobs(rows=200, features=5, classes=2, seed=0, **options):
    options = {
        "n_informative": min(features, 5),
        "n_redundant": 0,
        "n_clusters_per_class": 1,
    } | options
    return make_classification(rows, features, n_classes=classes, random_state=seed, **options)


def set_params(root, chosen):
    (root / "params.yaml").write_text(
        params_text({k: str(v) if isinstance(v, Path) else v for k, v in chosen.items()})
    )


def lay_out(root, chosen):
    """This repository's pipeline and example tables, with these params."""
    for name, content in shipping.shipped().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    shutil.copytree(RAW, root / "data/raw", dirs_exist_ok=True)
    (root / ".dvc").mkdir(exist_ok=True)
    for name in (*shipping.RULE_FILES, ".dvc/config"):
        shutil.copy(ROOT / name, root / name)
    set_params(root, chosen)
    return root


def run_stages(root, stages=STAGES):
    """The stage scripts in this process, which spares each test the imports and the compiling."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        with contextlib.chdir(root):
            for stage in stages:
                runpy.run_path(f"stages/{stage}.py")
    finally:
        signal.signal(signal.SIGINT, handler)


def build(root, chosen):
    run_stages(lay_out(root, chosen))
    return metrics(root), report(root)


def metrics(root):
    return json.loads((root / "reports/metrics.json").read_text(), parse_constant=pytest.fail)


def on(root, x, y, **chosen):
    """The metrics and the report for these rows, with one candidate for each model."""
    return build(root, QUICK | {"data.path": table_of(root / "t.csv", x, y)} | chosen)


def report(root):
    return (root / "reports/report.md").read_text()


def environment(**extra):
    author = {
        f"GIT_{role}_{key}": "test@example.org"
        for role in ("AUTHOR", "COMMITTER")
        for key in ("NAME", "EMAIL")
    }
    return (
        os.environ
        | author
        | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        | extra
    )


def sh(root, *command, ok=True, **env):
    result = subprocess.run(
        list(map(str, command)), cwd=root, env=environment(**env), capture_output=True, text=True
    )
    assert (result.returncode == 0) == ok, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def commit(root):
    sh(root, "git", "add", "--all")
    sh(root, "git", "commit", "--message", "Save")


def contents(root, *names):
    paths = (p for name in names for p in [root / name, *(root / name).rglob("*")])
    return {
        str(p.relative_to(root)): p.read_bytes()
        for p in paths
        if p.is_file() and p.suffix != ".pyc"
    }
