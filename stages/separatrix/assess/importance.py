"""Which columns a model relies on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from separatrix.assess.direction import direction
from separatrix.core.sampling import sample
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.trained import Model
from separatrix.records.features import Feature, inputs_by_column, spans
from separatrix.records.findings import Importance, InputWeights
from separatrix.tasks.task import Task

WORK = 2e10  # multiplications
SHUFFLES = 5
MAX_COLUMNS = 300
DIRECTED = 12  # columns
DIRECTION_ROWS = 200
BATCH_CELLS = 2**21


def _likeliest(inputs: dict[str, list[int]], x: np.ndarray, logits: np.ndarray) -> list[str]:
    """Of too many columns, those that move most with the model's answers."""
    if len(inputs) <= MAX_COLUMNS:
        return list(inputs)
    link = np.abs((x - x.mean(axis=0)).T @ (logits - logits.mean(axis=0))).max(axis=1)
    return sorted(inputs, key=lambda name: -link[inputs[name]].max())[:MAX_COLUMNS]


class Shuffle(NamedTuple):
    """What one shuffle of each column costs."""

    score_falls: list[float]
    loss_rises: list[float]


def _shuffle(
    model: Classifier[Any],
    task: Task,
    x: np.ndarray,
    y: np.ndarray,
    columns: Sequence[list[int]],
    rng: np.random.Generator,
) -> Shuffle:
    """`columns` has each column's inputs."""
    donors = rng.permutation(len(y))
    base_score, base_loss = task.measured(y, model.logits(x), model.decision)
    together, found = max(BATCH_CELLS // x.size, 1), Shuffle([], [])
    for start in range(0, len(columns), together):
        batch = columns[start : start + together]
        tables = np.repeat(x[None], len(batch), axis=0)
        for table, inputs in zip(tables, batch, strict=True):
            table[:, inputs] = x[:, inputs][donors]
        for logits in np.split(model.logits(tables.reshape(-1, x.shape[1])), len(batch)):
            score, loss = task.measured(y, logits, model.decision)
            found.score_falls.append(round(base_score - score, 12))
            found.loss_rises.append(loss - base_loss)
    return found


def permutation_importance(
    model: Classifier[Any],
    task: Task,
    x: np.ndarray,
    y: np.ndarray,
    features: Sequence[Feature],
    seed: int,
) -> list[Importance]:
    """The fall in score, and rise in loss, when one of the table's columns is shuffled.

    Each shuffle of a large table takes its own sample of the rows.
    """
    rng, inputs = np.random.default_rng(seed), inputs_by_column(features)
    affordable = WORK / min(len(inputs), MAX_COLUMNS) / model.scorer.cost / SHUFFLES
    samples = [sample(y, int(np.clip(affordable, 60, 500)), rng) for _ in range(SHUFFLES)]
    seen = x[np.unique(np.concatenate(samples))]
    names = _likeliest(inputs, seen, model.logits(seen))
    columns = [inputs[name] for name in names]
    shuffles = [_shuffle(model, task, x[rows], y[rows], columns, rng) for rows in samples]

    # A date or a text has several features, of which the first stands for the column.
    firsts = {
        f.column: (f, span) for f, span in reversed([*zip(features, spans(features), strict=True)])
    }
    entries = [
        Importance(
            name,
            firsts[name][0].kind,
            falls=[each.score_falls[i] for each in shuffles],
            loss_rise=float(np.mean([each.loss_rises[i] for each in shuffles])),
        )
        for i, name in enumerate(names)
    ]
    entries.sort(key=lambda entry: (-entry.score_fall, -entry.loss_rise))
    some = seen[rng.permutation(len(seen))[:DIRECTION_ROWS]]
    for i, entry in enumerate(entries[:DIRECTED]):
        if entry.kind != "text":
            entries[i] = replace(entry, direction=direction(model, some, *firsts[entry.column]))
    return entries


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
    fitted: Model, features: Sequence[Feature], limit: int = 12
) -> list[InputWeights]:
    """The perceptron's largest weights, for each class, per unit of scaled input."""
    model = fitted.as_classifier
    unit = model.calibration.scale * fitted.task.deviation if isinstance(fitted, Regressor) else 1
    names = _input_names(features, model.scorer.products)
    weights = unit * model.scorer.class_weights()[:, model.order]
    largest = np.argsort(-np.ptp(weights, axis=1), kind="stable")[:limit]
    return [InputWeights(names[i], weights[i].tolist()) for i in largest]
