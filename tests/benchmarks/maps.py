"""How faithful the maps are, and how fast."""

import json
import sys
from pathlib import Path

import numpy as np
from harness import header, measured, row, timed
from sklearn import datasets
from sources import table
from support import FAMILIES, blobs, prepared, table_of, trained

TABLES = (
    "digits",
    "wine",
    "penguins.csv",
    "chainlink",
    "satimage",
    "usps_train",
    "magic04",
    "letter",
)


def agreement(folder, tables=TABLES):
    from separatrix.boundary.choice import choose_surface
    from separatrix.boundary.grid import window_around

    header("Table", "Surface", "Cold s", "Warm s", "Perceptron", "Network", "SVM")
    for name in tables:
        if name in ("digits", "wine"):
            data = prepared(
                table_of(
                    Path(folder) / "t.csv", *getattr(datasets, f"load_{name}")(return_X_y=True)
                )
            )
        else:
            data = prepared(*table(name))
        models = [trained(family, data).model for family in FAMILIES]
        found = []

        def fit(data=data, models=models, found=found):
            found.append(choose_surface(data.features, data.train.x, models, "auto", 1))

        times, surface = [timed(fit), timed(fit)], found[0]
        points = surface.place(data.test.x)
        window = window_around(surface, points, 0.08, 201)
        pixels, inside = window.pixels(points)
        there = surface.inputs(window.centres(pixels))
        row(
            name,
            surface.kind,
            *times,
            *(np.mean(inside & (m.predict(there) == m.predict(data.test.x))) for m in models),
        )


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
