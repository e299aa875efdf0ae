"""Why a model gave each row its prediction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from separatrix.assess.shapley import column_orders, shapley
from separatrix.models.common.classifier import Classifier
from separatrix.models.perceptron.fitted import Planes


def contributions(
    model: Classifier[Any],
    x: np.ndarray,
    predicted: np.ndarray,
    average: np.ndarray,
    inputs: Sequence[Sequence[int]],
) -> np.ndarray:
    """Rows × columns, in log-odds of the predicted class against the mean of the others."""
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
