"""Outliers against IsolationForest, groups against HDBSCAN, and the command on a long table."""

import resource
import sys
from pathlib import Path

import numpy as np
from harness import header, process, row
from sklearn.cluster import HDBSCAN
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from support import write_csv
from unlabelled_tables import HELD_OUT, TUNED_ON, contaminated, generated_shapes, shape

from separatrix.assess.clusters import find_groups
from separatrix.assess.outliers import find_outliers

SHAPES = ("atom", "chainlink", "target", "spiral", "xor")  # of these, only atom was tuned on
FRESH_SEEDS = range(100, 105)  # the constants were chosen on seeds under 30


def _detection(case):
    ours = find_outliers(case.x)
    forest = IsolationForest(random_state=0).fit(case.x)
    forest_flags = forest.predict(case.x) < 0
    return [
        roc_auc_score(case.truth, ours.scores),
        roc_auc_score(case.truth, -forest.score_samples(case.x)),
        ours.flagged[case.truth].mean(),
        ours.flagged[~case.truth].mean(),
        forest_flags[case.truth].mean(),
        forest_flags[~case.truth].mean(),
    ]


def outliers(folder, tables=None):
    lists = {"Table": tables} if tables else {"Tuned on": TUNED_ON, "Held out": HELD_OUT}
    for title, names in lists.items():
        header(title, "AUC", "Forest's", "Found", "False flags", "Forest's found", "Forest's false")
        figures = []
        for name in names:
            figures.append(np.mean([_detection(case) for case in contaminated(name)], axis=0))
            row(name, *figures[-1])
        row("mean", *np.mean(figures, axis=0))


def _agreement(case):
    ours = find_groups(case.x).groups(case.x)
    theirs = HDBSCAN(copy=True).fit_predict(case.x)
    classes = case.truth.max() + 1
    return [
        adjusted_rand_score(case.truth, ours),
        adjusted_rand_score(case.truth, theirs),
        ours.max() + 1 == classes,
        theirs.max() + 1 == classes,
    ]


def groups(folder):
    drawn = [generated_shapes(seed) for seed in FRESH_SEEDS]
    cases = {name: [shape(name)] for name in SHAPES}
    cases |= {name: [each[name] for each in drawn] for name in drawn[0]}
    header("Shape", "Adjusted Rand", "HDBSCAN's", "Right count", "HDBSCAN's")
    divided = []
    for name, its_cases in cases.items():
        figures = np.mean([_agreement(case) for case in its_cases], axis=0)
        row(name, *figures)
        if its_cases[0].truth.max() > 0:  # with one group, the index says nothing
            divided.append(figures)
    row("mean, of those with several groups", *np.mean(divided, axis=0))


def _cpu_seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def long_table(folder, widths=(20, 100)):
    """100,000 rows in five blobs, with an empty compile cache."""
    header("Columns", "Options", "CPU seconds", "Wall seconds", "MB")
    command = Path(sys.executable).with_name("separatrix")
    everything = ["--groups", "--explain", "--map", Path(folder) / "map.png"]
    for width in map(int, widths):
        rng = np.random.default_rng(0)
        centres = 2 * rng.normal(size=(5, width))
        x = centres[rng.integers(5, size=100_000)] + rng.normal(size=(100_000, width))
        columns = {f"x{i}": values for i, values in enumerate(x.round(4).T)}
        path = write_csv(Path(folder) / "long.csv", columns)
        for options in [], everything:
            cache = Path(folder) / f"cache-{width}-{len(options)}"
            before = _cpu_seconds_of_children()
            usage = process(command, "outliers", path, *options, XDG_CACHE_HOME=str(cache))
            spent = _cpu_seconds_of_children() - before
            row(width, " ".join(options[:3]) or "none", spent, usage.seconds, usage.megabytes)
