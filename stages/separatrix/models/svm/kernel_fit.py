"""SVMs fitted through a kernel: exactly, or at low rank above the row limit."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from separatrix.core.threads import in_threads
from separatrix.encoding import split
from separatrix.models.duels import (
    INTERIOR_STEPS,
    Duel,
    duels,
    interior_room,
    largest_pair,
    planes,
    summary,
)
from separatrix.models.family import Fit, Rows, Setting, float_type
from separatrix.models.model import Form, Model
from separatrix.solvers.kernel import dual, low_rank, small_duals
from separatrix.solvers.kernel.kernels import Kernel

LOW_RANK_WORK = 1.3e10  # rows × rank², summed over the pairs: about half a second a step


def _problem(x: np.ndarray, pair: Duel, cost: float) -> dual.Dual:
    bound = cost * pair.weight * pair.sign
    return dual.Dual(pair.of(x), pair.sign, np.minimum(bound, 0), np.maximum(bound, 0))


def _exact(
    x: np.ndarray, pairs: list[Duel], kernel: Kernel, setting: Setting, warm: Any, largest: int
) -> list[dual.Solution]:
    """`largest` is the biggest pair of the whole table, so that its folds share one program."""
    actual, tol = max(len(pair.at) for pair in pairs), setting["tol"]
    steps = setting["max_steps"] or dual.step_limit(actual)
    size = small_duals.size_for(largest, x.shape[1])
    if len(pairs) > 10 and actual < largest / 2:
        size = small_duals.size_for(actual, x.shape[1])

    def solve(batch: np.ndarray) -> list[dual.Solution]:
        problems = [_problem(x, pairs[i], setting["C"]) for i in batch]
        starts = [
            _warm_start(warm and warm[i], p.lower + p.upper)
            for i, p in zip(batch, problems, strict=True)
        ]
        if size and x.dtype == np.float32:
            return small_duals.solve_all(problems, kernel, starts, tol, steps, size)
        room = dual.capacity_for(largest)
        return [
            dual.solve(p, kernel, s, tol, steps, room)
            for p, s in zip(problems, starts, strict=True)
        ]

    # The largest pairs go first, so that the threads end together.
    contested = sorted(
        (i for i, p in enumerate(pairs) if not p.one_sided), key=lambda i: -len(pairs[i].at)
    )
    each = int(np.clip(len(contested) // 4, 1, small_duals.BATCH)) if size else 1
    batches = (
        np.split(np.array(contested, int), range(each, len(contested), each)) if contested else []
    )
    solved = dict(zip(contested, chain.from_iterable(in_threads(solve, batches)), strict=True))
    return [solved.get(i) or pair.walkover() for i, pair in enumerate(pairs)]


def _approximate(
    rows: Rows, x: np.ndarray, pairs: list[Duel], kernel: Kernel, setting: Setting, rank: int
) -> list[dual.Solution]:
    limit, largest = setting["max_exact_rows"], largest_pair(rows.y)
    used, sampled = np.flatnonzero(rows.weight), np.zeros(len(x), bool)
    rng, rare = np.random.default_rng(setting["seed"]), limit // (4 * rows.classes) + 1
    sampled[used[split.sample(rows.y[used], limit, rng, at_least=rare)]] = True
    parts = duels(rows._replace(weight=rows.weight * sampled))
    exact = _exact(x, parts, kernel, setting, None, largest_pair(rows.y[sampled]))
    # With many classes each pair gets only its share of the limit, or the work would multiply.
    allowed = min(limit, max(4 * limit // rows.classes, 4000))

    def refit(index: int) -> dual.Solution:
        pair, inside = pairs[index], sampled[pairs[index].at]
        beta = np.zeros(len(inside))
        beta[inside] = exact[index].beta
        first = exact[index]._replace(beta=beta)
        if inside.all() or not beta.any():
            return first
        problem = _problem(x, pair, setting["C"])
        budget = low_rank.Budget(
            rank, allowed, interior_room(len(beta), largest), setting["max_steps"] or INTERIOR_STEPS
        )
        return low_rank.refit(problem, kernel, first, setting["tol"], budget)

    return in_threads(refit, range(len(pairs)))


def fit_kernel(rows: Rows, pairs: list[Duel], setting: Setting, previous: Fit | None) -> Fit:
    name, cost, tol = setting["kernel"], setting["C"], setting["tol"]
    if name == "linear":
        kernel = Kernel(1.0, 0.0, 1)
    else:
        degree = setting["degree"] if name == "poly" else 0
        kernel = Kernel(float(setting["gamma"]), float(setting["coef0"]), degree)
    # A shift changes neither the RBF nor the linear machine, and centred rows round less.
    centre = rows.x.mean(axis=0, dtype=float) * (name != "poly")
    coarse = kernel.rounding(rows.x[:: len(rows.x) // 256 + 1] - centre) > min(3e-5, tol / 10)
    x: np.ndarray = np.empty(rows.x.shape, np.float64 if coarse else float_type(setting))
    np.subtract(rows.x, centre, out=x, casting="unsafe")

    used, limit = np.count_nonzero(rows.weight), setting["max_exact_rows"]
    approximate = limit is not None and used > limit
    if approximate:
        rank = int(np.clip(np.sqrt(LOW_RANK_WORK / used / (rows.classes - 1)), 16, 512))
        solutions = _approximate(rows, x, pairs, kernel, setting, rank)
    else:
        solutions = _exact(
            x, pairs, kernel, setting, previous and previous.warm, largest_pair(rows.y)
        )
    if name == "linear":
        weights = [s.beta @ x[pair.at] for pair, s in zip(pairs, solutions, strict=True)]
        biases = [s.bias - w @ centre for s, w in zip(solutions, weights, strict=True)]
        model = planes(rows.classes, weights, biases)
    else:
        model = _expansion(rows, x, centre, kernel, pairs, solutions)
    result = summary(model, pairs, solutions)
    if approximate:
        return replace(result, facts=result.facts | {"rank": rank})
    shares = [s.beta / (cost * p.weight * p.sign) for p, s in zip(pairs, solutions, strict=True)]
    return replace(result, warm=list(zip(shares, (s.beta for s in solutions), strict=True)))


def _warm_start(previous: tuple[np.ndarray, np.ndarray] | None, bound: np.ndarray) -> np.ndarray:
    """Scale the last solution to the new box, unless none of it was held back by the old one."""
    if not previous:
        return np.zeros(len(bound))
    share, beta = previous
    return beta if share.max() < 1 and (np.abs(beta) <= np.abs(bound)).all() else share * bound


def _expansion(
    rows: Rows,
    x: np.ndarray,
    centre: np.ndarray,
    kernel: Kernel,
    pairs: list[Duel],
    solutions: list[dual.Solution],
) -> Model:
    """Each support vector once, with a coefficient against each of the other classes."""
    found = [
        (p.at[s.beta != 0], s.beta[s.beta != 0]) for p, s in zip(pairs, solutions, strict=True)
    ]
    support = np.unique(np.concatenate([at for at, _ in found]))
    coef = np.zeros((len(support), rows.classes - 1))
    for pair, (at, beta) in zip(pairs, found, strict=True):
        opponent = np.where(rows.y[at] == pair.first, pair.second - 1, pair.first)
        coef[np.searchsorted(support, at), opponent] = beta
    arrays = {
        "support": x[support].astype(float),
        "coef": coef,
        "owner": rows.y[support],
        "bias": np.array([s.bias for s in solutions]),
        "centre": centre,
        "gamma": np.array(kernel.gamma),
        "coef0": np.array(kernel.coef0),
    }
    return Model(Form(rows.classes, duels=True, kernel_degree=kernel.degree), arrays)
