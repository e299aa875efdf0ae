"""A curved surface for each model, learned from the training rows.

An encoder places a row by its values and the model's probabilities for it, never its label. A
decoder turns a point back into inputs. They are trained so that the decoded row is near the
original and gets the same probabilities from the real model, doubt included.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array, lax

from separatrix.boundary.surfaces import Surface, blends, standardiser
from separatrix.core.threads import in_threads
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.scorer import Formula
from separatrix.records.features import Feature, snapped, spans
from separatrix.solvers.network.layers import Layers, forward, glorot
from separatrix.solvers.runtime import OWN_SUMS, compiled, on_host
from separatrix.tasks.probability import softmax

STEPS = 250, 700  # on the widest tables, and on ordinary ones
STEP_INPUTS = 500_000  # steps times inputs
BATCH = 128
HIDDEN = 48
ROWS = 4000  # a small table is made up to this many with blends
BLENDED_CELLS = 4_000_000
BLUR = 0.01  # points are shaken by about a pixel, so that doubt is given more room than that
LIKENESS = 0.1  # the weight of the decoded row's values, against that of its probabilities
FLOOR = 1e-3  # the encoder does not tell apart probabilities smaller than this
MODEL_WORK = 4e9  # multiplications spent on training through each model
ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))

Blocks = tuple[tuple[int, int], ...]  # where each category's inputs start and stop


class Networks(NamedTuple):
    encoder: Layers
    decoder: Layers  # gives the inputs, then its own guess at the model's logits


class Scaling(NamedTuple):
    centre: Any
    unit: Any


class Traced(NamedTuple):
    """A model's arrays, with what turns its scores into merits."""

    arrays: Any
    scale: Any
    offsets: Any


class Examples(NamedTuple):
    seen: Any  # by the encoder: scaled inputs, then log probabilities
    wanted: Any  # probabilities


class Plan(NamedTuple):
    """An entry for each step."""

    rate: Any
    rows: Any
    noise: Any
    through: Any  # 1 + the place of the model to train through, or 0 for none


def _one_hot(x: Array, blocks: Blocks) -> Array:
    """Categories snapped as on the map."""
    if not blocks:
        return x
    width = max(stop - start for start, stop in blocks)
    members = np.array(
        [np.minimum(np.arange(start, start + width), stop - 1) for start, stop in blocks]
    )
    group = np.full(x.shape[1], -1)
    group[members] = np.arange(len(blocks))[:, None]
    # Whole rows are gathered many times faster than columns. Fused, each maximum is found anew.
    inputs = lax.optimization_barrier(x.T)
    tops = lax.optimization_barrier(inputs[members].max(axis=1))
    return jnp.where(group[:, None] >= 0, inputs >= tops[group], inputs).T


def _cross_entropy(logits: Array, wanted: Array) -> Array:
    return -jnp.mean(jnp.sum(wanted.T * jax.nn.log_softmax(logits.T, axis=0), axis=0))


def _model_slope(blocks: Blocks, formula: Formula, model: Traced, x: Array, wanted: Array) -> Array:
    """At the snapped inputs, and passed straight through the snapping."""

    def loss(x: Array) -> Array:
        scores = formula.function(model.arrays, x, formula.shape)
        return _cross_entropy(model.scale * scores + model.offsets, wanted)

    return jnp.asarray(jax.grad(loss)(_one_hot(x, blocks)))


@compiled("formulas", "blocks", options=OWN_SUMS)
def _train(
    networks: Networks,
    examples: Examples,
    scaling: Scaling,
    models: Sequence[Traced],
    plan: Plan,
    formulas: tuple[Formula, ...],
    blocks: Blocks,
) -> Networks:
    """It holds all the models, and `plan` picks one, so that their surfaces share one compiling.

    The decoder's own guess at the logits lays the classes out cheaply, before the real model is asked.
    """
    width = len(scaling.unit)
    slopes = [partial(_model_slope, blocks, *pair) for pair in zip(formulas, models, strict=True)]
    branches: list[Callable[..., Array]] = [lambda x, _: jnp.zeros_like(x), *slopes]

    def loss(networks: Networks, now: Plan) -> Array:
        seen, wanted = examples.seen[now.rows], examples.wanted[now.rows]
        points = forward(networks.encoder, seen, "relu")
        z, guess = jnp.split(forward(networks.decoder, points + now.noise, "relu"), [width], axis=1)
        x = z * scaling.unit + scaling.centre
        # Only the slope is carried out of the branch, which keeps the other branches free.
        slope = lax.switch(now.through, branches, lax.stop_gradient(x), wanted)
        unlike = LIKENESS * jnp.mean((z - seen[:, :width]) ** 2)
        sprawl = 0.005 * jnp.mean(points**2)
        return jnp.vdot(slope, x) + _cross_entropy(guess, wanted) + unlike + sprawl

    def step(state: Any, now: Plan) -> tuple[Any, None]:
        networks, moments = state
        update, moments = ADAM.update(jax.grad(loss)(networks, now), moments)
        networks = jax.tree.map(lambda value, change: value - now.rate * change, networks, update)
        return (networks, moments), None

    (networks, _), _ = lax.scan(step, (networks, ADAM.init(networks)), plan)
    return networks


def _single(tree: Any) -> Any:
    return jax.tree.map(
        lambda a: np.asarray(a, np.float32 if np.asarray(a).dtype.kind == "f" else None), tree
    )


def _offsets(model: Classifier[Any]) -> np.ndarray:
    """What calibration and decision add to the scaled scores, in the order of the scorer's outputs."""
    merits = model.decision.merits(np.array(model.calibration.intercepts))
    return np.asarray(merits[np.argsort(model.order)])


def _examples(model: Classifier[Any], x: np.ndarray, scaling: Scaling) -> Examples:
    """Probabilities are weighted as in the decision, so that the detail is kept at the boundary."""
    wanted = softmax(model.calibration.scale * model.scorer.scores(x) + _offsets(model))
    logs = np.log(wanted + FLOOR)
    inputs = (x - scaling.centre) / scaling.unit
    return Examples(np.hstack([inputs, logs - logs.mean(axis=1, keepdims=True)]), wanted)


def _plan(place: int, cost: int, x: np.ndarray, rng: np.random.Generator) -> Plan:
    """The last steps go through the model, as many as its cost allows."""
    steps = int(np.clip(STEP_INPUTS // x.shape[1], *STEPS))
    through = int(np.clip(MODEL_WORK / (BATCH * cost), 80, 0.7 * steps))
    progress = np.linspace(0, 1, steps)
    return Plan(
        rate=0.01 * np.minimum(20 * progress + 0.05, 1.02 - progress),
        rows=rng.integers(len(x), size=(steps, BATCH)),
        noise=BLUR * rng.normal(size=(steps, BATCH, 2)),
        through=np.where(np.arange(steps) < steps - through, 0, 1 + place),
    )


def _surface(
    features: Sequence[Feature],
    model: Classifier[Any],
    networks: Networks,
    scaling: Scaling,
    examples: Examples,
) -> Surface:
    # Rows crowd in the middle and straggle outside; an inverse sinh evens out the room they get.
    placed = forward(networks.encoder, examples.seen, "relu")
    low, middle, high = np.quantile(placed, [0.1, 0.5, 0.9], axis=0)
    reach = np.maximum(high - low, 1e-6) / 2

    def place(x: np.ndarray) -> np.ndarray:
        points = forward(networks.encoder, _examples(model, x, scaling).seen, "relu")
        return np.asarray(np.arcsinh((points - middle) / reach))

    def inputs(points: np.ndarray) -> np.ndarray:
        points = np.sinh(points) * reach + middle
        z = forward(networks.decoder, points.astype(np.float32), "relu")[:, : len(scaling.unit)]
        x = z * scaling.unit
        x += scaling.centre
        return snapped(features, x)

    return Surface("learned", place, inputs)


def learn(
    features: Sequence[Feature], x: np.ndarray, models: Sequence[Classifier[Any]], seed: int
) -> list[Surface]:
    rng, scaling = np.random.default_rng(seed), Scaling(*standardiser(features, x))
    made_up = min(ROWS, BLENDED_CELLS // x.shape[1]) - len(x)
    x = np.vstack([x[:ROWS], blends(features, x, made_up, rng)])
    formulas = [model.scorer.formula() for model in models]
    traced = [
        Traced(formula.arrays, model.calibration.scale, _offsets(model))
        for formula, model in zip(formulas, models, strict=True)
    ]
    bare = tuple(formula._replace(arrays=None) for formula in formulas)
    blocks = tuple(
        (s.start, s.stop) for f, s in zip(features, spans(features), strict=True) if not f.numeric
    )
    # All start alike, so that the models' maps tend to have their classes in the same places.
    outer = x.shape[1] + models[0].classes
    start = Networks(
        glorot([outer, HIDDEN, 2], rng, float), glorot([2, *[HIDDEN] * 3, outer], rng, float)
    )

    def learn_for(place: int) -> Surface:
        model = models[place]
        examples = _examples(model, x, scaling)
        plan = _plan(place, model.scorer.cost, x, np.random.default_rng(seed))
        arguments = _single((start, examples, scaling, traced, plan))
        networks = on_host(_train(*arguments, formulas=bare, blocks=blocks))
        return _surface(features, model, networks, scaling, examples)

    return in_threads(learn_for, range(len(models)))
