"""Which rows train and which are held out: stratified, by group or by time.

No choice here depends on what the classes are called.
"""

import numpy as np

UNUSED, TRAIN, HELD_OUT = 0, 1, 2


def by_appearance(y: np.ndarray, classes: int) -> np.ndarray:
    """For each class, its rank in order of first appearance."""
    first = np.full(classes, len(y))
    first[y[::-1]] = np.arange(len(y))[::-1]
    return np.argsort(np.argsort(first, kind="stable"))


def _deal(
    y: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffle the groups (or rows) within their classes.

    Returns for each row its group's place in that order, and how far through its class it lies.
    """
    y = by_appearance(y, y.max() + 1)[y]
    if groups is None:
        groups, kind = np.arange(len(y)), y
    else:
        groups = np.unique(groups, return_inverse=True)[1]
        kind = np.zeros(groups.max() + 1, int)
        # A group counts under the rarest class that it holds.
        for c in np.argsort(-np.bincount(y), kind="stable"):
            kind[groups[y == c]] = c
    sizes = np.bincount(groups)
    shuffled = rng.permutation(len(sizes))
    order = shuffled[np.argsort(kind[shuffled].astype(np.int16), kind="stable")]
    place, totals = np.empty(len(sizes), int), np.bincount(kind, sizes)
    place[order] = np.arange(len(sizes))
    middle = np.cumsum(sizes[order])[place] - sizes / 2 - (np.cumsum(totals) - totals)[kind]
    return place[groups], (middle / totals[kind])[groups]


def held_out(
    y: np.ndarray, fraction: float, by: str | None, keys: np.ndarray, seed: int
) -> np.ndarray:
    """A mask of test rows. `by` is None, "group" or "time", and `keys` that column's values."""
    if by == "time":
        cut = np.quantile(keys, 1 - fraction, method="lower")
        return np.asarray(keys > cut if cut < keys.max() or not fraction else keys == cut)
    _, through = _deal(y, keys if by else None, np.random.default_rng(seed))
    test = through < fraction
    if by and fraction and not test.any():
        test = keys == keys[through.argmin()]
    return np.asarray(test)


def sample(y: np.ndarray, size: int, rng: np.random.Generator, at_least: int = 10) -> np.ndarray:
    """About `size` row numbers, in order, with the classes in proportion and none lost."""
    if len(y) <= size:
        return np.arange(len(y))
    _, through = _deal(y, None, rng)
    return np.flatnonzero(through < np.maximum(size / len(y), at_least / np.bincount(y)[y]))


def folds(
    y: np.ndarray,
    count: int,
    repeats: int,
    by: str | None,
    keys: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Folds by rows, each UNUSED, TRAIN or HELD_OUT. By time, a fold trains only on earlier rows."""
    if by == "time":
        cuts = np.quantile(keys, np.arange(1, count + 1) / (count + 1), method="lower")
        block = np.searchsorted(np.unique(cuts), keys)
        steps = np.arange(block.max(), 0, -1)[:, None]
        roles = np.select([block < steps, block == steps], [TRAIN, HELD_OUT], UNUSED)
    else:
        parts = [_deal(y, keys if by else None, rng)[0] % count for _ in range(repeats)]
        roles = np.concatenate(
            [np.where(p == np.arange(count)[:, None], HELD_OUT, TRAIN) for p in parts]
        )
    return np.asarray(
        roles[(roles == TRAIN).any(axis=1) & (roles == HELD_OUT).any(axis=1)], np.int8
    )
