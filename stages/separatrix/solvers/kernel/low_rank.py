"""A kernel SVM on more rows than the exact solver should take, through the linear solver.

An exact fit on a sample supplies the basis: some of its support vectors (Nyström landmarks), and
its whole decision function as one more direction. The best combination on all the rows therefore
has an objective no worse than the sample's own solution.
"""

from typing import NamedTuple

import numpy as np

from separatrix.core.threads import in_threads
from separatrix.solvers.kernel import dual
from separatrix.solvers.kernel.expansion import expansion
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.linear import screening
from separatrix.solvers.shapes import Float, Int

CHUNK = 4096
NEAR_MARGIN = 0.2


class Budget(NamedTuple):
    rank: int
    exact_rows: int  # the most that the exact solver may be given
    capacity: int  # of the linear solver
    max_steps: int


def _decision_values(
    kernel: Kernel, x: Float[np.ndarray, "rows features"], beta: Float[np.ndarray, " rows"]
) -> Float[np.ndarray, " rows"]:
    """Kβ, without the bias."""
    support, coef = x[beta != 0], beta[beta != 0]
    capacity = dual.capacity_for(max(len(support), CHUNK))
    parts = (x[start : start + capacity] for start in range(0, len(x), capacity))
    return np.concatenate(
        in_threads(lambda part: expansion(kernel, support, coef, part, capacity, x.dtype), parts)
    )


def _landmarks(beta: Float[np.ndarray, " rows"], most: int) -> Int[np.ndarray, " landmarks"]:
    """Support vectors, evenly spaced through the table."""
    support = np.flatnonzero(beta)
    return support[np.linspace(0, len(support) - 1, min(most, len(support))).astype(int)]


def _whitening(
    gram: Float[np.ndarray, "basis basis"], rank: int
) -> Float[np.ndarray, "basis rank"]:
    """From the basis functions' inner products, the change of basis that turns ‖f‖² into ‖w‖²."""
    sizes, axes = np.linalg.eigh(gram)
    whitening = np.zeros((len(gram), rank))
    whitening[:, : len(gram)] = axes * (sizes > 1e-5) / np.sqrt(np.maximum(sizes, 1e-5))
    return whitening


def refit(
    problem: dual.Dual, kernel: Kernel, first: dual.Solution, tol: float, budget: Budget
) -> dual.Solution:
    """`first` is the sample's solution, zero on the other rows. The gap is that of the subspace."""
    x, y = problem.x, np.sign(problem.lower + problem.upper)
    needed = y * problem.linear
    beta = first.beta.copy()
    decision = _decision_values(kernel, x, beta)
    # Only rows near or inside the margin shape the optimum. If few enough, they are a better sample.
    near = (y * (decision + first.bias) < needed + NEAR_MARGIN) | (beta != 0)
    if near.sum() <= budget.exact_rows:
        part = problem.only(near)
        max_steps, capacity = dual.step_limit(len(part.x)), dual.capacity_for(budget.exact_rows)
        beta[near] = dual.solve(part, kernel, beta[near], tol, max_steps, capacity).beta
        decision = _decision_values(kernel, x, beta)

    landmarks = _landmarks(beta, budget.rank - 1)
    z = x[landmarks].astype(float)
    norm = np.sqrt(max(beta @ decision, 1e-30))
    unit_decision = decision / norm
    overlap = unit_decision[landmarks, None]
    gram = np.block([[kernel.matrix(z, z), overlap], [overlap.T, np.ones((1, 1))]])
    whitening = _whitening(gram, budget.rank)
    features = np.empty((len(x), budget.rank), np.float32)

    def fill_features(start: int) -> None:
        rows = slice(start, start + CHUNK)
        to_landmarks = kernel.matrix(z, x[rows].astype(float)).T
        features[rows] = np.column_stack([to_landmarks, unit_decision[rows]]) @ whitening

    in_threads(fill_features, range(0, len(x), CHUNK))
    linear = screening.Problem(features, y, problem.upper - problem.lower, needed)
    plane = screening.solve(linear, tol / 10, budget.max_steps, budget.capacity)
    amounts = whitening @ plane.weights  # of each landmark, and last of the decision function
    beta = beta * amounts[-1] / norm
    beta[landmarks] += amounts[:-1]
    return dual.Solution(beta, plane.bias, plane.objective, plane.gap, plane.steps, plane.status)
