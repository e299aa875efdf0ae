"""Piecewise-linear embeddings of numbers (Gorishniy et al. 2022), for NumPy and JAX arrays alike.

A number is cut into pieces. Each piece is a ramp, which rises from 0 to 1 across it, and a learned
matrix mixes the ramps into a few values. A threshold is then one weight, where a plain layer would
need large ones that its penalty forbids.
"""

from typing import Any, NamedTuple

import numpy as np

from separatrix.solvers.shapes import Float, Int

SAMPLE_ROWS = 30_000  # enough to place the cuts
CENTRING_ROWS = 1000
NARROWEST = 1e-30  # a narrower piece's slope would overflow float32


class Ramps(NamedTuple):
    """A number with fewer pieces than the others has slopes of 0 for the rest."""

    inputs: Int[np.ndarray, " numbers"]  # which of the inputs are cut
    starts: Float[np.ndarray, "numbers pieces"]
    slopes: Float[np.ndarray, "numbers pieces"]
    means: Float[np.ndarray, "numbers pieces"]


def heights(ramps: Ramps, x: Float[Any, "rows features"]) -> Float[Any, "numbers pieces rows"]:
    """clip((x − start) × slope, 0, 1) − mean"""
    xp = x.__array_namespace__()
    numbers = x.T[ramps.inputs][:, None]
    risen = (numbers - ramps.starts[..., None]) * ramps.slopes[..., None]
    return xp.clip(risen, 0, 1) - ramps.means[..., None]


def _cuts(values: np.ndarray, counts: np.ndarray, pieces: int) -> np.ndarray:
    """Quantiles, but with no value counting for more than one piece.

    Plain quantiles would spend nearly every cut of a mostly-zero column on its zeros.
    """
    if len(values) <= pieces + 1:
        return values
    # With the k commonest values capped, the others share the remaining pieces.
    commonest = np.sort(counts)[::-1][:pieces]
    left = counts.sum() - np.cumsum(commonest) + commonest
    mass = np.minimum(counts, np.min(left / np.arange(pieces, 0, -1)))
    middles = np.cumsum(mass) - mass / 2
    wanted = np.linspace(middles[0], middles[-1], pieces + 1)
    places = np.interp(wanted, middles, np.arange(len(values)))
    return np.asarray(values[np.unique(places.round().astype(int))])


def cut(x: Float[np.ndarray, "rows features"], pieces: int, dtype: Any) -> Ramps:
    """Ramps for each input with more than two values. No label is seen."""
    sample = x[:: len(x) // SAMPLE_ROWS + 1].astype(dtype)
    cuts = {}
    for place, column in enumerate(sample.T if pieces else ()):
        values, counts = np.unique(column, return_counts=True)
        if len(values) > 2:
            cuts[place] = _cuts(values, counts, pieces)
    most = max(map(len, cuts.values()), default=1) - 1
    starts, slopes = np.zeros((2, len(cuts), most), dtype)
    for number, at in enumerate(cuts.values()):
        starts[number, : len(at) - 1] = at[:-1]
        slopes[number, : len(at) - 1] = 1 / np.maximum(np.diff(at), NARROWEST)
    uncentred = Ramps(np.array(list(cuts), np.int32), starts, slopes, np.zeros_like(starts))
    means = heights(uncentred, sample[:: len(sample) // CENTRING_ROWS + 1]).mean(axis=2)
    return uncentred._replace(means=means)
