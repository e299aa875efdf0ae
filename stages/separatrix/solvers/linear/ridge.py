"""Ridge regression in closed form: minimise C Σ ½ weightᵢ (yᵢ − w·xᵢ − b)² + ½‖w‖², the bias free.

One eigendecomposition, of the features' or of the rows' products, serves every C.
"""

from typing import NamedTuple

import numpy as np

from separatrix.solvers.shapes import Float

BLOCK_ROWS = 16_384


class Decomposed(NamedTuple):
    """The weights at any C are axes · (pull / (strengths + 1/C))."""

    centre: Float[np.ndarray, " features"]
    mean: float
    variance: float  # the weighted sum of squares about the mean
    axes: Float[np.ndarray, "features axes"]
    strengths: Float[np.ndarray, " axes"]
    pull: Float[np.ndarray, " axes"]

    def plane(self, cost: float) -> Float[np.ndarray, " inputs"]:
        """The weights, then the bias."""
        weights = self.axes @ (self.pull / (self.strengths + 1 / cost))
        return np.append(weights, self.mean - weights @ self.centre)

    def squared_error(self, cost: float) -> float:
        amounts = self.pull / (self.strengths + 1 / cost)
        return max(float(self.variance - amounts @ (2 * self.pull - self.strengths * amounts)), 0.0)


def decompose(
    x: Float[np.ndarray, "rows features"],
    y: Float[np.ndarray, " rows"],
    weight: Float[np.ndarray, " rows"],
) -> Decomposed:
    used = np.flatnonzero(weight)
    blocks = np.array_split(used, len(used) // BLOCK_ROWS + 1)
    centre = np.sum([weight[rows] @ x[rows] for rows in blocks], axis=0) / weight.sum()
    mean = float(weight @ y / weight.sum())

    def scaled(rows: np.ndarray) -> np.ndarray:
        return np.asarray((x[rows] - centre) * np.sqrt(weight[rows])[:, None])

    target = (y - mean) * np.sqrt(weight)
    if len(used) < x.shape[1]:
        table = scaled(used)
        strengths, mixes = np.linalg.eigh(table @ table.T)
        real = strengths > 1e-12 * strengths.max()
        strengths = strengths[real]
        axes = table.T @ mixes[:, real] / np.sqrt(strengths)
        products = target[used] @ table
    else:
        gram, products = np.zeros((x.shape[1],) * 2), np.zeros(x.shape[1])
        for rows in blocks:
            table = scaled(rows)
            gram += table.T @ table
            products += target[rows] @ table
        strengths, axes = np.linalg.eigh(gram)
    return Decomposed(
        centre, mean, float(target @ target), axes, np.maximum(strengths, 0), products @ axes
    )
