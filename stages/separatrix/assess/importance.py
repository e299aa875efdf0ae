"""Which columns a model relies on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from separatrix.assess.scores import log_softmax, row_shares
from separatrix.encoding import split
from separatrix.models.model import Model
from separatrix.records.features import Feature, spans

WORK = 2e10  # multiplications
MAX_COLUMNS = 300


def permutation_importance(
    model: Model,
    x: np.ndarray,
    y: np.ndarray,
    features: Sequence[Feature],
    balanced: bool,
    seed: int,
) -> list[dict[str, Any]]:
    """The fall in score, and rise in log loss, when one of the table's columns is shuffled."""
    rng, inputs = np.random.default_rng(seed), dict[str, list[int]]()
    for feature, span in zip(features, spans(features), strict=True):
        inputs.setdefault(feature.column, []).extend(range(span.start, span.stop))
    budget = int(np.clip(WORK / min(len(inputs), MAX_COLUMNS) / model.cost, 100, 2000))
    rows = split.sample(y, budget, rng)
    # A small table is shuffled several times over.
    rows = np.tile(rows, min(max(budget // len(rows), 1), 10))
    x, y, donors = x[rows], y[rows], rng.permutation(len(rows))
    shares, scores = row_shares(y, balanced), model.scores(x)
    names = list(inputs)
    if len(names) > MAX_COLUMNS:
        # Only the columns that move most with the model's scores are tried.
        link = np.abs((x - x.mean(axis=0)).T @ (scores - scores.mean(axis=0))).max(axis=1)
        names = sorted(names, key=lambda name: -link[inputs[name]].max())[:MAX_COLUMNS]

    def measure(scores: np.ndarray) -> np.ndarray:
        own = log_softmax(model.sharpness * scores)[np.arange(len(y)), y]
        return np.array([shares @ (scores.argmax(axis=1) == y), shares @ own])

    base, results, together = measure(scores), [], max(2**21 // x.size, 1)
    for start in range(0, len(names), together):
        batch = names[start : start + together]
        tables = np.repeat(x[None], len(batch), axis=0)
        for table, name in zip(tables, batch, strict=True):
            table[:, inputs[name]] = x[:, inputs[name]][donors]
        shuffled = np.split(model.scores(tables.reshape(-1, x.shape[1])), len(batch))
        for name, (fall, rise) in zip(batch, (base - measure(s) for s in shuffled), strict=True):
            results.append(
                {"column": name, "fall": round(float(fall), 12), "loss_rise": float(rise)}
            )
    return sorted(results, key=lambda result: (-result["fall"], -result["loss_rise"]))


def linear_weights(
    model: Model, features: Sequence[Feature], limit: int = 12
) -> list[dict[str, Any]]:
    """The perceptron's largest weights, for each class, per unit of scaled input."""
    names = []
    for feature in features:
        own = [feature.name, f"{feature.name} is missing"][: feature.width]
        names += (
            own if feature.numeric else [f"{feature.name} = {level}" for level in feature.levels]
        )
    weights = model.arrays["w0"]
    if model.form.products:
        names += [
            f"{names[i]} × {names[j]}" for i, j in zip(*np.triu_indices(len(names)), strict=True)
        ]
    weights = (np.hstack([-weights, weights]) / 2 if weights.shape[1] == 1 else weights)[
        :, model.order
    ]
    largest = np.argsort(-np.ptp(weights, axis=1), kind="stable")[:limit]
    return [{"input": names[i], "weights": weights[i].tolist()} for i in largest]
