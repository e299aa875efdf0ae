"""The linear SVM by a primal-dual interior-point method with Mehrotra's corrector.

Minimise ½‖w‖² + Σ costᵢ max(0, neededᵢ − yᵢ(w·xᵢ + b)), where the margin needed is 1 for classes.
Eliminating the per-row variables leaves one
features × features Cholesky factorisation a step. The axis `inputs` is the features, then the bias.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.scipy.linalg import cho_factor, cho_solve

from separatrix.solvers.products import row_products, weighted_rows
from separatrix.solvers.runtime import TIGHT_LOOPS, Status, compiled, ending, on_host, pad
from separatrix.solvers.shapes import Float, Int

TILE = 4096
PATIENCE = 10  # steps without a better gap before the solver gives up


class Point(NamedTuple):
    """The primal and dual variables, or a direction in which to move them."""

    plane: Float[Array, " inputs"]
    alpha: Float[Array, " rows"]
    surplus: Float[Array, " rows"]  # margin above that needed
    hinge: Float[Array, " rows"]  # margin short of it


class Box(NamedTuple):
    """The limits 0 ≤ α ≤ top. Padding gets a box too, so that nothing divides by zero."""

    top: Float[Array, " rows"]
    real: Array  # rows: false for padding


class Best(NamedTuple):
    """The point with the smallest duality gap so far."""

    plane: Float[Array, " inputs"]
    alpha: Float[Array, " rows"]
    objective: Float[Array, ""]  # the dual's value
    gap: Float[Array, ""]


class State(NamedTuple):
    point: Point
    best: Best
    visited: Int[Array, ""]  # points measured, the start included
    idle: Int[Array, ""]  # steps in a row that led nowhere


class Plane(NamedTuple):
    weights: Float[np.ndarray, " features"]
    bias: float
    alpha: Float[np.ndarray, " rows"]
    objective: float  # the dual's value
    gap: float
    steps: int
    status: Status


def _weighted_gram(
    signed: Float[Array, "inputs rows"], weight: Float[Array, " rows"]
) -> Float[Array, "inputs inputs"]:
    """Z diag(weight) Zᵀ; for many rows a tile at a time, so that no second copy of Z exists."""
    inputs, rows = signed.shape
    size = TILE if rows % TILE == 0 else rows

    def add_tile(i: Array, total: Array) -> Array:
        tile = lax.dynamic_slice_in_dim(signed, i * size, size, axis=1)
        tile_weight = lax.dynamic_slice_in_dim(weight, i * size, size)
        return total + (tile * tile_weight[None]) @ tile.T

    return lax.fori_loop(0, rows // size, add_tile, jnp.zeros((inputs, inputs), signed.dtype))


def _penalised(signed: Float[Array, "inputs rows"]) -> Float[Array, " inputs"]:
    """One for each weight, and zero for the bias."""
    return jnp.ones(len(signed), signed.dtype).at[-1].set(0)


def _slack(point: Point, box: Box) -> Float[Array, ""]:
    """Complementarity, which equals the duality gap once the equations hold."""
    room = box.top - point.alpha
    return jnp.sum(box.real * (point.alpha * point.surplus + room * point.hinge))


def _moved(point: Point, direction: Point, length: Float[Array, ""]) -> Point:
    return jax.tree.map(lambda value, change: value + length * change, point, direction)


def _advance(
    point: Point,
    signed: Float[Array, "inputs rows"],
    box: Box,
    shortfall: Float[Array, " rows"],
    dual_plane: Float[Array, " inputs"],
) -> Point:
    """One predictor and one corrector, from the same factorisation."""
    penalised = _penalised(signed)
    inverse_alpha = 1 / point.alpha
    inverse_room = 1 / (box.top - point.alpha)
    row_weight = box.real / (point.surplus * inverse_alpha + point.hinge * inverse_room)
    system = _weighted_gram(signed, row_weight)
    factor = cho_factor(system + jnp.diag(penalised + 1e-14 * jnp.diag(system)))

    def newton(low: Array | float, high: Array | float) -> tuple[Point, Array]:
        """The direction toward α·surplus = low and room·hinge = high, and how far it may go."""
        residual = shortfall + low * inverse_alpha - high * inverse_room
        right_side = (
            row_products(signed, row_weight * residual) + dual_plane - penalised * point.plane
        )
        plane = cho_solve(factor, right_side)
        alpha = row_weight * (residual - weighted_rows(plane, signed))
        surplus = box.real * ((low - point.surplus * alpha) * inverse_alpha - point.surplus)
        hinge = box.real * ((high + point.hinge * alpha) * inverse_room - point.hinge)
        # The share of the way to its bound that a whole step would take each variable.
        toward_box = jnp.maximum(-alpha * inverse_alpha, alpha * inverse_room)
        toward_zero = jnp.maximum(-surplus / point.surplus, -hinge / point.hinge)
        reach = 1 / jnp.maximum(jnp.max(jnp.maximum(toward_box, toward_zero)), 1)
        return Point(plane, alpha, surplus, hinge), reach

    predictor, reach = newton(0.0, 0.0)
    slack = _slack(point, box)
    shrinkage = _slack(_moved(point, predictor, reach), box) / slack
    target = slack / (2 * box.real.sum()) * shrinkage**3
    corrector, reach = newton(
        target - predictor.alpha * predictor.surplus, target + predictor.alpha * predictor.hinge
    )
    return _moved(point, corrector, 0.995 * reach)


def minimise(
    signed: Float[Array, "inputs rows"],
    cost: Float[Array, " rows"],
    start: Float[Array, " rows"],
    tol: Float[Array, ""],
    max_steps: Int[Array, ""],
    needed: Float[Array, " rows"] | float = 1.0,
) -> tuple[Best, Int[Array, ""]]:
    """The best point found, and the steps taken.

    `signed` has a column y·(x, 1) for each row, and padding has zero cost. `start` is an α strictly
    inside its box, with y·α = 0.
    """
    real = cost > 0
    box = Box(jnp.where(real, cost, 1.0), real)
    penalised = _penalised(signed)

    def gap_is_open(best: Best) -> Array:
        return best.gap > tol * best.objective

    def unfinished(state: State) -> Array:
        return gap_is_open(state.best) & (state.visited <= max_steps) & (state.idle < PATIENCE)

    def step(state: State) -> State:
        point = state.point
        shortfall = needed - weighted_rows(point.plane, signed)
        dual_plane = row_products(signed, real * point.alpha)
        primal = jnp.sum(penalised * point.plane**2) / 2 + cost @ jnp.maximum(shortfall, 0)
        dual = jnp.sum(real * point.alpha * needed) - jnp.sum(penalised * dual_plane**2) / 2
        here = Best(point.plane, point.alpha, dual, primal - dual)
        better = here.gap < state.best.gap
        best = lax.cond(better, lambda: here, lambda: state.best)
        # Early on the gap may rise. Only once rounding holds it above the slack is that a stall.
        idle = jnp.where(better | (_slack(point, box) > 0.1 * best.gap), 0, state.idle + 1)
        following = lax.cond(
            gap_is_open(best),
            lambda: _advance(point, signed, box, shortfall, dual_plane),
            lambda: point,
        )
        return State(following, best, state.visited + 1, idle)

    ones = jnp.ones_like(cost)
    first = Point(jnp.zeros_like(penalised), jnp.where(real, start, 0.5), ones, 2 * ones)
    nothing = Best(
        first.plane, first.alpha, jnp.zeros((), cost.dtype), jnp.full((), jnp.inf, cost.dtype)
    )
    end = lax.while_loop(unfinished, step, State(first, nothing, jnp.array(0), jnp.array(0)))
    return end.best, end.visited - 1


_minimise = compiled(options=TIGHT_LOOPS)(minimise)


def _signed_columns(
    x: Float[np.ndarray, "rows features"],
    y: Float[np.ndarray, " rows"],
    centre: Float[np.ndarray, " features"],
    capacity: int,
) -> Float[np.ndarray, "inputs capacity"]:
    """y·(x − centre, 1) for each row, a tile at a time to spare a second copy of the table."""
    signed = pad(np.empty((0, capacity)), x.shape[1] + 1)
    signed[-1, : len(x)] = y
    for first in range(0, len(x), TILE):
        rows = slice(first, min(first + TILE, len(x)))
        np.multiply((x[rows] - centre).T, y[rows], out=signed[:-1, rows])
    return signed


def solve(
    x: Float[np.ndarray, "rows features"],
    y: Float[np.ndarray, " rows"],
    cost: Float[np.ndarray, " rows"],
    tol: float,
    max_steps: int,
    capacity: int,
    needed: Float[np.ndarray, " rows"],
) -> Plane:
    """Stop at a duality gap of `tol` times the objective. `y` is ±1, with both present."""
    centre = x.mean(axis=0, dtype=float)
    signed = _signed_columns(x, y, centre, capacity)
    # Both classes start with the same total of α.
    positive, negative = cost[y > 0].sum(), cost[y < 0].sum()
    start = 0.1 * cost * min(positive, negative) / np.where(y > 0, positive, negative)
    best, steps = on_host(
        _minimise(
            signed, pad(cost, capacity), pad(start, capacity), tol, max_steps, pad(needed, capacity)
        )
    )
    weights = best.plane[:-1]
    margin = (best.plane @ signed)[: len(x)]
    return Plane(
        weights=weights,
        bias=float(best.plane[-1] - weights @ centre),
        # The method never reaches a bound; rows clear of the margin have α = 0 at the optimum.
        alpha=np.where(margin < needed + 0.005, best.alpha[: len(x)], 0),
        objective=float(best.objective),
        gap=float(best.gap),
        steps=int(steps),
        status=ending(best.gap <= tol * best.objective, steps, max_steps),
    )
