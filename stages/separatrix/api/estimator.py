"""What the scikit-learn estimators share. They take numbers as given, without scaling."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from separatrix.api.sparse import in_batches
from separatrix.api.stopping import fit_by_folds
from separatrix.core.errors import InputError
from separatrix.core.settings import Common, Section
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.family import TEXTBOOK_SOLVERS, Family, Fit, Rows
from separatrix.models.mlp.family import MlpFamily
from separatrix.models.mlp.settings import MlpSettings
from separatrix.models.perceptron.fitted import Planes
from separatrix.models.svm.family import SvmFamily
from separatrix.models.svm.fitted import PairPlanes
from separatrix.models.svm.settings import SvmSettings
from separatrix.records.training import ENDED_WELL
from separatrix.solvers.runtime import Status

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


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, int):
        return random_state
    return int(check_random_state(random_state).randint(2**31))


class TakesSparse(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Estimator(TakesSparse):
    """After `fit`: `status_` (why the solver stopped), `converged_`, `n_iter_`, `facts_` (objective,
    remaining gap or gradient), `curve_` and the plain-array `model_`.
    """

    _settings: ClassVar[type[Section]]
    _family: ClassVar[Callable[..., Family]]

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
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows = self._rows(X, y, sample_weight)
        given = self._arguments(rows.x)
        family = self._make_family(given)
        if rows.numeric and family.solver in TEXTBOOK_SOLVERS:
            raise InputError("The textbook solvers are for classes. Leave solver at its default.")
        choice, fit = _only_fit(family, rows)
        self.model_ = Classifier.plain(fit.scorer, rows.classes)
        self.facts_ = fit.facts.given()
        self.curve_ = msgspec.structs.asdict(fit.curve) if fit.curve else {}
        self.status_ = str(fit.status)
        self.converged_ = fit.status == Status.CONVERGED
        self.n_iter_ = fit.facts.steps
        self._support = fit.support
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

    def _decision_values(self, X: Any) -> np.ndarray:
        x = self._checked(X)
        scores = in_batches(self.model_.scores, x)
        if self.model_.classes > 2:
            return scores
        return scores[:, 1] if self.model_.scorer.margins else scores[:, 1] - scores[:, 0]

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


class NetworkEstimator(Estimator):
    _settings = MlpSettings
    _family = MlpFamily

    def _arguments(self, x: np.ndarray) -> dict[str, Any]:
        return super()._arguments(x) | {"seed": seed_from(self.random_state)}


class SvmEstimator(Estimator):
    _settings = SvmSettings
    _family = SvmFamily

    def _arguments(self, x: np.ndarray) -> dict[str, Any]:
        given = super()._arguments(x) | {"seed": 0}
        if isinstance(self.gamma, str) and self.gamma == "scale":
            spread = 1.0 if self.kernel == "linear" else x.var(dtype=float)
            given["gamma"] = 1 / (x.shape[1] * spread or 1.0)
        return given

    @property
    def support_(self) -> np.ndarray:
        """Row numbers of the support vectors."""
        check_is_fitted(self)
        return self._support
