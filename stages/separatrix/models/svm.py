"""The support vector machine family: one two-class machine for each pair of classes."""

from dataclasses import replace
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np

from separatrix.models.family import Family, Fit, Grid, Rows, Setting, float_type, grid
from separatrix.models.model import Form, Model
from separatrix.solvers import dual, interior, low_rank, small_duals
from separatrix.solvers.kernels import Kernel, natural_gamma
from separatrix.solvers.runtime import Status, worst
from separatrix.solvers.textbook_hinge import hinge_descent
from separatrix.threads import in_threads

INTERIOR_STEPS = 500
LOW_RANK_WORK = 1.3e10  # rows × rank², summed over the pairs: about half a second a step


class Duel(NamedTuple):
    """The rows of two classes."""

    first: int
    second: int
    at: np.ndarray  # row numbers
    sign: np.ndarray  # +1 for the first class
    weight: np.ndarray

    @property
    def one_sided(self) -> bool:
        """A fold may lack a rare class; whichever class is present then wins everywhere."""
        return abs(self.sign.sum()) == len(self.sign)

    def of(self, x: np.ndarray) -> np.ndarray:
        return x if len(self.at) == len(x) else x[self.at]

    def walkover(self) -> dual.Solution:
        bias = float(np.sign(self.sign.sum()))
        return dual.Solution(np.zeros(len(self.at)), bias, 0.0, 0.0, 0, Status.CONVERGED)


def duels(rows: Rows) -> list[Duel]:
    members = [np.flatnonzero((rows.y == c) & (rows.weight > 0)) for c in range(rows.classes)]
    result = []
    for first, second in combinations(range(rows.classes), 2):
        at = np.sort(np.concatenate([members[first], members[second]]), kind="stable")
        result.append(Duel(first, second, at, (rows.y[at] == first) * 2.0 - 1, rows.weight[at]))
    return result


def largest_pair(y: np.ndarray) -> int:
    return int(np.sort(np.bincount(y))[-2:].sum())


def fit(rows: Rows, setting: Setting, previous: Fit | None = None) -> Fit:
    pairs = duels(rows)
    if setting["solver"] == "textbook":
        return _textbook(rows, pairs, setting)
    width, largest = rows.x.shape[1], largest_pair(rows.y)
    if setting["kernel"] == "linear" and (width <= 60 or width <= min(largest / 12, 1000)):
        return _interior(rows, pairs, setting)
    return _kernel(rows, pairs, setting, previous)


def _summary(model: Model, pairs: list[Duel], solutions: list[dual.Solution]) -> Fit:
    supports = [pair.at[s.beta != 0] for pair, s in zip(pairs, solutions, strict=True)]
    support = np.flatnonzero(np.bincount(np.concatenate(supports)))
    facts = {key: sum(getattr(s, key) for s in solutions) for key in ("steps", "objective", "gap")}
    facts["support_vectors"] = len(support)
    return Fit(model, worst(s.status for s in solutions), facts, support=support)


def _planes(classes: int, weights: list[np.ndarray], biases: list[float]) -> Model:
    return Model(Form(classes, duels=True), {"w0": np.array(weights).T, "b0": np.array(biases)})


def _room(rows: int, largest: int) -> int:
    """The interior-point solver works on its padding too, so much smaller pairs get a second size."""
    return dual.capacity_for(largest // 4 if largest > 8192 and rows <= largest // 4 else largest)


def _interior(rows: Rows, pairs: list[Duel], setting: Setting) -> Fit:
    largest, limit = largest_pair(rows.y), setting["max_steps"] or INTERIOR_STEPS

    def solve(pair: Duel) -> tuple[np.ndarray, dual.Solution]:
        if pair.one_sided:
            return np.zeros(rows.x.shape[1]), pair.walkover()
        x = pair.of(rows.x)
        cost, room = setting["C"] * pair.weight, _room(len(x), largest)
        plane = interior.solve(x, pair.sign, cost, setting["tol"] / 100, limit, room)
        return plane.weights, dual.Solution(plane.alpha * pair.sign, plane.bias, *plane[3:])

    weights, solutions = map(list, zip(*in_threads(solve, pairs), strict=True))
    return _summary(_planes(rows.classes, weights, [s.bias for s in solutions]), pairs, solutions)


def _sample(rows: Rows, limit: int, seed: int) -> np.ndarray:
    """About `limit` rows, with rare classes kept whole."""
    used = rows.weight > 0
    counts = np.maximum(np.bincount(rows.y[used], minlength=rows.classes), 1)
    share = np.maximum(limit / used.sum(), limit / (4 * rows.classes) / counts)
    return used & (np.random.default_rng(seed).random(len(used)) < share[rows.y])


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
    sampled = _sample(rows, limit, setting["seed"])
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
            rank, allowed, _room(len(beta), largest), setting["max_steps"] or INTERIOR_STEPS
        )
        return low_rank.refit(problem, kernel, first, setting["tol"], budget)

    return in_threads(refit, range(len(pairs)))


def _kernel(rows: Rows, pairs: list[Duel], setting: Setting, previous: Fit | None) -> Fit:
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
    model = _expansion(rows, x, centre, kernel, pairs, solutions)
    if name == "linear":
        weights = [s.beta @ x[pair.at] for pair, s in zip(pairs, solutions, strict=True)]
        biases = [s.bias - w @ centre for s, w in zip(solutions, weights, strict=True)]
        model = _planes(rows.classes, weights, biases)
    result = _summary(model, pairs, solutions)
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


def _textbook(rows: Rows, pairs: list[Duel], setting: Setting) -> Fit:
    rate, epochs = setting["textbook_rate"], setting["textbook_epochs"]
    room, dtype = largest_pair(rows.y), float_type(setting)
    results = in_threads(
        lambda p: hinge_descent(rows.x[p.at], p.sign, p.weight, rate, epochs, room, dtype), pairs
    )
    model = _planes(rows.classes, [w[:-1] for w, _ in results], [-w[-1] for w, _ in results])
    violations = np.sum([counts for _, counts in results], axis=0)
    # The method has no test of optimality: it ends when its epochs do.
    curve = {"step": np.arange(1, epochs + 1), "violations": violations}
    return Fit(model, Status.OUT_OF_STEPS, {"steps": epochs}, curve)


def grids(section: Setting, x: np.ndarray) -> list[Grid]:
    if section["solver"] == "textbook":
        return [Grid(section, {}, {})]
    base = natural_gamma(x)
    gammas = [float(f"{base * 10 ** (power / 2):.2g}") for power in range(-2, 3)]
    keys = {"linear": ["C"], "rbf": ["gamma", "C"], "poly": ["degree", "gamma", "coef0", "C"]}
    auto: dict[str, dict[str, tuple[list[float], float]]] = {
        "linear": {"C": ([0.01, 0.1, 1.0, 10.0], 10)},
        "rbf": {"C": ([0.1, 1.0, 10.0, 100.0], 10), "gamma": (gammas, 10**0.5)},
        "poly": {"C": ([0.1, 1.0, 10.0], 10), "gamma": (gammas[1:3], 10**0.5)},
    }
    kernels = section["kernel"] if isinstance(section["kernel"], list) else [section["kernel"]]
    return [grid(section | {"kernel": k}, ["kernel", *keys[k]], auto[k]) for k in kernels]


def complexity(setting: Setting) -> tuple[float, ...]:
    if setting["solver"] == "textbook":
        return ()
    if setting["kernel"] == "linear":
        return 0, setting["C"]
    # A wide kernel needs a large C to bend at all, so the product measures flexibility.
    degree = setting["degree"] if setting["kernel"] == "poly" else 1
    return degree, setting["C"] * setting["gamma"] ** 2, setting["C"]


SVM = Family("svm", fit, grids, complexity, path="C")
