"""What every fitted model offers, whatever its form.

The formulas take NumPy or JAX arrays. Small jobs run on NumPy, and so never pay to import JAX.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from separatrix.core.threads import in_threads

BATCH_ROWS = 1024  # few enough that what is computed for them stays in the cache
MAY_COMPILE = ContextVar("may_compile", default=True)


class Formula(NamedTuple):
    """A model for JAX to trace: `function(arrays, x, shape)` gives the class scores."""

    function: Callable[[Any, Any, Any], Any]
    shape: Any  # hashable: all that a compiled program may depend on
    arrays: Any


class Scorer(Protocol):
    @property
    def straight(self) -> bool:
        """Whether the boundary between any two classes is a hyperplane."""

    @property
    def margins(self) -> bool:
        """Whether a score of 1 marks the edge of a margin."""

    @property
    def cost(self) -> int:
        """Rough multiplications to score one row."""

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        """Rows by classes. `exact` keeps to float64, so that no row's digits depend on its batch."""

    def formula(self) -> Formula: ...


Form = TypeVar("Form", bound=Scorer)


def on_numpy(
    formula: Formula, x: np.ndarray, dtype: Any = float, batch_rows: int = BATCH_ROWS
) -> np.ndarray:
    """The scores, worked out in `dtype` a batch of rows at a time."""

    def score(start: int) -> np.ndarray:
        batch = x[start : start + batch_rows].astype(dtype)
        return np.asarray(formula.function(formula.arrays, batch, formula.shape), float)

    starts = range(0, max(len(x), 1), batch_rows)
    parts = in_threads(score, starts) if len(starts) > 8 else [score(start) for start in starts]
    return np.concatenate(parts)


@contextmanager
def compiling(allowed: bool) -> Iterator[None]:
    """Whether large jobs may import JAX, within this block."""
    token = MAY_COMPILE.set(allowed)
    try:
        yield
    finally:
        MAY_COMPILE.reset(token)
