"""The one-class SVM (Schölkopf et al., 2001), and the `Familiarity` that is built on it."""

from collections.abc import Sequence

import msgspec
import numpy as np

from separatrix.assess.familiarity import Familiarity
from separatrix.assess.prototypes import neighbourhoods
from separatrix.models.svm.fitted import KernelMachine
from separatrix.records.features import Feature, spans
from separatrix.solvers.kernel import dual, small_duals
from separatrix.solvers.kernel.kernels import Kernel, natural_gamma

NU = 0.1
FIT_ROWS = 4000
THRESHOLD_ROWS = 10_000
UNFAMILIAR_SHARE = 0.01


def one_class_svm(
    x: np.ndarray,
    gamma: float,
    nu: float,
    weight: np.ndarray | None = None,
    tol: float = 1e-3,
    max_steps: int | None = None,
) -> dual.Solution:
    """Minimise ½ βᵀKβ over 0 ≤ β ≤ weight with Σβ = nu × Σweight, which is LIBSVM's scaling.

    `x` should be centred, or float32 loses the differences between its rows.
    """
    zeros = np.zeros(len(x))
    upper = np.ones(len(x)) if weight is None else weight
    problem = dual.Dual(x.astype(np.float32), linear=zeros, lower=zeros, upper=upper)
    start = np.clip(nu * upper.sum() - (np.cumsum(upper) - upper), 0, upper)
    steps = max_steps or dual.step_limit(len(x))
    if size := small_duals.size_for(len(x), 1):
        return small_duals.solve_all([problem], Kernel(gamma), [start], tol, steps, size)[0]
    return dual.solve(problem, Kernel(gamma), start, tol, steps, dual.capacity_for(len(x)))


def kernel_sum(
    x: np.ndarray, centre: np.ndarray, coef: np.ndarray, gamma: float, bias: float = 0.0
) -> KernelMachine:
    """The machine whose first score is Σ coefⱼ k(xⱼ, ·) + bias."""
    support = np.flatnonzero(coef)
    return KernelMachine(
        support=x[support] - centre,
        coef=coef[support, None],
        owner=np.zeros(len(support), int),
        bias=np.array([bias]),
        centre=centre,
        gamma=gamma,
    )


def _bounds(x: np.ndarray, features: Sequence[Feature]) -> tuple[np.ndarray, np.ndarray]:
    """For each number, its range in the table's own units, widened by that much either way."""
    least, most = x.min(axis=0).astype(float), x.max(axis=0).astype(float)
    low, high = np.full(len(least), -np.inf), np.full(len(least), np.inf)
    for feature, span in zip(features, spans(features), strict=True):
        if feature.numeric:
            ends = feature.unsquashed(np.array([least[span.start], most[span.start]]))
            values = (ends + np.array([-1, 1]) * np.ptp(ends)) * feature.spread + feature.centre
            low[span.start], high[span.start] = feature.encode(values)[0] + [-1e-6, 1e-6]
    return low, high


def fit_familiarity(x: np.ndarray, features: Sequence[Feature], seed: int) -> Familiarity:
    """Fitted on the means of neighbours, so that a saved model holds no training row."""
    rng = np.random.default_rng(seed)
    rows = x[rng.permutation(len(x))[:THRESHOLD_ROWS]].astype(float)
    centre = rows.mean(axis=0)
    # In few dimensions there are rows enough to trace holes and gaps with a narrower kernel.
    gamma = natural_gamma(rows) * (1 + 4 / x.shape[1])
    members = neighbourhoods(rows[:FIT_ROWS], rng)
    means = np.array([rows[each].mean(axis=0) for each in members])
    beta = one_class_svm(means - centre, gamma, NU).beta
    support = np.flatnonzero(beta)
    machine = kernel_sum(means, centre, beta, gamma)
    # With the mean that it is part of moved away from it, a row scores much as a new one would.
    scores = machine.scores(rows, exact=True)[:, 0]
    for at in support:
        own = members[at]
        closeness = np.exp(-gamma * np.sum((rows[own] - means[at]) ** 2, axis=1))
        scores[own] -= beta[at] * (
            closeness - closeness ** ((len(own) / max(len(own) - 1, 1)) ** 2)
        )
    edge = max(float(np.quantile(scores, UNFAMILIAR_SHARE, method="weibull")), 1e-9)
    scaled = msgspec.structs.replace(machine, coef=machine.coef / edge)
    return Familiarity(scaled, *_bounds(x, features))
