"""SVMs fitted through a kernel: exactly, or at low rank above the row limit."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from separatrix.core.sampling import is_numeric, sample
from separatrix.core.threads import in_threads
from separatrix.models.common.family import Fit, Rows
from separatrix.models.svm.fitted import KernelMachine, PairPlanes
from separatrix.models.svm.pairs import (
    INTERIOR_STEPS,
    Pair,
    interior_room,
    joined,
    largest_pair,
    pairs_of,
    planes,
)
from separatrix.models.svm.settings import SvmSettings
from separatrix.solvers.kernel import dual, low_rank, small_duals
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.placement import solving_gpu

LOW_RANK_WORK = 1.3e10  # rows × rank², summed over the pairs: about half a second a step
EXACT_ROWS, EXACT_ROWS_ON_GPU = 100_000, 500_000
LINEAR = Kernel(1.0, 0.0, 1)


class KernelJob(NamedTuple):
    kernel: Kernel
    cost: float  # C
    linear: bool  # whether to give the result as planes
    dtype: type
    seed: int
    settings: SvmSettings


class Earlier(NamedTuple):
    """The solution at another C, of one pair or of a stack of them."""

    beta: np.ndarray
    share: np.ndarray  # of its bound that each β had reached

    @classmethod
    def of(cls, beta: np.ndarray, bound: np.ndarray) -> "Earlier":
        return cls(beta, beta / np.where(bound, bound, 1))


def _problem(x: np.ndarray, pair: Pair, cost: float) -> dual.Dual:
    bound = cost * pair.weight * pair.sign
    return dual.Dual(
        pair.of(x), pair.sign * pair.needed, np.minimum(bound, 0), np.maximum(bound, 0)
    )


def warm_start(earlier: Earlier | None, bound: np.ndarray) -> np.ndarray:
    """Scale the last solution to the new box, unless none of it was held back by the old one."""
    if earlier is None:
        return np.zeros(bound.shape)
    unbound = (earlier.share < 1) & (np.abs(earlier.beta) <= np.abs(bound))
    return np.where(unbound.all(axis=-1, keepdims=True), earlier.beta, earlier.share * bound)


def _exact(
    x: np.ndarray, pairs: list[Pair], job: KernelJob, warm: list[Earlier] | None, largest: int
) -> list[dual.Solution]:
    """`largest` is the biggest pair of the whole table, so that its folds share one program."""
    actual = max(len(pair.at) for pair in pairs)
    tol, steps = job.settings.tol, job.settings.max_steps or dual.step_limit(actual)
    many_small = len(pairs) > 10 and actual < largest / 2
    size = small_duals.size_for(actual if many_small else largest, x.shape[1])

    def solve(batch: list[int]) -> list[dual.Solution]:
        problems = [_problem(x, pairs[i], job.cost) for i in batch]
        starts = [
            warm_start(warm[i] if warm else None, problem.lower + problem.upper)
            for i, problem in zip(batch, problems, strict=True)
        ]
        if size and x.dtype == np.float32:
            return small_duals.solve_all(problems, job.kernel, starts, tol, steps, size)
        room = dual.capacity_for(largest)
        return [
            dual.solve(problem, job.kernel, start, tol, steps, room)
            for problem, start in zip(problems, starts, strict=True)
        ]

    # The largest pairs go first, so that the threads end together.
    contested = [i for i, pair in enumerate(pairs) if not pair.one_sided]
    contested.sort(key=lambda i: -len(pairs[i].at))
    each = int(np.clip(len(contested) // 4, 1, small_duals.BATCH)) if size else 1
    batches = [contested[start : start + each] for start in range(0, len(contested), each)]
    solved = dict(zip(contested, chain.from_iterable(in_threads(solve, batches)), strict=True))
    return [solved.get(i) or pair.uncontested() for i, pair in enumerate(pairs)]


def _approximate(
    rows: Rows, pairs: list[Pair], job: KernelJob, limit: int, rank: int
) -> list[dual.Solution]:
    used = np.flatnonzero(rows.weight)
    rng = np.random.default_rng(job.seed)
    sampled = np.zeros(len(rows.x), bool)
    sampled[used[sample(rows.y[used], limit, rng, at_least=limit // (4 * rows.classes) + 1)]] = True
    sampled_pairs = pairs_of(rows._replace(weight=rows.weight * sampled), job.settings.epsilon)
    exact = _exact(rows.x, sampled_pairs, job, None, largest_pair(rows.y[sampled]))
    # With many classes each pair gets only its share of the limit, or the work would multiply.
    allowed = min(limit, max(4 * limit // rows.classes, 4000))
    largest, steps = largest_pair(rows.y), job.settings.max_steps or INTERIOR_STEPS

    def refit(index: int) -> dual.Solution:
        pair = pairs[index]
        inside = sampled[pair.at]
        beta = np.zeros(len(inside))
        beta[inside] = exact[index].beta
        first = exact[index]._replace(beta=beta)
        if inside.all() or not beta.any():
            return first
        problem = _problem(rows.x, pair, job.cost)
        budget = low_rank.Budget(rank, allowed, interior_room(len(beta), largest), steps)
        return low_rank.refit(problem, job.kernel, first, job.settings.tol, budget)

    return in_threads(refit, range(len(pairs)))


def _as_planes(
    rows: Rows, centre: np.ndarray, pairs: list[Pair], solutions: list[dual.Solution]
) -> PairPlanes:
    weights = [s.beta @ rows.x[pair.at] for pair, s in zip(pairs, solutions, strict=True)]
    biases = [s.bias - w @ centre for s, w in zip(solutions, weights, strict=True)]
    return planes(rows.classes, weights, biases)


def _as_expansion(
    rows: Rows,
    centre: np.ndarray,
    kernel: Kernel,
    pairs: list[Pair],
    solutions: list[dual.Solution],
) -> KernelMachine:
    """Each support vector once, with a coefficient against each of the other classes."""
    members = [pair.at[s.beta != 0] for pair, s in zip(pairs, solutions, strict=True)]
    support = np.unique(np.concatenate(members))
    coef = np.zeros((len(support), rows.classes - 1))
    owner = np.zeros(len(rows.y), int) if is_numeric(rows.y) else rows.y
    for pair, at, solution in zip(pairs, members, solutions, strict=True):
        opponent = np.where(owner[at] == pair.first, pair.second - 1, pair.first)
        np.add.at(coef, (np.searchsorted(support, at), opponent), solution.beta[solution.beta != 0])
    return KernelMachine(
        support=rows.x[support].astype(float),
        coef=coef,
        owner=owner[support],
        bias=np.array([solution.bias for solution in solutions]),
        centre=centre,
        gamma=kernel.gamma,
        coef0=kernel.coef0,
        degree=kernel.degree,
    )


def centred_rows(x: np.ndarray, job: KernelJob) -> tuple[np.ndarray, np.ndarray]:
    """The rows as the solver gets them, and what was taken from each."""
    # A shift changes neither the RBF nor the linear machine, and centred rows round less.
    centre = x.mean(axis=0, dtype=float) * (job.linear or not job.kernel.degree)
    rounding = job.kernel.rounding(x[:: len(x) // 256 + 1] - centre)
    coarse = rounding > min(3e-5, job.settings.tol / 10)
    centred: np.ndarray = np.empty(x.shape, np.float64 if coarse else job.dtype)
    np.subtract(x, centre, out=centred, casting="unsafe")
    return centred, centre


def exceeded_limit(rows: int, settings: SvmSettings) -> int | None:
    """The exact solver's limit, if this many rows are over it."""
    limit = settings.max_exact_rows
    if isinstance(limit, str):
        limit = EXACT_ROWS_ON_GPU if rows > EXACT_ROWS and solving_gpu() else EXACT_ROWS
    return limit if limit and rows > limit else None


def fit_kernel(rows: Rows, pairs: list[Pair], job: KernelJob, previous: Fit | None) -> Fit:
    centred, centre = centred_rows(rows.x, job)
    rows = rows._replace(x=centred)
    used = int(np.count_nonzero(rows.weight))
    if limit := exceeded_limit(used, job.settings):
        rank = int(np.clip(np.sqrt(LOW_RANK_WORK / used / (rows.classes - 1)), 16, 512))
        solutions, warm = _approximate(rows, pairs, job, limit, rank), None
    else:
        rank = None
        earlier = previous.warm if previous else None
        solutions = _exact(rows.x, pairs, job, earlier, largest_pair(rows.y))
        warm = [
            Earlier.of(solution.beta, job.cost * pair.weight * pair.sign)
            for pair, solution in zip(pairs, solutions, strict=True)
        ]
    scorer = (
        _as_planes(rows, centre, pairs, solutions)
        if job.linear
        else _as_expansion(rows, centre, job.kernel, pairs, solutions)
    )
    return replace(joined(scorer, pairs, solutions, rank), warm=warm)
