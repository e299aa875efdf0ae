"""Which way a column pushes a classifier.

The column is set to each of a few real values in many rows, and the model's answers are averaged.
"""

from typing import Any

import numpy as np

from separatrix.models.common.classifier import Classifier
from separatrix.records.features import Feature
from separatrix.records.findings import Direction, Levels, Peak, Slope
from separatrix.tasks.probability import softmax

QUANTILES = (0.02, 0.25, 0.5, 0.75, 0.98)
COMMONEST = 8  # categories
NOTICEABLE = 0.03  # in probability; a column that only acts together with others moves it less


def _settings(feature: Feature, inputs: np.ndarray) -> np.ndarray:
    """Values to try: rising numbers, or categories that are not rare."""
    values = feature.decode(inputs)
    if feature.numeric:
        present = values[~np.isnan(values)]
        return (
            np.unique(np.quantile(present, QUANTILES, method="nearest"))
            if len(present)
            else present
        )
    counts = np.bincount(values[values >= 0], minlength=feature.width)
    commonest = np.argsort(-counts, kind="stable")[:COMMONEST]
    return np.asarray(commonest[counts[commonest] >= 0.02 * len(values)])


def _of_number(shares: np.ndarray) -> Direction:
    """`shares` is values by classes."""
    rise = shares[-1] - shares[0]
    bulge = shares.max(axis=0) - np.maximum(shares[0], shares[-1])
    dip = np.minimum(shares[0], shares[-1]) - shares.min(axis=0)
    # With three classes in a row one bulges, but none has both ends.
    if min(bulge.max(), dip.max()) > 0.6 * rise.max():
        return Peak(middle=int(bulge.argmax()), ends=int(dip.argmax()))
    return Slope(high=int(rise.argmax()), low=int(rise.argmin()))


def _of_category(shares: np.ndarray, levels: list[str]) -> Direction:
    toward = int(np.ptp(shares, axis=0).argmax())
    most, least = shares[:, toward].argmax(), shares[:, toward].argmin()
    other = int((shares[least] - shares[most]).argmax())
    return Levels({levels[most]: toward, levels[least]: other})


def direction(
    model: Classifier[Any], x: np.ndarray, feature: Feature, span: slice
) -> Direction | None:
    """None if the column has no one direction of its own."""
    values = _settings(feature, x[:, span])
    if len(values) < 2:
        return None
    tables = np.repeat(x[None], len(values), axis=0)
    tables[:, :, span] = feature.encode(values).T[:, None]
    merits = model.decision.merits(model.logits(tables.reshape(-1, x.shape[1])))
    shares = softmax(merits).reshape(len(values), len(x), -1).mean(axis=1)
    if np.ptp(shares, axis=0).max() < NOTICEABLE:
        return None
    if feature.numeric:
        return _of_number(shares)
    return _of_category(shares, [feature.levels[code] for code in values])
