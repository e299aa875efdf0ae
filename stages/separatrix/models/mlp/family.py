"""The neural network family."""

import numpy as np

from separatrix.models.family import Family, Fit, Grid, Rows, Setting, float_type, frames, grid
from separatrix.models.model import Form, Model, layer_arrays
from separatrix.solvers.network import adam
from separatrix.solvers.network.layers import glorot
from separatrix.solvers.textbook.descent import descend, network_loss, network_start


def fit(rows: Rows, setting: Setting, previous: Fit | None = None) -> Fit:
    if setting["solver"] == "textbook":
        return _textbook(rows, setting)
    rng, used = np.random.default_rng(setting["seed"]), int(np.count_nonzero(rows.weight))
    batch = setting["batch"]
    if batch == "auto":
        batch = 64 if len(rows.x) < 1000 else 200 if len(rows.x) < 100_000 else 512
    batch = min(batch, len(rows.x))
    schedule = adam.Schedule(setting["rate"], batch, setting["max_steps"], setting["tol"])
    if setting["epochs"] is not None:
        schedule = schedule._replace(max_steps=-(-setting["epochs"] * used // batch), tol=0)
    history = adam.solve(
        rows.x,
        rows.y,
        rows.weight,
        glorot([rows.x.shape[1], *setting["hidden"], rows.classes], rng, float_type(setting)),
        setting["activation"],
        setting["weight_decay"] / rows.weight.sum(),
        schedule,
        rng,
    )
    replay = frames(history.steps, lambda i: layer_arrays(history.layers[i]))
    return Fit(
        Model(Form(rows.classes, setting["activation"]), replay[history.steps[-1]]),
        history.status,
        {"steps": history.steps[-1], "loss": history.losses[-1]},
        {"step": history.steps[1:], "loss": history.losses, "accuracy": history.accuracies},
        replay,
    )


def _textbook(rows: Rows, setting: Setting) -> Fit:
    steps, weights, losses, accuracies, status = descend(
        network_loss,
        network_start(rows.x.shape[1], setting["textbook_hidden"], rows.classes, setting["seed"]),
        rows.x,
        np.eye(rows.classes)[rows.y],
        rows.weight,
        setting["textbook_rate"],
        setting["textbook_steps"],
        float_type(setting),
    )
    replay = frames(steps, lambda i: layer_arrays([(w[i, :-1], w[i, -1]) for w in weights]))
    return Fit(
        Model(Form(rows.classes, "sigmoid"), replay[steps[-1]]),
        status,
        {"steps": int(steps[-1]), "loss": float(losses[-1])},
        {"step": steps, "loss": losses, "accuracy": accuracies},
        replay,
    )


def grids(section: Setting, x: np.ndarray) -> list[Grid]:
    if section["solver"] == "textbook":
        return [Grid(section, {}, {})]
    # One list of widths is one network; a list of such lists is searched.
    hidden = section["hidden"] if isinstance(section["hidden"], list) else [section["hidden"]]
    shapes = hidden if isinstance(hidden[0], list) else [hidden]
    keys = ["hidden", "activation", "rate", "weight_decay"]
    return [grid(section | {"hidden": shapes}, keys, {"weight_decay": ([0.1, 1.0, 10.0], 10)})]


def complexity(setting: Setting) -> tuple[float, ...]:
    if setting["solver"] == "textbook":
        return ()
    return -setting["weight_decay"], len(setting["hidden"]), sum(setting["hidden"])


MLP = Family("mlp", fit, grids, complexity, path=None)
