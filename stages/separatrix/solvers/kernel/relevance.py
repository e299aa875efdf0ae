"""How much each input matters, as weights for a kernel's distance.

A diagonal recursive feature machine (Radhakrishnan et al. 2024): fit kernel ridge regression with
the Laplace kernel exp(−‖x − z‖), weight each input by the root mean square of the fit's slope along
it, and repeat on the weighted inputs.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from separatrix.solvers.shapes import Float

ROUNDS = 3
RIDGE = 0.03
SLOPE_ROWS = 500  # at which the slopes are measured
SAME_PLACE = (
    1e-3  # the kernel has no slope at distance 0, and float32 blurs what is nearer than this
)


def _mean_square_slopes(
    x: Float[np.ndarray, "rows features"], targets: Float[np.ndarray, "rows outputs"]
) -> Float[np.ndarray, " features"]:
    """Summed over the outputs. A typical distance between the rows of `x` must be about 1."""
    lengths = np.einsum("ij,ij->i", x, x)
    # In place, since passes over this matrix take longer than factoring it.
    distance = x @ x.T
    distance *= -2
    distance += lengths[:, None]
    distance += lengths[None]
    np.fill_diagonal(distance, 0)
    np.sqrt(np.abs(distance, out=distance), out=distance)
    at = slice(None, None, len(x) // (SLOPE_ROWS + 1) + 1)
    inverse = (distance[at] > SAME_PLACE) / np.maximum(distance[at], SAME_PLACE)
    kernel = np.exp(np.negative(distance, out=distance), out=distance)
    pull = kernel[at] * inverse
    np.fill_diagonal(kernel, 1 + RIDGE)
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    coef = cho_solve(factor, targets, check_finite=False)
    total = np.zeros(x.shape[1])
    for some in np.array_split(coef, min(coef.shape[1], coef.shape[1] * x.shape[1] // 256 + 1), 1):
        spread = (some[:, :, None] * x[:, None]).reshape(len(x), -1)
        toward = (pull @ spread).reshape(len(pull), -1, x.shape[1])
        slopes = toward - (pull @ some)[:, :, None] * x[at, None]
        total += np.sum(slopes**2, axis=(0, 1)) / len(pull)
    return total


def input_weights(
    x: Float[np.ndarray, "rows features"], targets: Float[np.ndarray, "rows outputs"]
) -> Float[np.ndarray, " features"]:
    """Scaled to keep the inputs' total variance, so that the same gammas suit them."""
    x = x - x.mean(axis=0)
    targets = (targets - targets.mean(axis=0)).astype(np.float32)
    variance = x.var(axis=0, dtype=float)
    weights = np.ones(x.shape[1])
    for _ in range(ROUNDS if variance.any() else 0):
        weighted = (x * weights / np.sqrt(2 * variance.sum())).astype(np.float32)
        try:
            slopes = weights * np.sqrt(_mean_square_slopes(weighted, targets))
        except np.linalg.LinAlgError:
            break  # far-off clusters leave float32 no digits for the distances within them
        if not slopes**2 @ variance > 0:
            break  # the fit is flat, and says nothing
        weights = slopes * np.sqrt(variance.sum() / (slopes**2 @ variance))
    return weights
