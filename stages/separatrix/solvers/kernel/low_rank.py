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
from separatrix.solvers.linear import interior

CHUNK = 4096
NEAR_MARGIN = 1.2


class Budget(NamedTuple):
    rank: int
    exact_rows: int  # the most that the exact solver may be given
    capacity: int  # of the linear solver
    max_steps: int


def _values(kernel: Kernel, x: np.ndarray, beta: np.ndarray) -> np.ndarray:
    z, coef = x[beta != 0], beta[beta != 0]
    room = dual.capacity_for(max(len(z), CHUNK))
    parts = (x[start : start + room] for start in range(0, len(x), room))
    return np.concatenate(
        in_threads(lambda part: expansion(kernel, z, coef, part, room, x.dtype), parts)
    )


def refit(
    problem: dual.Dual, kernel: Kernel, first: dual.Solution, tol: float, budget: Budget
) -> dual.Solution:
    """`first` is the sample's solution, zero on the other rows. The gap is that of the subspace."""
    x, y, beta, rank = problem.x, problem.linear, first.beta.copy(), budget.rank
    whole = _values(kernel, x, beta)
    # Only rows near or inside the margin shape the optimum. If few enough, they are a better sample.
    near = (y * (whole + first.bias) < NEAR_MARGIN) | (beta != 0)
    if near.sum() <= budget.exact_rows:
        part, room = dual.Dual(*(a[near] for a in problem)), dual.capacity_for(budget.exact_rows)
        beta[near] = dual.solve(
            part, kernel, beta[near], tol, dual.step_limit(len(part.x)), room
        ).beta
        whole = _values(kernel, x, beta)
    support = np.flatnonzero(beta)
    landmarks = support[np.linspace(0, len(support) - 1, min(rank - 1, len(support))).astype(int)]
    z = x[landmarks].astype(float)

    # Inner products between the basis functions; whitening by them turns ‖f‖² into ‖w‖².
    length = np.sqrt(max(beta @ whole, 1e-30))
    whole = whole / length
    shared = whole[landmarks, None]
    gram = np.block([[kernel.matrix(z, z), shared], [shared.T, np.ones((1, 1))]])
    sizes, axes = np.linalg.eigh(gram)
    whiten = np.zeros((len(gram), rank))
    whiten[:, : len(gram)] = axes * (sizes > 1e-5) / np.sqrt(np.maximum(sizes, 1e-5))

    features = np.empty((len(x), rank), np.float32)

    def fill(start: int) -> None:
        at = slice(start, start + CHUNK)
        features[at] = (
            np.column_stack([kernel.matrix(z, x[at].astype(float)).T, whole[at]]) @ whiten
        )

    in_threads(fill, range(0, len(x), CHUNK))
    plane = interior.solve(
        features, y, problem.upper - problem.lower, tol / 10, budget.max_steps, budget.capacity
    )
    amounts = whiten @ plane.weights
    beta = beta * amounts[-1] / length
    beta[landmarks] += amounts[:-1]
    return dual.Solution(beta, plane.bias, plane.objective, plane.gap, plane.steps, plane.status)
