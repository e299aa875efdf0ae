"""A search's fits on a wide table, or among many classes, with all the pairs in a few calls.

No machine is built: the search needs only the scores of some of the table's own rows.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from separatrix.models.common.family import Rows
from separatrix.models.svm.fitted import worst_margins
from separatrix.models.svm.kernel_fit import Earlier, warm_start
from separatrix.models.svm.pairs import Pair, largest_pair, pairs_of
from separatrix.models.svm.settings import SvmSettings
from separatrix.solvers.kernel import dual, matrix_duals
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.runtime import on_host

MOST_ROWS = 6144  # of the table, and of a pair: their matrix takes 150 MB
MANY_CLASSES = 16
BLURRED = 0.01  # margins; past this much rounding, float32 cannot rank the candidates


def suits(rows: Rows) -> bool:
    worthwhile = rows.x.shape[1] >= matrix_duals.WIDE or rows.classes >= MANY_CLASSES
    return worthwhile and max(len(rows.x), largest_pair(rows.y)) <= MOST_ROWS


class Stack(NamedTuple):
    """Pairs that are padded to one size, with rows of no weight. Each array has a row for each."""

    places: np.ndarray  # among all the pairs
    at: np.ndarray
    linear: np.ndarray
    bound: np.ndarray  # of β, at C = 1


def _stacks(pairs: list[Pair]) -> list[Stack]:
    by_size = defaultdict(list)
    for place, pair in enumerate(pairs):
        if not pair.one_sided:
            by_size[matrix_duals.size_for(len(pair.at))].append(place)
    stacks = []
    for size, places in by_size.items():
        own = [pairs[place] for place in places]
        filled = np.arange(size) < np.array([len(pair.at) for pair in own])[:, None]
        at, linear, bound = np.zeros(filled.shape, int), *np.zeros((2, *filled.shape))
        at[filled] = np.concatenate([pair.at for pair in own])
        linear[filled] = np.concatenate([pair.sign * pair.needed for pair in own])
        bound[filled] = np.concatenate([pair.sign * pair.weight for pair in own])
        stacks.append(Stack(np.array(places), at, linear, bound))
    return stacks


class MatrixPath:
    """The fits of one kernel on one fold, each starting from the last."""

    def __init__(
        self,
        rows: Rows,
        table: matrix_duals.Table,
        kernel: Kernel,
        scored: np.ndarray,
        settings: SvmSettings,
    ) -> None:
        pairs = pairs_of(rows, settings.epsilon)
        self._table, self._kernel, self._settings = table, kernel, settings
        self._classes, self._rounding = rows.classes, kernel.rounding(rows.x)
        self._stacks = _stacks(pairs)
        self._earlier: list[Earlier | None] = [None] * len(self._stacks)
        self._uncontested = np.array([pair.winning_side for pair in pairs], np.float32)
        to_scored = on_host(table).between(kernel, scored, slice(None))
        self._to_scored = np.ascontiguousarray(to_scored.T)

    def _margins(self, number: int, cost: float) -> np.ndarray | None:
        """A stack's pairs by the scored rows. None if float32 cannot settle one of them."""
        from scipy.sparse import csr_array

        stack, tol = self._stacks[number], self._settings.tol
        bound = cost * stack.bound
        problem = dual.Dual(stack.at, stack.linear, np.minimum(bound, 0), np.maximum(bound, 0))
        start = warm_start(self._earlier[number], bound)
        vectors = np.stack([start, problem.linear, problem.lower, problem.upper], axis=1)
        steps = self._settings.max_steps or dual.step_limit(bound.shape[1])
        beta, slope = matrix_duals.solve_all(
            self._kernel, self._table, stack.at, vectors, tol, steps
        )
        self._earlier[number] = Earlier.of(beta, bound)
        blurred = self._rounding * np.linalg.norm(beta, axis=1).max() > BLURRED
        if blurred or not dual.is_optimal(problem, beta, slope, tol).all():
            return None
        pair, place = np.nonzero(beta)
        entries = beta[pair, place].astype(np.float32), (pair, stack.at[pair, place])
        coef = csr_array(entries, (len(beta), len(self._to_scored)))
        bias, _ = dual.bias_and_gap(problem, beta, slope)
        return np.asarray(coef @ self._to_scored + bias[:, None].astype(np.float32))

    def scores(self, cost: float) -> np.ndarray | None:
        """Of the scored rows, by a converged fit. None calls for the general solver."""
        margins = np.repeat(self._uncontested[:, None], self._to_scored.shape[1], axis=1)
        for number, stack in enumerate(self._stacks):
            if (found := self._margins(number, cost)) is None:
                return None
            margins[stack.places] = found
        return np.asarray(worst_margins(margins, self._classes))
