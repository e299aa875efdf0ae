"""Kernel functions, for NumPy and JAX arrays alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from separatrix.solvers.shapes import Float

# A tile of 128 × 1024 values stays in one core's cache between its product and its sum.
TILE_SUPPORT = 128
TILE_ROWS = 1024


@dataclass(frozen=True)
class Kernel:
    """exp(−gamma ‖x − z‖²) when `degree` is 0, otherwise (gamma x·z + coef0)^degree."""

    gamma: float
    coef0: float = 0.0
    degree: int = 0

    def matrix(
        self, z: Float[Any, "support features"], x: Float[Any, "rows features"]
    ) -> Float[Any, "support rows"]:
        return self.of_products(z @ x.T, (z * z).sum(axis=1), (x * x).sum(axis=1))

    def of_products(
        self,
        inner: Float[Any, "support rows"],
        z_squares: Float[Any, " support"],
        x_squares: Float[Any, " rows"],
    ) -> Float[Any, "support rows"]:
        xp = inner.__array_namespace__()
        gamma = xp.asarray(self.gamma, dtype=inner.dtype)
        if self.degree:
            return (gamma * inner + xp.asarray(self.coef0, dtype=inner.dtype)) ** self.degree
        distance = z_squares[:, None] + x_squares[None] - 2 * inner
        # Rounding can leave a distance just under zero, which a large gamma would blow up.
        return xp.exp(-gamma * xp.maximum(distance, 0))

    def rounding(self, x: Float[np.ndarray, "rows features"]) -> float:
        """Typical absolute error of one float32 kernel value on rows like these."""
        sample = x[:: len(x) // 256 + 1]
        squares = np.sort(np.einsum("ij,ij->i", sample, sample, dtype=float))
        # The error grows with gamma x·x. The 98th percentile leaves out a few far rows.
        reach = self.gamma * squares[len(squares) * 49 // 50] if len(x) else 0.0
        if self.degree:
            return float(6e-8 * (3 + self.degree) * (reach + abs(self.coef0)) ** self.degree)
        return float(6e-8 * (4 + reach))


def natural_gamma(x: Float[np.ndarray, "rows features"]) -> float:
    """One over the total variance, at which a typical pair of rows has kernel value e⁻²."""
    return 1 / (float(x.var(axis=0, dtype=float).sum()) or 1.0)
