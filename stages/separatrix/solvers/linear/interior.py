"""The linear SVM by a primal-dual interior-point method with Mehrotra's corrector.

Minimise ½‖w‖² + Σ costᵢ max(0, 1 − yᵢ(w·xᵢ + b)). Eliminating the per-row variables leaves one
features × features Cholesky factorisation a step.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.scipy.linalg import cho_factor, cho_solve

from separatrix.solvers.runtime import TIGHT_LOOPS, Status, compiled, on_host, pad

TILE = 4096


class Point(NamedTuple):
    plane: Array  # w, then b
    alpha: Array
    surplus: Array  # margin above 1
    hinge: Array  # margin short of 1


class Plane(NamedTuple):
    weights: np.ndarray
    bias: float
    alpha: np.ndarray
    objective: float  # the dual's value
    gap: float
    steps: int
    status: Status


def weighted_gram(z: Array, weight: Array) -> Array:
    """Z diag(weight) Zᵀ; for many rows a tile at a time, so that no second copy of Z exists."""
    rows = TILE if len(weight) % TILE == 0 else len(weight)

    def add(i: Array, total: Array) -> Array:
        tile, part = (lax.dynamic_slice_in_dim(a, i * rows, rows, axis=-1) for a in (z, weight))
        return total + (tile * part) @ tile.T

    return lax.fori_loop(0, len(weight) // rows, add, jnp.zeros((len(z), len(z))))


@compiled(options=TIGHT_LOOPS)
def _solve(z: Array, cost: Array, alpha: Array, tol: Array, limit: Array) -> tuple:
    """`z` has a column y·(x, 1) for each row; padding has zero cost. `alpha` is inside its box, y·α = 0."""
    real = cost > 0
    box, count = jnp.where(real, cost, 1.0), 2 * real.sum()
    penalised = jnp.ones(len(z)).at[-1].set(0)

    def slack(q: Point) -> Array:
        """Complementarity, which equals the duality gap once the equations hold."""
        return jnp.sum(real * (q.alpha * q.surplus + (box - q.alpha) * q.hinge))

    def advance(p: Point, margin: Array, pull: Array) -> Point:
        room = box - p.alpha
        inverse_alpha, inverse_room = 1 / p.alpha, 1 / room
        theta = real / (p.surplus * inverse_alpha + p.hinge * inverse_room)
        system = weighted_gram(z, theta)
        factor = cho_factor(system + jnp.diag(penalised + 1e-14 * jnp.diag(system)))

        def direction(low: Array, high: Array) -> tuple[Point, Array]:
            """Newton's step toward α·surplus = low and room·hinge = high, and how far it may go."""
            residual = 1 - margin + low * inverse_alpha - high * inverse_room
            plane = cho_solve(factor, z @ (theta * residual) + pull - penalised * p.plane)
            alpha = theta * (residual - plane @ z)
            surplus = real * ((low - p.surplus * alpha) * inverse_alpha - p.surplus)
            hinge = real * ((high + p.hinge * alpha) * inverse_room - p.hinge)
            in_box = jnp.maximum(-alpha * inverse_alpha, alpha * inverse_room)
            in_cone = jnp.maximum(-surplus / p.surplus, -hinge / p.hinge)
            reach = 1 / jnp.maximum(jnp.max(jnp.maximum(in_box, in_cone)), 1)
            return Point(plane, alpha, surplus, hinge), reach

        def moved(d: Point, length: Array) -> Point:
            return Point(*(a + length * b for a, b in zip(p, d, strict=True)))

        d, reach = direction(jnp.zeros(()), jnp.zeros(()))
        target = slack(p) / count * (slack(moved(d, reach)) / slack(p)) ** 3
        d, reach = direction(target - d.alpha * d.surplus, target + d.alpha * d.hinge)
        return moved(d, 0.995 * reach)

    def step(state: tuple) -> tuple:
        p, best, steps, idle = state
        margin, pull = p.plane @ z, z @ (real * p.alpha)
        primal = jnp.sum(penalised * p.plane**2) / 2 + cost @ jnp.maximum(1 - margin, 0)
        dual = jnp.sum(real * p.alpha) - jnp.sum(penalised * pull**2) / 2
        better = primal - dual < best[3]
        best = lax.cond(better, lambda: (p.plane, p.alpha, dual, primal - dual), lambda: best)
        # Early on the gap may rise. Only once rounding holds it above the slack is that a stall.
        idle = jnp.where(better | (slack(p) > 0.1 * best[3]), 0, idle + 1)
        p = lax.cond(best[3] > tol * best[2], lambda: advance(p, margin, pull), lambda: p)
        return p, best, steps + 1, idle

    def unfinished(state: tuple) -> Array:
        _, best, steps, idle = state
        return (best[3] > tol * best[2]) & (steps <= limit) & (idle < 10)

    one = jnp.ones(len(cost))
    first = Point(jnp.zeros(len(z)), jnp.where(real, alpha, 0.5), one, 2 * one)
    nothing = (first.plane, first.alpha, jnp.zeros(()), jnp.array(jnp.inf))
    _, best, steps, _ = lax.while_loop(unfinished, step, (first, nothing, 0, 0))
    return *best, steps - 1


def solve(
    x: np.ndarray, y: np.ndarray, cost: np.ndarray, tol: float, max_steps: int, capacity: int
) -> Plane:
    """Stop at a duality gap of `tol` times the objective. `y` is ±1, with both present."""
    centre = x.mean(axis=0, dtype=float)
    z = pad(np.empty((0, capacity)), x.shape[1] + 1)
    z[-1, : len(x)] = y
    for at in range(0, len(x), TILE):
        rows = slice(at, min(at + TILE, len(x)))
        np.multiply((x[rows] - centre).T, y[rows], out=z[:-1, rows])
    totals = cost[y > 0].sum(), cost[y < 0].sum()
    start = 0.1 * cost * min(totals) / np.where(y > 0, *totals)
    plane, alpha, objective, gap, steps = on_host(
        _solve(z, pad(cost, capacity), pad(start, capacity), tol, max_steps)
    )
    ending = Status.OUT_OF_STEPS if steps >= max_steps else Status.STALLED
    return Plane(
        plane[:-1],
        float(plane[-1] - plane[:-1] @ centre),
        # The method never reaches a bound; rows clear of the margin have α = 0 at the optimum.
        np.where((plane @ z)[: len(x)] < 1.005, alpha[: len(x)], 0),
        float(objective),
        float(gap),
        int(steps),
        Status.CONVERGED if gap <= tol * objective else ending,
    )
