"""The three models as scikit-learn estimators. They take numbers as given, without scaling."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from separatrix.api.lazy_calibration import LazyCalibration, never_against
from separatrix.api.sparse import dense, in_batches
from separatrix.api.stopping import fit_by_folds
from separatrix.core.errors import InputError
from separatrix.core.settings import Common, Section
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.family import Family, Fit, Rows
from separatrix.models.mlp.family import MlpFamily
from separatrix.models.mlp.settings import MlpSettings
from separatrix.models.perceptron.family import PerceptronFamily
from separatrix.models.perceptron.fitted import Planes
from separatrix.models.perceptron.settings import PerceptronSettings
from separatrix.models.svm.family import SvmFamily
from separatrix.models.svm.fitted import PairPlanes
from separatrix.models.svm.settings import SvmSettings
from separatrix.records.training import ENDED_WELL
from separatrix.solvers.runtime import Status
from separatrix.tasks.probability import softmax

FLOATS = [np.float64, np.float32]


def _only_fit(family: Family, rows: Rows) -> tuple[dict[str, Any], Fit]:
    """Each argument must have one value. Only a network's steps are left to the folds."""
    grid, *others = family.grids(rows.x)
    several = [name for name, values in grid.axes.items() if len(values) > 1 and name != "steps"]
    if several or others:
        name = several[0] if several else "kernel" if "kernel" in grid.axes else "embedding"
        raise InputError(f"{name} has several values; give one, or use GridSearchCV.")
    if "steps" in grid.axes:
        return fit_by_folds(family, rows, grid)
    choice = {name: values[0] for name, values in grid.axes.items()}
    return choice, family.fit(rows, choice)


class _Classifier(ClassifierMixin, BaseEstimator):
    """After `fit`: `classes_`, `status_` (why the solver stopped), `converged_`, `n_iter_`,
    `facts_` (objective, remaining gap or gradient), `curve_` and the plain-array `model_`.
    """

    _settings: ClassVar[type[Section]]
    _family: ClassVar[Callable[..., Family]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _store(self, arguments: dict[str, Any]) -> None:
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _arguments(self, x: np.ndarray) -> dict[str, Any]:
        """As the params would have them."""
        return dict(self.get_params())

    def _make_family(self, given: dict[str, Any]) -> Family:
        def section(kind: type[Section]) -> Any:
            return kind.read({name: given[name] for name in kind.options() if name in given})

        return type(self)._family(section(self._settings), section(Common))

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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows = self._rows(X, y, sample_weight)
        given = self._arguments(rows.x)
        family = self._make_family(given)
        choice, fit = _only_fit(family, rows)
        self.model_ = Classifier.plain(fit.scorer, rows.classes)
        self.facts_ = fit.facts.given()
        self.curve_ = msgspec.structs.asdict(fit.curve) if fit.curve else {}
        self.status_ = str(fit.status)
        self.converged_ = fit.status == Status.CONVERGED
        self.n_iter_ = fit.facts.steps
        self._keep(fit, rows, family, choice)
        if fit.status not in ENDED_WELL and not given.get("epochs"):
            name = type(self).__name__
            message = f"{name} stopped before converging ({fit.status}): {self.facts_}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _keep(self, fit: Fit, rows: Rows, family: Family, choice: dict[str, Any]) -> None:
        """Whatever else an estimator wants of its fit."""

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=FLOATS, accept_sparse="csr", reset=False)

    def decision_function(self, X: Any) -> np.ndarray:
        """One score per class; for two classes one number, positive for the second."""
        x = self._checked(X)
        scores = in_batches(self.model_.scores, x)
        if len(self.classes_) > 2:
            return scores
        return scores[:, 1] if self.model_.scorer.margins else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> np.ndarray:
        x = self._checked(X)
        return self.classes_[in_batches(self.model_.predict, x)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities that the loss was fitted for; class weights shift them."""
        x = self._checked(X)
        return in_batches(self.model_.probabilities, x)

    def _planes(self) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        scorer = self.model_.scorer
        if not isinstance(scorer, Planes | PairPlanes):
            raise AttributeError("Only a model with one layer of weights has coefficients.")
        # scikit-learn's two-class plane is positive for the second class.
        sign = -1 if isinstance(scorer, PairPlanes) and scorer.classes == 2 else 1
        return sign * scorer.weights.T, sign * scorer.bias

    @property
    def coef_(self) -> np.ndarray:
        return self._planes()[0]

    @property
    def intercept_(self) -> np.ndarray:
        return self._planes()[1]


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


class MLP(_Classifier):
    """A neural network: minimise Σ cross-entropy + ½ weight_decay ‖W‖² with Adam.

    The arguments are those of the `mlp` section of `params.yaml`, one value each. The pipeline's
    network is `MLP((128, 128), solver="muon", weight_decay=0.3)`: it has embeddings, and averages
    five folds' networks, stopped where their held-out loss is lowest.
    """

    _settings = MlpSettings
    _family = MlpFamily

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

    def _arguments(self, x: np.ndarray) -> dict[str, Any]:
        seed = self.random_state
        if not isinstance(seed, int):
            seed = check_random_state(seed).randint(2**31)
        return super()._arguments(x) | {"seed": seed}


class SVM(_Classifier):
    """A support vector machine: minimise C Σ hinge + ½‖f‖² for each pair of classes.

    The arguments are those of the `svm` section of `params.yaml`, one value each. `gamma="scale"`
    is scikit-learn's 1 / (features × variance of X).
    """

    _settings = SvmSettings
    _family = SvmFamily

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

    def _arguments(self, x: np.ndarray) -> dict[str, Any]:
        given = super()._arguments(x) | {"seed": 0}
        if isinstance(self.gamma, str) and self.gamma == "scale":
            spread = 1.0 if self.kernel == "linear" else x.var(dtype=float)
            given["gamma"] = 1 / (x.shape[1] * spread or 1.0)
        return given

    def _keep(self, fit: Fit, rows: Rows, family: Family, choice: dict[str, Any]) -> None:
        self._support = fit.support
        self._calibration = LazyCalibration(family, choice, rows, self._class_weights)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Real frequencies, whatever the class weights. The first call cross-validates the fit."""
        x = self._checked(X)
        scores = in_batches(self.model_.scores, x)
        logits = self._calibration.get().logits(scores)
        if self.class_weight is None:
            logits = never_against(logits, self.model_.decision.choose(scores))
        return np.asarray(softmax(logits))

    @property
    def support_(self) -> np.ndarray:
        """Row numbers of the support vectors."""
        check_is_fitted(self)
        return self._support
