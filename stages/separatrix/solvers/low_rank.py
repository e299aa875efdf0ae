"""A kernel SVM on more rows than the exact solver should take, through the linear solver.

An exact fit on a sample supplies the basis: some of its support vectors (Nyström landmarks), and
its whole decision function as one more direction. The best combination on all the rows therefore
has an objective no worse than the sample's own solution.
"""

import numpy as np

from separatrix.solvers import dual, interior
from separatrix.solvers.expansion import expansion
from separatrix.solvers.kernels import Kernel
from separatrix.threads import in_threads

CHUNK = 4096


def refit(
    x: np.ndarray,
    y: np.ndarray,
    cost: np.ndarray,
    kernel: Kernel,
    beta: np.ndarray,
    rank: int,
    tol: float,
    max_steps: int,
    capacity: int,
) -> dual.Solution:
    """`beta` is the sample's solution, zero on the other rows. The gap is that of the subspace."""
    support = np.flatnonzero(beta)
    landmarks = support[np.linspace(0, len(support) - 1, min(rank - 1, len(support))).astype(int)]
    z, room = x[landmarks].astype(float), dual.capacity_for(max(len(support), CHUNK))
    chunks = [slice(start, start + room) for start in range(0, len(x), room)]
    whole = np.concatenate(
        in_threads(
            lambda at: expansion(kernel, x[support], beta[support], x[at], room, x.dtype), chunks
        )
    )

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
    plane = interior.solve(features, y, cost, tol, max_steps, capacity)
    amounts = whiten @ plane.weights
    beta = beta * amounts[-1] / length
    beta[landmarks] += amounts[:-1]
    return dual.Solution(beta, plane.bias, plane.objective, plane.gap, plane.steps, plane.status)
