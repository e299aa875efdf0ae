"""Stand-ins for rows that must not be kept: the means of small sets of neighbours."""

import numpy as np

FEWEST = 4  # rows behind one mean


def neighbourhoods(x: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Sets of 4 to 7 row numbers, from halving the rows again and again across their spread."""
    done, waiting = [], [np.arange(len(x))]
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * FEWEST:
            done.append(rows)
            continue
        centred = x[rows] - x[rows].mean(axis=0)
        # Two steps of the power method lean a random direction toward the widest.
        heights = rng.normal(size=len(rows))
        for _ in range(2):
            heights = centred @ (heights @ centred)
        waiting += np.array_split(rows[np.argsort(heights, kind="stable")], 2)
    return done
