"""The models as scikit-learn regressors."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import _check_sample_weight, validate_data

from separatrix.api.estimator import FLOATS, Estimator, NetworkEstimator, SvmEstimator
from separatrix.api.sparse import dense
from separatrix.models.common.family import Rows
from separatrix.models.perceptron.family import PerceptronFamily
from separatrix.models.perceptron.settings import PerceptronSettings


class _Regressor(RegressorMixin, Estimator):
    """The solvers get (y − `_centre`) / `_unit`."""

    def _unit_for(self, deviation: float) -> float:
        return 1.0

    def _rows(self, X: Any, y: Any, sample_weight: Any) -> Rows:
        X, y = validate_data(self, X, y, dtype=FLOATS, accept_sparse="csr", y_numeric=True)
        X, y = dense(X), y.astype(float)
        weight = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        self._centre = float(np.average(y, weights=weight))
        deviation = float(np.sqrt(np.average((y - self._centre) ** 2, weights=weight)))
        self._unit = self._unit_for(deviation) or 1.0
        return Rows(X, (y - self._centre) / self._unit, weight, classes=2)

    def predict(self, X: Any) -> np.ndarray:
        return self._decision_values(X) * self._unit + self._centre

    def _planes(self) -> tuple[np.ndarray, np.ndarray]:
        (weights,), (bias,) = super()._planes()
        return weights * self._unit, bias * self._unit + self._centre


class PerceptronRegressor(_Regressor):
    """Ridge regression: minimise C Σ ½ error² + ½‖w‖², so C is one over scikit-learn's alpha."""

    _settings = PerceptronSettings
    _family = PerceptronFamily

    def __init__(self, C: float = 1.0, *, degree: int = 1) -> None:
        self._store(locals())


class MLPRegressor(_Regressor, NetworkEstimator):
    """`MLP` under squared error. It standardises the target, so its arguments suit any unit."""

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
        precision: str = "auto",
        solver: str = "adam",
    ) -> None:
        self._store(locals())

    def _unit_for(self, deviation: float) -> float:
        return deviation


class SVR(_Regressor, SvmEstimator):
    """Minimise C Σ max(0, |error| − epsilon) + ½‖f‖², with `epsilon` in the target's own unit.

    The other arguments are those of `SVM`.
    """

    def __init__(
        self,
        kernel: str = "rbf",
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        gamma: float | str = "scale",
        column_weights: str = "equal",
        degree: int = 3,
        coef0: float = 1.0,
        tol: float = 1e-3,
        max_steps: int | None = None,
        max_exact_rows: int | None = None,
        precision: str = "auto",
    ) -> None:
        self._store(locals())
