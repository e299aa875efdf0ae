"""Which columns a model relies on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from separatrix.core.sampling import sample
from separatrix.models.common.classifier import Classifier
from separatrix.models.perceptron.fitted import Planes
from separatrix.records.features import Feature, inputs_by_column
from separatrix.records.findings import Importance, InputWeights
from separatrix.tasks.classification import Classification

WORK = 2e10  # multiplications
MAX_COLUMNS = 300
BATCH_CELLS = 2**21


def _likeliest(inputs: dict[str, list[int]], x: np.ndarray, logits: np.ndarray) -> list[str]:
    """Of too many columns, those that move most with the model's answers."""
    if len(inputs) <= MAX_COLUMNS:
        return list(inputs)
    link = np.abs((x - x.mean(axis=0)).T @ (logits - logits.mean(axis=0))).max(axis=1)
    return sorted(inputs, key=lambda name: -link[inputs[name]].max())[:MAX_COLUMNS]


def permutation_importance(
    model: Classifier[Any],
    task: Classification,
    x: np.ndarray,
    y: np.ndarray,
    features: Sequence[Feature],
    seed: int,
) -> list[Importance]:
    """The fall in score, and rise in log loss, when one of the table's columns is shuffled."""
    rng, inputs = np.random.default_rng(seed), inputs_by_column(features)
    budget = int(np.clip(WORK / min(len(inputs), MAX_COLUMNS) / model.scorer.cost, 100, 2000))
    rows = sample(y, budget, rng)
    # A small table is shuffled several times over.
    rows = np.tile(rows, min(max(budget // len(rows), 1), 10))
    x, y, donors = x[rows], y[rows], rng.permutation(len(rows))
    shares = task.shares(y)

    def measure(logits: np.ndarray) -> tuple[float, float]:
        score = task.score(y, model.decision.choose(logits))
        return score, float(shares @ task.losses(y, logits))

    logits = model.logits(x)
    base_score, base_loss = measure(logits)
    names, together = _likeliest(inputs, x, logits), max(BATCH_CELLS // x.size, 1)
    results = []
    for start in range(0, len(names), together):
        batch = names[start : start + together]
        tables = np.repeat(x[None], len(batch), axis=0)
        for table, name in zip(tables, batch, strict=True):
            table[:, inputs[name]] = x[:, inputs[name]][donors]
        shuffled = np.split(model.logits(tables.reshape(-1, x.shape[1])), len(batch))
        for name, (score, loss) in zip(batch, map(measure, shuffled), strict=True):
            results.append(Importance(name, round(base_score - score, 12), loss - base_loss))
    return sorted(results, key=lambda result: (-result.score_fall, -result.loss_rise))


def _input_names(features: Sequence[Feature], products: bool) -> list[str]:
    names = []
    for feature in features:
        if feature.numeric:
            names += [feature.name, f"{feature.name} is missing"][: feature.width]
        else:
            names += [f"{feature.name} = {level}" for level in feature.levels]
    if products:
        terms = zip(*np.triu_indices(len(names)), strict=True)
        names += [f"{names[i]} × {names[j]}" for i, j in terms]
    return names


def linear_weights(
    model: Classifier[Planes], features: Sequence[Feature], limit: int = 12
) -> list[InputWeights]:
    """The perceptron's largest weights, for each class, per unit of scaled input."""
    names = _input_names(features, model.scorer.products)
    weights = model.scorer.class_weights()[:, model.order]
    largest = np.argsort(-np.ptp(weights, axis=1), kind="stable")[:limit]
    return [InputWeights(names[i], weights[i].tolist()) for i in largest]
