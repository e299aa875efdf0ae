"""Print the benchmarks' tables: `run.py [PART [TABLE…]]`. Run it while nothing else does."""

import sys
import tempfile
from functools import partial

import harness  # noqa: F401  (it puts the tests' helpers on the path)
import limits
import maps
import pipelines
import regression
import shapes
import simulation
import solvers
import texts
import trees
import unlabelled

PARTS = {job: partial(solvers.compare, job) for job in solvers.JOBS} | {
    "tuning": pipelines.tuning,
    "textbook": solvers.textbook,
    "quality": pipelines.quality,
    "trees": trees.compare,
    "regression": regression.accuracy,
    "svr": regression.svr_speed,
    "small": pipelines.small,
    "large": pipelines.large,
    "shapes": shapes.odd_shapes,
    "cores": shapes.by_cores,
    "many-fits": limits.many_fits,
    "refusals": limits.refusals,
    "growth": limits.growth,
    "tables": pipelines.tables,
    "agreement": maps.agreement,
    "outliers": unlabelled.outliers,
    "groups": unlabelled.groups,
    "long-outliers": unlabelled.long_table,
    "large-map": maps.large_map,
    "random-labels": simulation.random_labels,
    "text": texts.accuracy,
    "text-random-labels": texts.random_labels,
    "text-large": texts.large,
    "coverage": simulation.coverage,
}

if __name__ == "__main__":
    part, *names = sys.argv[1:] or [None]
    if part and part not in PARTS:
        sys.exit(f"{__doc__}\nParts: {', '.join(PARTS)}. Without one: the solvers, then tuning.")
    with tempfile.TemporaryDirectory() as folder:
        for name in [part] if part else [*solvers.JOBS, "tuning"]:
            PARTS[name](folder, *([names] if names else []))
