"""The linear SVM by a primal-dual interior-point method with Mehrotra's corrector.

Minimise ½‖w‖² + Σ costᵢ max(0, 1 − yᵢ(w·xᵢ + b)). Eliminating the per-row variables leaves one
features × features Cholesky factorisation a step.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.scipy.linalg import cho_factor, cho_solve

from separatrix.solvers.runtime import Status, compiled, on_host, pad

TILE = 1024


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
    """Zᵀ diag(weight) Z, a tile at a time so that no second copy of Z exists."""
    rows = min(TILE, len(z))

    def add(total: Array, tile: tuple[Array, Array]) -> tuple[Array, None]:
        return total + (tile[0].T * tile[1]) @ tile[0], None

    tiles = z.reshape(-1, rows, z.shape[1]), weight.reshape(-1, rows)
    return lax.scan(add, jnp.zeros((z.shape[1],) * 2), tiles)[0]


@compiled()
def _solve(z: Array, cost: Array, alpha: Array, tol: Array, limit: Array) -> tuple:
    """`z` holds y·(x, 1), with zero cost on padding; `alpha` is inside its box with y·α = 0."""
    real = cost > 0
    box, count = jnp.where(real, cost, 1.0), 2 * real.sum()
    penalised = jnp.ones(z.shape[1]).at[-1].set(0)

    def advance(p: Point, margin: Array, pull: Array) -> Point:
        room = box - p.alpha
        inverse_alpha, inverse_room = 1 / p.alpha, 1 / room
        theta = real / (p.surplus * inverse_alpha + p.hinge * inverse_room)
        system = weighted_gram(z, theta)
        factor = cho_factor(system + jnp.diag(penalised + 1e-14 * jnp.diag(system)))

        def direction(low: Array, high: Array) -> tuple[Point, Array]:
            """Newton's step toward α·surplus = low and room·hinge = high, and how far it may go."""
            residual = 1 - margin + low * inverse_alpha - high * inverse_room
            plane = cho_solve(factor, (theta * residual) @ z + pull - penalised * p.plane)
            alpha = theta * (residual - z @ plane)
            surplus = real * ((low - p.surplus * alpha) * inverse_alpha - p.surplus)
            hinge = real * ((high + p.hinge * alpha) * inverse_room - p.hinge)
            in_box = jnp.maximum(-alpha * inverse_alpha, alpha * inverse_room)
            in_cone = jnp.maximum(-surplus / p.surplus, -hinge / p.hinge)
            reach = 1 / jnp.maximum(jnp.max(jnp.maximum(in_box, in_cone)), 1)
            return Point(plane, alpha, surplus, hinge), reach

        def moved(d: Point, length: Array) -> Point:
            return Point(*(a + length * b for a, b in zip(p, d, strict=True)))

        def slack(q: Point) -> Array:
            return jnp.sum(real * (q.alpha * q.surplus + (box - q.alpha) * q.hinge)) / count

        d, reach = direction(jnp.zeros(()), jnp.zeros(()))
        target = slack(p) * (slack(moved(d, reach)) / slack(p)) ** 3
        d, reach = direction(target - d.alpha * d.surplus, target + d.alpha * d.hinge)
        return moved(d, 0.995 * reach)

    def step(state: tuple) -> tuple:
        p, best, steps, idle = state
        margin, pull = z @ p.plane, (real * p.alpha) @ z
        primal = jnp.sum(penalised * p.plane**2) / 2 + cost @ jnp.maximum(1 - margin, 0)
        dual = jnp.sum(real * p.alpha) - jnp.sum(penalised * pull**2) / 2
        better = primal - dual < best[3]
        best = lax.cond(better, lambda: (p.plane, p.alpha, dual, primal - dual), lambda: best)
        p = lax.cond(best[3] > tol * best[2], lambda: advance(p, margin, pull), lambda: p)
        return p, best, steps + 1, jnp.where(better, 0, idle + 1)

    def unfinished(state: tuple) -> Array:
        _, best, steps, idle = state
        return (best[3] > tol * best[2]) & (steps <= limit) & (idle < 15)

    one = jnp.ones(len(z))
    first = Point(jnp.zeros(z.shape[1]), jnp.where(real, alpha, 0.5), one, 2 * one)
    nothing = (first.plane, first.alpha, jnp.zeros(()), jnp.array(jnp.inf))
    _, best, steps, _ = lax.while_loop(unfinished, step, (first, nothing, 0, 0))
    return *best, steps - 1


def solve(
    x: np.ndarray, y: np.ndarray, cost: np.ndarray, tol: float, max_steps: int, capacity: int
) -> Plane:
    """Stop at a duality gap of `tol` times the objective. `y` is ±1, with both present."""
    centre = x.mean(axis=0, dtype=float)
    z = pad(np.empty((0, x.shape[1] + 1)), capacity)
    np.subtract(x, centre, out=z[: len(x), :-1])
    z[: len(x), -1] = 1
    z[: len(x)] *= y[:, None]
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
        np.where((z @ plane)[: len(x)] < 1.005, alpha[: len(x)], 0),
        float(objective),
        float(gap),
        int(steps),
        Status.CONVERGED if gap <= tol * objective else ending,
    )
