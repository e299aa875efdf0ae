"""Estimators that need no label. They take numbers as given, without scaling."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin, OutlierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from separatrix.api.estimator import TakesSparse, seed_from
from separatrix.api.sparse import dense, in_batches
from separatrix.assess.clusters import find_groups, groups_at
from separatrix.assess.one_class import kernel_sum, one_class_svm
from separatrix.core.errors import InputError
from separatrix.core.rules import AUTO, NULL, POSITIVE, Rule, number, one_of, whole
from separatrix.solvers.runtime import Status

NU = number("a number above 0 and under 1", lambda value: 0 < value < 1)


class _Unlabelled(TakesSparse):
    def _require(self, **rules: Rule) -> None:
        for name, rule in rules.items():
            if not rule.accepts(value := getattr(self, name)):
                raise InputError(f"{name} is {value!r}; allowed: {rule.allowed}.")

    def _to_fit(self, X: Any) -> np.ndarray:
        return dense(validate_data(self, X, dtype=np.float64, accept_sparse="csr"))

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, accept_sparse="csr", reset=False)


class OneClassSVM(OutlierMixin, _Unlabelled):
    """A boundary around the rows, with an RBF kernel, that leaves out a share `nu` of them at most.

    The arguments and scores are scaled as in LIBSVM and scikit-learn. After `fit`: `support_`,
    `dual_coef_`, `offset_`, `gamma_`, `status_`, `converged_`, `n_iter_` and the duality `gap_`.
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        gamma: float | str = "scale",
        tol: float = 1e-3,
        max_steps: int | None = None,
    ) -> None:
        self.nu = nu
        self.gamma = gamma
        self.tol = tol
        self.max_steps = max_steps

    def _gamma_for(self, x: np.ndarray) -> float:
        if self.gamma == "scale":
            return float(1 / (x.shape[1] * x.var() or 1.0))
        return 1 / x.shape[1] if self.gamma == "auto" else float(self.gamma)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        gamma = POSITIVE | one_of("scale", "auto")
        self._require(nu=NU, gamma=gamma, tol=POSITIVE, max_steps=whole(1) | NULL)
        x = self._to_fit(X)
        weight = _check_sample_weight(sample_weight, x, dtype=np.float64, ensure_non_negative=True)
        if not weight.any():
            raise InputError("Every sample weight is zero; at least one must be above it.")
        self.gamma_ = self._gamma_for(x)
        centre = np.average(x, axis=0, weights=weight)
        steps = int(self.max_steps) if self.max_steps else None
        solution = one_class_svm(x - centre, self.gamma_, self.nu, weight, self.tol, steps)
        self.model_ = kernel_sum(x, centre, solution.beta, self.gamma_)
        self.support_ = np.flatnonzero(solution.beta)
        self.dual_coef_ = solution.beta[None, self.support_]
        self.offset_ = -solution.bias
        self.gap_ = solution.gap
        self.n_iter_ = solution.steps
        self.status_ = str(solution.status)
        self.converged_ = solution.status == Status.CONVERGED
        if not self.converged_:
            message = f"OneClassSVM stopped before converging ({self.status_}): gap {self.gap_:.3g}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def score_samples(self, X: Any) -> np.ndarray:
        """The kernel sum; lower is odder."""
        x = self._checked(X)
        return in_batches(lambda rows: self.model_.scores(rows, exact=True)[:, 0], x)

    def decision_function(self, X: Any) -> np.ndarray:
        """Negative outside the boundary."""
        return np.asarray(self.score_samples(X) - self.offset_)

    def predict(self, X: Any) -> np.ndarray:
        """1 inside the boundary, and −1 outside."""
        return np.where(self.decision_function(X) >= 0, 1, -1)


class SupportVectorClustering(ClusterMixin, _Unlabelled):
    """Rows that a one-class SVM's boundary encloses together are one group; −1 is no group.

    With `gamma="auto"` the kernel's width and `nu` are found, as in `separatrix outliers --groups`.
    With a number, there is one boundary, which leaves out a share `nu` of the rows at most.
    `random_state` draws the rows that are fitted, from a long table. After `fit`: `labels_` and
    `n_clusters_`.
    """

    def __init__(
        self, *, gamma: float | str = "auto", nu: float = 0.1, random_state: Any = 0
    ) -> None:
        self.gamma = gamma
        self.nu = nu
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        self._require(gamma=POSITIVE | AUTO, nu=NU)
        x = self._to_fit(X)
        seed = seed_from(self.random_state)
        if self.gamma == "auto":
            self._grouping = find_groups(x, seed)
        else:
            self._grouping = groups_at(x, float(self.gamma), self.nu, seed)
        self.labels_ = self._grouping.groups(x)
        self.n_clusters_ = int(self.labels_.max() + 1)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The group that each new row falls in."""
        x = self._checked(X)
        return in_batches(self._grouping.groups, x)
