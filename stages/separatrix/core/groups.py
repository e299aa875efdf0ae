"""How much evidence rows are worth when they come in groups. `groups` has a number for each row."""

import numpy as np


def _pairs(keys: np.ndarray) -> float:
    """How many ordered pairs of two rows have the same key."""
    sizes = np.unique(keys, return_counts=True)[1].astype(float)
    return float(sizes @ (sizes - 1))


def independent_rows(groups: np.ndarray) -> float:
    """Kish's effective size: the number of groups if they are equal, and fewer if they are not."""
    return len(groups) ** 2 / (_pairs(groups) + len(groups))


def likeness(values: np.ndarray, groups: np.ndarray) -> float:
    """How far rows of one group share a class: 0 by chance, 1 always."""
    by_chance = np.sum((np.bincount(values) / len(values)) ** 2)
    together = _pairs(groups)
    if not together or by_chance == 1:
        return 0.0
    alike = _pairs(groups.astype(np.int64) * (values.max() + 1) + values) / together
    return float(max(alike - by_chance, 0) / (1 - by_chance))
