"""Any scikit-learn classifier as a model that can be mapped. Its own `predict` has the last word."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from separatrix.api.classifiers import MLP
from separatrix.boundary.surfaces import blends
from separatrix.core.errors import InputError
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.scorer import Formula, Scorer
from separatrix.records.features import Feature, spans
from separatrix.tasks.calibration import Calibration
from separatrix.tasks.decision import Decision
from separatrix.tasks.probability import softmax

MOST_LEVELS = 200
LEAST_PROBABILITY = 1e-6
SURE = 6.0  # the score of the prediction, for a model that gives nothing else
BARELY = 1e-3  # the lead of a prediction that the model's scores contradict
STAND_IN_ROWS = 6000


class Inputs(NamedTuple):
    """A table as scaled numbers and one-hot categories, and the way back."""

    features: list[Feature]
    x: np.ndarray
    levels: dict[int, pd.Series]  # by a category's place, its values as the table has them

    def table(self, x: np.ndarray) -> pd.DataFrame:
        columns = {}
        for i, (feature, span) in enumerate(zip(self.features, spans(self.features), strict=True)):
            values = feature.decode(x[:, span])
            columns[i] = values if feature.numeric else self.levels[i].array.take(values)
        return pd.DataFrame(columns)


def _encoded_levels(estimator: Any) -> Iterator[np.ndarray]:
    """The categories that any encoder within a pipeline has learned."""
    yield from getattr(estimator, "categories_", [])
    for _, part, *_ in [*getattr(estimator, "steps", []), *getattr(estimator, "transformers_", [])]:
        yield from _encoded_levels(part)
    if hasattr(estimator, "estimator_"):
        yield from _encoded_levels(estimator.estimator_)


def inputs_of(frame: pd.DataFrame, estimator: Any) -> Inputs:
    """A column of numbers is a category if an encoder takes it for one, since it has no in-between."""
    encoded = list(_encoded_levels(estimator))
    features, blocks, levels = [], [], {}
    for i, (label, column) in enumerate(frame.items()):
        name = label if isinstance(label, str) else f"x{label}"
        if column.dtype.kind in "iuf" and not any(column.isin(known).all() for known in encoded):
            values = column.to_numpy(float, na_value=np.nan)
            present = values[~np.isnan(values)] if column.notna().any() else np.zeros(1)
            centre, spread = float(np.median(present)), float(present.std()) or 1.0
            flagged = len(present) < len(values)
            feature = Feature(name, name, "number", centre, spread, fill=centre, flagged=flagged)
        else:
            values = pd.factorize(column, sort=True, use_na_sentinel=False)[0]
            levels[i] = column.iloc[np.unique(values, return_index=True)[1]]
            if len(levels[i]) > MOST_LEVELS:
                raise InputError(
                    f"Column {name!r} has over {MOST_LEVELS} values that are not numbers."
                )
            names = ["" if pd.isna(level) else str(level) for level in levels[i]]
            feature = Feature(name, name, "category", categories=names)
        features.append(feature)
        blocks.append(feature.encode(values).T)
    return Inputs(features, np.hstack(blocks, dtype=float), levels)


class Foreign:
    straight = margins = False

    def __init__(self, estimator: Any, inputs: Inputs, seed: int) -> None:
        self._estimator, self._inputs, self._seed = estimator, inputs, seed
        self._classes = pd.Index(estimator.classes_)
        self.decision = self._decision_seen()

    def _ask(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its predictions, and what it offers as a score for each class."""
        estimator, count, table = self._estimator, len(self._classes), self._inputs.table(x)
        names = getattr(estimator, "feature_names_in_", None)
        given = table.to_numpy() if names is None else table.set_axis(names, axis=1)
        predicted = self._classes.get_indexer(np.ravel(estimator.predict(given)))
        if hasattr(estimator, "predict_proba"):
            return predicted, np.log(np.maximum(estimator.predict_proba(given), LEAST_PROBABILITY))
        if hasattr(estimator, "decision_function"):
            scores = np.asarray(estimator.decision_function(given), float)
            if scores.ndim == 1:
                return predicted, np.column_stack([-scores, scores]) / 2
            # An SVC's scores can be for pairs of classes, and three classes have three pairs.
            if "ovo" not in map(str, estimator.get_params().values()):
                return predicted, scores
        return predicted, SURE * np.eye(count)[predicted]

    def _decision_seen(self) -> Decision:
        """With two classes, the threshold that its predictions show, so that doubt is drawn there."""
        predicted, scores = self._ask(self._inputs.x[:STAND_IN_ROWS])
        count = len(self._classes)
        if count > 2 or not np.ptp(predicted) or (scores.argmax(axis=1) == predicted).all():
            return Decision.most_probable(count)
        lead = np.sort(scores[:, 1] - scores[:, 0])
        first = np.count_nonzero(predicted == 0)
        return Decision([1.0, float(np.exp(-lead[first - 1 : first + 1].mean()))])

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        if not len(x):
            return np.empty((0, len(self._classes)))
        predicted, scores = self._ask(x)
        merits, rows = self.decision.merits(scores), np.arange(len(x))
        behind = merits.max(axis=1) - merits[rows, predicted] + BARELY
        scores[rows, predicted] += np.where(merits.argmax(axis=1) == predicted, 0, behind)
        return scores

    @cached_property
    def _stand_in(self) -> Scorer:
        """A network that answers alike. A surface is learned through it, but painted by the model."""
        rng, real = np.random.default_rng(self._seed), self._inputs.x
        real = real[rng.permutation(len(real))[: STAND_IN_ROWS // 2]]
        x = np.vstack([real, blends(self._inputs.features, real, STAND_IN_ROWS - len(real), rng)])
        shares = softmax(self.scores(x))
        y = (shares.cumsum(axis=1) > rng.random((len(x), 1))).argmax(axis=1)
        # Every class needs an output, even one that is never predicted.
        y[-len(self._classes) :] = np.arange(len(self._classes))
        scorer: Scorer = MLP((64, 64), epochs=30, random_state=self._seed).fit(x, y).model_.scorer
        return scorer

    @property
    def cost(self) -> int:
        return self._stand_in.cost

    def formula(self) -> Formula:
        return self._stand_in.formula()


def as_model(estimator: Any, inputs: Inputs, seed: int) -> Classifier[Any]:
    scorer, count = Foreign(estimator, inputs, seed), len(estimator.classes_)
    return Classifier(scorer, list(range(count)), Calibration.none(count), scorer.decision)
