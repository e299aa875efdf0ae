"""Whole processes, as users run them."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from harness import HERE, arrays, header, measured, process, row, summary
from sources import SOURCES, table
from support import RAW, STAGES, blobs, lay_out, metrics, sh

from separatrix.models.catalogue import MODELS

TUNING = "twonorm", "satimage", "occupancy", "mammography", "magic04"
SMALL = (
    "heart_scale",
    "svmguide1.csv",
    "svmguide2",
    "penguins.csv",
    "titanic.csv",
    "credit-g",
    "winequality",
)
SMALL += (
    "kaggle_breast",
    "emp_attrition",
    "ripley_synth_tr",
    "two_spiral_train",
    "checkerboard4x4_train",
)


# What the verdict adds to a run: its share of the boundary stage, with its imports.
VERDICT_ALONE = """
import runpy, sys
sys.path.insert(0, "stages")
from separatrix.pipeline.stage import running
with running("boundary"):
    from separatrix.boundary import maps
    maps.make_maps = lambda *_: sys.exit()
    runpy.run_path("stages/boundary.py")
"""

ANALYZE_TWICE = r"""
import time, pandas, separatrix
frame = pandas.read_csv("data/raw/circles.txt", sep=r"\s+")
separatrix.analyze(frame)
start = time.perf_counter()
separatrix.analyze(frame)
print(time.perf_counter() - start)
"""


def project(folder, name, path, label):
    root = lay_out(Path(folder) / f"project_{name}", {"data.path": path, "data.label": label})
    sh(root, "git", "init")
    return root


def run(root, *command):
    """With a compile cache of the project's own, empty at first."""
    return process(*command, cwd=root, XDG_CACHE_HOME=str(root / ".cache"))


def stages(root, names=STAGES):
    return [run(root, sys.executable, f"stages/{stage}.py") for stage in names]


def scores(root):
    metric = (
        "test_balanced_accuracy"
        if "compared by balanced" in (root / "reports/report.md").read_text()
        else "test_accuracy"
    )
    return np.array([metrics(root)[name][metric] for name in MODELS])


def _shown(values):
    return " / ".join(f"{100 * value:.1f}" for value in values)


def tuning(folder, tables=TUNING):
    header(
        "Table",
        "Tuning cold s",
        "Repro cold s",
        "Repro warm s",
        "MB",
        "Scores",
        "Peer s",
        "Peer's scores",
    )
    times, gaps = [], []
    for name in tables:
        root = project(folder, name, *table(name))
        cold, warm = (run(root, "dvc", "repro", "--force") for _ in range(2))
        shutil.rmtree(root / ".cache")
        tuned = sum(usage.seconds for usage in stages(root, STAGES[1:4]))
        peer = measured("peer_search.py", arrays(name, folder))
        theirs = [peer[model] for model in MODELS]
        row(
            name,
            tuned,
            cold.seconds,
            warm.seconds,
            cold.megabytes,
            _shown(scores(root)),
            peer["whole"],
            _shown(theirs),
        )
        times.append(peer["whole"] / np.array([tuned, cold.seconds, warm.seconds]))
        gaps.append(scores(root) - theirs)
    for what, ratios, target in zip(
        ("Tuning", "Repro, cold", "Repro, warm"), np.transpose(times), (5, 3, 5), strict=True
    ):
        summary(what, ratios, target)
    print(
        f"Lead in points, mean {_shown(np.mean(gaps, axis=0))}, worst {_shown(np.min(gaps, axis=0))}"
    )


def quality(folder, tables=SMALL):
    """Small tables, where only the scores are of interest."""
    from support import prepared, trained

    header("Table", "Scores", "Peer's scores")
    gaps = []
    for name in tables:
        dataset, ours = prepared(*table(name)), []
        for family in MODELS:
            result = trained(family, dataset)
            ours.append(result.task.score(dataset.test.y, result.model.predict(dataset.test.x)))
        peer = measured("peer_search.py", arrays(name, folder))
        row(name, _shown(ours), _shown(peer[model] for model in MODELS))
        gaps.append(np.subtract(ours, [peer[model] for model in MODELS]))
    print(f"Lead in points, mean {_shown(np.mean(gaps, axis=0))}")


def small(folder):
    root, peer = project(folder, "circles", "data/raw/circles.txt", None), Path(folder) / "peer"
    peer.mkdir()
    shutil.copy(RAW / "circles.txt", peer)
    names = "prepare", *MODELS, "boundary", "report"
    steps = (
        f"  {name}:\n    cmd: python {HERE / 'peer_stages.py'} {name}\n    outs: [{name}.pickle]\n"
        for name in names
    )
    (peer / "dvc.yaml").write_text("stages:\n" + "".join(steps))
    shutil.copytree(root / ".dvc", peer / ".dvc")
    sh(peer, "git", "init")

    def best(where, *command, runs=3):
        return min(run(where, *command).seconds for _ in range(runs))

    header("Circles", "Seconds", "Peer s", "Ratio")
    row("dvc repro, cold", best(root, "dvc", "repro", runs=1), "", "")
    pair = [best(where, "dvc", "repro", "--force", runs=2) for where in (root, peer)]
    row("dvc repro, warm", *pair, pair[1] / pair[0])
    pd.read_csv(RAW / "circles.txt", sep=r"\s+")[:100].to_csv(root / "new.csv", index=False)
    script = f"import pickle, sys, pandas as pd; m = pickle.load(open('{peer}/svm.pickle', 'rb'))\n"
    script += "pd.Series(m.predict(pd.read_csv('new.csv').to_numpy()[:, :2])).to_csv(sys.stdout)"
    pair = [
        best(root, "separatrix", "predict", "new.csv"),
        best(root, sys.executable, "-c", script),
    ]
    row("predict, 100 rows", *pair, pair[1] / pair[0])
    row(
        "analyze, second call", float(run(root, sys.executable, "-c", ANALYZE_TWICE).output), "", ""
    )
    row("check", best(root, "separatrix", "check", runs=1), "", "")
    row("--help", best(root, "separatrix", "--help"), "", "")


def large(folder):
    """Fifty columns, twenty of them informative, in two classes of three clusters each."""
    header("Rows", *(f"{stage} s, MB" for stage in STAGES), "Total s", "Scores")
    for rows in (100_000, 1_000_000):
        x, y = blobs(rows, 50, n_informative=20, n_clusters_per_class=3, flip_y=0.05)
        path = Path(folder) / "large.csv"
        pyarrow.csv.write_csv(
            pa.table({f"x{i}": x[:, i].round(6) for i in range(50)} | {"label": y}), path
        )
        del x
        root = project(folder, rows, path, None)
        usages = stages(root)
        total = sum(usage.seconds for usage in usages)
        row(
            rows,
            *(f"{u.seconds:.1f}, {u.megabytes:.0f}" for u in usages),
            total,
            _shown(scores(root)),
        )
    reading = process(sys.executable, "-c", f"import pandas; pandas.read_csv('{path}')").seconds
    script = "import time, numpy as np; from sklearn.neural_network import MLPClassifier as M\n"
    script += "a = np.load('data/prepared/table.npz')\n"
    script += "x, y = (np.concatenate([a['train/' + k], a['test/' + k]]) for k in 'xy')\n"
    script += (
        "x = x.astype(float); t = time.time(); M(max_iter=5).fit(x, y); print(time.time() - t)"
    )
    fit = float(process(sys.executable, "-c", script, cwd=root).output)
    predict = run(root, "separatrix", "predict", path)
    print(
        f"prepare takes {usages[0].seconds / reading:.2f} times read_csv ({reading:.1f} s), limit 2"
    )
    print(
        f"the stages take {total / fit:.1f} times five epochs of MLPClassifier ({fit:.1f} s), limit 8"
    )
    print(f"predict on every row: {predict.seconds:.1f} s, {predict.megabytes:.0f} MB")


def tables(folder, names=()):
    """Every real table from file to report, given only its label."""
    header("Table", *STAGES, "Verdict's share", "Scores", "Map agreement", "Verdict", "Page kB")
    for name in names or [each["file"] for each in SOURCES if each["target"] == "classes"]:
        root = project(folder, name, *table(name))
        seconds, found = [usage.seconds for usage in stages(root)], metrics(root)
        agreement, size = (
            _shown(found[m]["map_agreement"] for m in MODELS),
            (root / "reports/report.html").stat().st_size,
        )
        row(
            name,
            *seconds,
            run(root, sys.executable, "-c", VERDICT_ALONE).seconds / sum(seconds),
            _shown(scores(root)),
            agreement,
            found["verdict"]["recommended"],
            size // 1000,
        )
