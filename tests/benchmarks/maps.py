"""How faithful the maps are, and how fast."""

import json
import sys
from pathlib import Path

import numpy as np
from harness import header, measured, row, timed
from sklearn.datasets import load_digits
from sources import table
from support import FAMILIES, blobs, prepared, table_of, trained

from separatrix.boundary.grid import Window
from separatrix.core.settings import Params
from separatrix.pipeline.boundary import judge_and_map
from separatrix.records.training import Reference

TABLES = (
    "penguins.csv",
    "titanic.csv",
    "credit-g",
    "digits",
    "chainlink",
    "satimage",
    "mushrooms",
    "magic04",
    "usps_train",
    "covtype",
    "letter",
)


def _moat(view, rows, name):
    """Of the drawn test rows that are under 70% sure, the share on pixels over 90% sure."""
    doubtful = rows.held & (rows.probability[name] < 0.7)
    pixels = Window.of(view).pixels(view.points[doubtful])[0]
    return f"{np.sum(view.regions.probability.ravel()[pixels] > 0.9)} of {doubtful.sum()}"


def agreement(folder, tables=TABLES):
    header("Table", "Model", "Surface", "Agreement", "Map error", "Doubtful rows on sure pixels")
    for name in tables:
        if name == "digits":
            data = prepared(table_of(Path(folder) / "t.csv", *load_digits(return_X_y=True)))
        else:
            data = prepared(*table(name))
        models = {family: trained(family, data) for family in FAMILIES}
        maps = judge_and_map(data, models, Reference(None), Params({})).maps
        for model, view in maps.map.items():
            found = view.facts.fidelity
            figures = f"{found.agreement:.3f}", f"{found.error:.3f}", _moat(view, maps.rows, model)
            row(name, model, view.facts.kind, *figures)


def large_map(folder):
    header("1000 × 1000 map", "Support vectors", "Seconds", "MB")
    for who in ("plot_boundary", "DecisionBoundaryDisplay"):
        result = measured("maps.py", who, MPLBACKEND="agg")
        row(who, result["support"], result["seconds"], result["megabytes"])


if __name__ == "__main__":
    x, y = blobs(12_500, 2, flip_y=0.7)
    if sys.argv[1] == "plot_boundary":
        from separatrix import SVM, plot_boundary

        model = SVM().fit(x, y)
        seconds = timed(lambda: plot_boundary(model, x, y, resolution=1000).figure.canvas.draw())
    else:
        from sklearn.inspection import DecisionBoundaryDisplay
        from sklearn.svm import SVC

        model = SVC().fit(x, y)
        seconds = timed(
            lambda: DecisionBoundaryDisplay.from_estimator(
                model, x, grid_resolution=1000
            ).figure_.canvas.draw()
        )
    print(json.dumps({"seconds": seconds, "support": len(model.support_)}))
