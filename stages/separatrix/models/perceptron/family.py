"""The perceptron family: one layer of weights, and so straight boundaries in its inputs."""

import numpy as np

from separatrix.core.errors import InputError
from separatrix.models.family import Family, Fit, Grid, Rows, Setting, float_type, frames, grid
from separatrix.models.model import Form, Model, with_products
from separatrix.solvers.linear import logistic
from separatrix.solvers.textbook.descent import descend, perceptron_loss

MAX_PRODUCT_CELLS = 200_000_000


def fit(rows: Rows, setting: Setting, previous: Fit | None = None) -> Fit:
    x, form = rows.x, Form(rows.classes, products=setting["degree"] == 2)
    if form.products:
        terms = x.shape[1] * (x.shape[1] + 3) // 2
        if terms * max(len(x), 2000) > MAX_PRODUCT_CELLS:
            raise InputError(
                f"perceptron.degree 2 would make {terms:,} terms for each of {len(x):,} rows, "
                "which is too large. Use degree 1, or fewer columns."
            )
        x = with_products(x)
    if setting["solver"] == "textbook":
        start, truth = np.zeros((x.shape[1] + 1, rows.classes)), np.eye(rows.classes)[rows.y]
        rate, count = setting["textbook_rate"], setting["textbook_steps"]
        steps, weights, losses, accuracies, status = descend(
            perceptron_loss, start, x, truth, rows.weight, rate, count, float_type(setting)
        )
        planes, facts = list(weights.transpose(0, 2, 1)), {}
    else:
        start = np.zeros((1 if rows.classes == 2 else rows.classes, x.shape[1] + 1))
        total = rows.weight.sum()
        path = logistic.solve(
            x,
            rows.y,
            rows.weight / total,
            1 / (setting["C"] * total),
            previous.warm if previous else start,
            setting["tol"],
            setting["max_steps"],
            float_type(setting),
        )
        planes, status, facts = path.planes, path.status, {"gradient": path.gradient}
        steps, losses, accuracies = map(
            np.array, (range(len(planes)), path.losses, path.accuracies)
        )

    replay = frames(steps, lambda i: {"w0": planes[i][:, :-1].T, "b0": planes[i][:, -1]})
    return Fit(
        Model(form, replay[steps[-1]]),
        status,
        {"steps": int(steps[-1]), "loss": float(losses[-1])} | facts,
        {"step": steps, "loss": losses, "accuracy": accuracies},
        replay,
        warm=planes[-1],
    )


def grids(section: Setting, x: np.ndarray) -> list[Grid]:
    keys = ["degree"] if section["solver"] == "textbook" else ["degree", "C"]
    return [grid(section, keys, {"C": ([0.01, 0.1, 1.0, 10.0, 100.0], 10)})]


def complexity(setting: Setting) -> tuple[float, ...]:
    return setting["degree"], 0 if setting["solver"] == "textbook" else setting["C"]


PERCEPTRON = Family("perceptron", fit, grids, complexity, path="C")
