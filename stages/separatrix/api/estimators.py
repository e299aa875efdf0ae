"""The three models as scikit-learn estimators. They take numbers as given, without scaling."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from separatrix.core.errors import InputError
from separatrix.models import mlp, perceptron, svm
from separatrix.models.family import Family, Rows, Setting
from separatrix.models.model import softmax
from separatrix.pipeline.params import OPTIONS, checked
from separatrix.solvers.runtime import Status

FLOATS = [np.float64, np.float32]


class _Classifier(ClassifierMixin, BaseEstimator):
    """After `fit`: `classes_`, `status_` (why the solver stopped), `converged_`, `n_iter_`,
    `facts_` (objective, remaining gap or gradient), `curve_` and the plain-array `model_`.
    """

    _family: ClassVar[Family]

    def _store(self, arguments: dict[str, Any]) -> None:
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _setting(self, rows: Rows, given: Setting) -> Setting:
        setting = {"precision": checked("precision", given["precision"]), "seed": 0}
        for name, value in given.items():
            key = f"{self._family.name}.{name}"
            if key in OPTIONS:
                setting[name] = value = checked(key, value)
                single = value[0] if name == "hidden" and isinstance(value, list) else value
                if isinstance(single, list) or (value == "auto" and name != "batch"):
                    raise InputError(f"{name} is {value!r}; give one value, or use GridSearchCV.")
        return setting

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=FLOATS)
        self.classes_, codes = np.unique(y, return_inverse=True)
        check_classification_targets(self.classes_ if len(self.classes_) <= 20 else y)
        weight = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        given = self.get_params()
        if given["class_weight"] is not None:
            by_class = compute_class_weight(
                given["class_weight"], classes=self.classes_, y=y, sample_weight=weight
            )
            weight = weight * np.nan_to_num(by_class, posinf=0)[codes]
        if np.count_nonzero(np.bincount(codes, weight)) < 2:
            raise InputError(
                "The rows with weight above zero hold one class at most; two are needed."
            )

        rows = Rows(X, codes, weight, len(self.classes_))
        fit = self._family.fit(rows, self._setting(rows, given), None)
        self.model_, self.facts_, self.curve_ = fit.model, fit.facts, fit.curve
        self.status_, self.converged_ = str(fit.status), fit.status == Status.CONVERGED
        self.n_iter_, self._support = fit.facts["steps"], fit.support
        if not self.converged_ and given["solver"] != "textbook" and not given.get("epochs"):
            message = f"{type(self).__name__} stopped before converging ({fit.status}): {fit.facts}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.scores(validate_data(self, X, dtype=FLOATS, reset=False))

    def decision_function(self, X: Any) -> np.ndarray:
        """One score per class; for two classes one number, positive for the second."""
        scores = self._scores(X)
        if len(self.classes_) > 2:
            return scores
        return scores[:, 1] if self.model_.form.duels else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> np.ndarray:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The softmax of the class scores. The pipeline calibrates these; an estimator does not."""
        return softmax(self._scores(X))

    def _plane(self, name: str) -> np.ndarray:
        check_is_fitted(self)
        if set(self.model_.arrays) != {"w0", "b0"}:
            raise AttributeError("Only a model with one layer of weights has coefficients.")
        # scikit-learn's two-class plane is positive for the second class.
        flip = self.model_.form.duels and len(self.classes_) == 2
        return self.model_.arrays[name].T * (-1 if flip else 1)

    @property
    def coef_(self) -> np.ndarray:
        return self._plane("w0")

    @property
    def intercept_(self) -> np.ndarray:
        return self._plane("b0")


class Perceptron(_Classifier):
    """L2-regularised logistic regression: minimise C Σ loss + ½‖W‖².

    The arguments are those of the `perceptron` section of `params.yaml`, one value each.
    """

    _family = perceptron.PERCEPTRON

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
    ) -> None:
        self._store(locals())


class MLP(_Classifier):
    """A neural network: minimise Σ cross-entropy + ½ weight_decay ‖W‖² with Adam.

    The arguments are those of the `mlp` section of `params.yaml`, one value each.
    """

    _family = mlp.MLP

    def __init__(
        self,
        hidden: tuple[int, ...] = (100,),
        *,
        activation: str = "relu",
        weight_decay: float = 0.1,
        rate: float = 0.01,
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

    def _setting(self, rows: Rows, given: Setting) -> Setting:
        setting, seed = super()._setting(rows, given), given["random_state"]
        if not isinstance(seed, int):
            seed = check_random_state(seed).randint(2**31)
        return setting | {"seed": seed, "hidden": np.atleast_1d(setting["hidden"]).tolist()}


class SVM(_Classifier):
    """A support vector machine: minimise C Σ hinge + ½‖f‖² for each pair of classes.

    The arguments are those of the `svm` section of `params.yaml`, one value each. `gamma="scale"`
    is scikit-learn's 1 / (features × variance of X).
    """

    _family = svm.SVM

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        C: float = 1.0,
        gamma: float | str = "scale",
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

    def _setting(self, rows: Rows, given: Setting) -> Setting:
        if isinstance(given["gamma"], str) and given["gamma"] == "scale":
            spread = 1.0 if given["kernel"] == "linear" else rows.x.var(dtype=float)
            given = given | {"gamma": 1 / (rows.x.shape[1] * spread or 1.0)}
        return super()._setting(rows, given)

    @property
    def support_(self) -> np.ndarray:
        """Row numbers of the support vectors."""
        check_is_fitted(self)
        return self._support
