"""Which training rows each fold fits on, and which it scores. All models meet the same folds."""

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.sampling import deal, sample
from separatrix.records.dataset import Part, SplitBy
from separatrix.records.training import Folds
from separatrix.search.settings import SearchSettings

SEARCH_CELLS = 15_000_000  # a very wide table is searched on fewer rows
FORWARD_ROWS = 20  # the fewest that are worth scoring
REPEATED_UP_TO = 1000  # rows


def _forward(times: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each fold trains only on rows earlier than those it scores; the latest fold comes first."""
    cuts = np.quantile(times, np.arange(1, count + 1) / (count + 1), method="lower")
    block = np.searchsorted(np.unique(cuts), times)
    scored = np.arange(block.max(), 0, -1)[:, None]
    return block < scored, block == scored


def _dealt(
    y: np.ndarray, groups: np.ndarray, settings: SearchSettings, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    repeats = settings.repeats
    if not isinstance(repeats, int):
        repeats = 2 if len(y) <= REPEATED_UP_TO else 1
    each = np.arange(settings.folds)[:, None]
    passes = [deal(y, groups, rng).place % settings.folds == each for _ in range(repeats)]
    held = np.concatenate(passes)
    return ~held, held


def make_folds(
    train: Part, by: SplitBy | None, settings: SearchSettings, rng: np.random.Generator
) -> Folds:
    limit = min(settings.max_rows, max(SEARCH_CELLS // train.x.shape[1], 2000))
    rows = sample(train.y, limit, rng)
    if by == "time":
        (times,) = train.times.values()
        fitted, held = _forward(times[rows], settings.folds)
    else:
        fitted, held = _dealt(train.y[rows], train.groups[rows], settings, rng)
    usable = fitted.any(axis=1) & held.any(axis=1)
    if usable.sum() < 2:
        raise InputError(
            f"The training rows have too few {by or 'independent row'}s to cross-validate. "
            "Add rows, or check the split section of params.yaml."
        )
    return Folds(rows, fitted[usable], held[usable])


def latest_rows(times: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Masks of the rows to fit on and of the latest fifth, or None if those would say nothing."""
    if np.isnan(times).all():
        return None
    cut = np.nanquantile(times, 0.8, method="lower")
    earlier, latest = times <= cut, times > cut
    enough = latest.sum() >= FORWARD_ROWS and np.ptp(y[earlier]) > 0
    return (earlier, latest) if enough else None
