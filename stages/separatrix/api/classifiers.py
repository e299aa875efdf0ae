"""The models as scikit-learn classifiers."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, validate_data

from separatrix.api.estimator import FLOATS, Estimator, NetworkEstimator, SvmEstimator
from separatrix.api.lazy_calibration import LazyCalibration, never_against
from separatrix.api.sparse import dense, in_batches
from separatrix.core.errors import InputError
from separatrix.models.common.family import Family, Fit, Rows
from separatrix.models.perceptron.family import PerceptronFamily
from separatrix.models.perceptron.settings import PerceptronSettings
from separatrix.tasks.probability import softmax


class _Classifier(ClassifierMixin, Estimator):
    def _rows(self, X: Any, y: Any, sample_weight: Any) -> Rows:
        X, y = validate_data(self, X, y, dtype=FLOATS, accept_sparse="csr")
        X = dense(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        check_classification_targets(self.classes_ if len(self.classes_) <= 20 else y)
        weight = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        self._class_weights = np.ones(len(self.classes_))
        if self.class_weight is not None:
            by_class = compute_class_weight(
                self.class_weight, classes=self.classes_, y=y, sample_weight=weight
            )
            self._class_weights = np.nan_to_num(by_class, posinf=0)
            weight = weight * self._class_weights[codes]
        if np.count_nonzero(np.bincount(codes, weight)) < 2:
            raise InputError(
                "The rows with weight above zero hold one class at most; two are needed."
            )
        return Rows(X, codes, weight, len(self.classes_))

    def decision_function(self, X: Any) -> np.ndarray:
        """One score per class; for two classes one number, positive for the second."""
        return self._decision_values(X)

    def predict(self, X: Any) -> np.ndarray:
        x = self._checked(X)
        return self.classes_[in_batches(self.model_.predict, x)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities that the loss was fitted for; class weights shift them."""
        x = self._checked(X)
        return in_batches(self.model_.probabilities, x)


class Perceptron(_Classifier):
    """L2-regularised logistic regression: minimise C Σ loss + ½‖W‖².

    The arguments are those of the `perceptron` section of `params.yaml`, one value each.
    """

    _settings = PerceptronSettings
    _family = PerceptronFamily

    def __init__(
        self,
        C: float = 1.0,
        *,
        degree: int = 1,
        tol: float = 1e-5,
        max_steps: int = 1000,
        class_weight: Any = None,
        precision: str = "auto",
        solver: str = "lbfgs",
        textbook_rate: float = 0.1,
        textbook_steps: int = 10_000,
        textbook_epochs: int = 1000,
    ) -> None:
        self._store(locals())


class MLP(_Classifier, NetworkEstimator):
    """A neural network: minimise Σ cross-entropy + ½ weight_decay ‖W‖² with Adam.

    The arguments are those of the `mlp` section of `params.yaml`, one value each. The pipeline's
    network is `MLP((128, 128), solver="muon", weight_decay=0.3)`: it has embeddings, and averages
    five folds' networks, stopped where their held-out loss is lowest.
    """

    def __init__(
        self,
        hidden: tuple[int, ...] = (100,),
        *,
        activation: str = "relu",
        embedding: int = 32,
        category_embedding: int = 4,
        average: bool = True,
        weight_decay: float = 0.1,
        rate: float | str = "auto",
        batch: int | str = "auto",
        tol: float = 0.01,
        max_steps: int = 30_000,
        epochs: int | None = None,
        random_state: Any = 0,
        class_weight: Any = None,
        precision: str = "auto",
        solver: str = "adam",
        textbook_hidden: int = 10,
        textbook_rate: float = 0.3,
        textbook_steps: int = 100_000,
    ) -> None:
        self._store(locals())


class SVM(_Classifier, SvmEstimator):
    """A support vector machine: minimise C Σ hinge + ½‖f‖² for each pair of classes.

    The arguments are those of the `svm` section of `params.yaml`, one value each. `gamma="scale"`
    is scikit-learn's 1 / (features × variance of X).
    """

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        C: float = 1.0,
        gamma: float | str = "scale",
        column_weights: str = "equal",
        degree: int = 3,
        coef0: float = 1.0,
        tol: float = 1e-3,
        max_steps: int | None = None,
        max_exact_rows: int | None = None,
        class_weight: Any = None,
        precision: str = "auto",
        solver: str = "exact",
        textbook_rate: float = 1.0,
        textbook_epochs: int = 99_999,
    ) -> None:
        self._store(locals())

    def _keep(self, fit: Fit, rows: Rows, family: Family, choice: dict[str, Any]) -> None:
        self._calibration = LazyCalibration(family, choice, rows, self._class_weights)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Real frequencies, whatever the class weights. The first call cross-validates the fit."""
        x = self._checked(X)
        scores = in_batches(self.model_.scores, x)
        logits = self._calibration.get().logits(scores)
        if self.class_weight is None:
            logits = never_against(logits, self.model_.decision.choose(scores))
        return np.asarray(softmax(logits))
