"""Whole runs on tables of odd shapes, and on more and more cores."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import header, row
from pipelines import project, stages
from sources import table
from support import STAGES

SEED = 7


def _named(codes):
    return pd.DataFrame(codes).add_prefix("c").map(lambda code: f"v{code}")


def _mixed(rng):
    """Ten numbers, and five categories of six values."""
    x, codes = rng.normal(size=(7000, 10)).round(3), rng.integers(6, size=(7000, 5))
    score = x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=6)[codes[:, 0]]
    frame = pd.concat([pd.DataFrame(x).add_prefix("x"), _named(codes)], axis=1)
    return frame.assign(label=score + 0.5 * rng.normal(size=7000) > 0)


def _numbers(rows, columns, classes, rng):
    x = rng.normal(size=(rows, columns)).round(3)
    label = (x[:, :8] @ rng.normal(size=(8, classes))).argmax(axis=1)
    return pd.concat([pd.DataFrame(x).add_prefix("x"), _named(label).c0.rename("label")], axis=1)


def _categories(rng):
    codes, effects = rng.integers(250, size=(4000, 20)), rng.normal(size=250)
    return _named(codes).assign(label=effects[codes[:, :2]].sum(axis=1) > 0)


SHAPES = {
    "7,000 mixed rows": _mixed,
    "80 × 7,000": partial(_numbers, 80, 7000, 2),
    "4,000 × 20 categories of 250": _categories,
    "60 × 9,000": partial(_numbers, 60, 9000, 2),
    "3,000 × 3,000": partial(_numbers, 3000, 3000, 2),
    "5,000 × 10, 100 classes": partial(_numbers, 5000, 10, 100),
}


def odd_shapes(folder):
    header("Cold, seconds", *STAGES, "All", "To the mixed table", "Peak MB")
    totals = []
    for number, (name, make) in enumerate(SHAPES.items()):
        path = Path(folder) / f"{number}.csv"
        make(np.random.default_rng(SEED)).to_csv(path, index=False)
        usages = stages(project(folder, number, path, "label"))
        seconds = [usage.seconds for usage in usages]
        totals.append(sum(seconds))
        row(name, *seconds, totals[-1], totals[-1] / totals[0], max(u.megabytes for u in usages))


def by_cores(folder, tables=("magic04",)):
    """The training stages, warm, on 1, 2, 4, … of this machine's cores."""
    header("Table", "Cores", *STAGES[1:4], "All", "Speed-up")
    cores = sorted(os.sched_getaffinity(0))
    for name in tables:
        root, totals = project(folder, name, *table(name)), []
        stages(root, STAGES[:1])
        for count in (2**power for power in range(len(cores).bit_length())):
            os.sched_setaffinity(0, cores[:count])
            stages(root, STAGES[1:4])
            seconds = [usage.seconds for usage in stages(root, STAGES[1:4])]
            totals.append(sum(seconds))
            row(name, count, *seconds, totals[-1], totals[0] / totals[-1])
        os.sched_setaffinity(0, cores)
