"""Why a model gave each row its prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from separatrix.assess.shapley import column_orders, shapley
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.trained import Model
from separatrix.models.perceptron.fitted import Planes


def _of_log_odds(
    model: Classifier[Any],
    x: np.ndarray,
    predicted: np.ndarray,
    average: np.ndarray,
    inputs: Sequence[Sequence[int]],
) -> np.ndarray:
    contrast = (model.classes * np.eye(model.classes)[predicted] - 1) / (model.classes - 1)
    scorer = model.scorer
    if isinstance(scorer, Planes) and scorer.straight:
        slopes = model.calibration.scale * scorer.class_weights()[:, model.order]
        by_input = (x - average) * (contrast @ slopes.T)
        return np.column_stack([by_input[:, list(places)].sum(axis=1) for places in inputs])
    orders = column_orders(len(inputs), scorer.cost)
    return shapley(
        lambda rows: model.logits(rows, exact=True), x, average, inputs, orders, contrast
    )


def contributions(
    model: Model,
    x: np.ndarray,
    predicted: np.ndarray,
    average: np.ndarray,
    inputs: Sequence[Sequence[int]],
) -> np.ndarray:
    """Rows × columns: in a number's own unit, or in log-odds of the predicted class against the
    mean of the others."""
    if isinstance(model, Regressor):
        upward = np.ones(len(x), int)
        return model.task.deviation * _of_log_odds(model.as_classifier, x, upward, average, inputs)
    return _of_log_odds(model, x, predicted, average, inputs)
