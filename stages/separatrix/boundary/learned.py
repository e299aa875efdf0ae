"""A curved surface learned from the training rows.

An encoder places a row by its values and the models' probabilities for it, never its label. A
decoder turns a point back into inputs. They are trained so that the decoded row is near the
original and gets the same answers from the real models.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array, lax

from separatrix.boundary.surfaces import Surface, standardiser
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.scorer import Formula
from separatrix.records.features import Feature, snapped, spans
from separatrix.solvers.network.layers import forward, glorot
from separatrix.solvers.runtime import OWN_SUMS, compiled, on_host
from separatrix.tasks.probability import softmax

STEPS = 2000
BATCH = 128
HIDDEN = 64
ROWS = 6000  # a small table is made up to this many with jittered copies
BLUR = 0.015  # points are shaken by about a pixel or two, so that rows sit clear of the boundaries
KERNEL_WORK = 1e10  # multiplications spent on training through a kernel model
ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))


def _one_hot(x: Array, blocks: tuple[tuple[int, int], ...]) -> Array:
    """Categories snapped as on the map, with gradients passed straight through."""
    if not blocks:
        return x
    width = max(stop - start for start, stop in blocks)
    members = np.array(
        [np.minimum(np.arange(start, start + width), stop - 1) for start, stop in blocks]
    )
    group = np.full(x.shape[1], -1)
    group[members] = np.arange(len(blocks))[:, None]
    fixed = lax.stop_gradient(x)
    hard = fixed >= fixed[:, members].max(axis=2)[:, group]
    return x + jnp.where(group >= 0, hard - fixed, 0)


@compiled("formulas", "blocks", options=OWN_SUMS)
def _train(
    networks: Any,
    tables: tuple[Array, ...],
    scaling: tuple[Array, Array],
    models: Any,
    plan: tuple[Array, ...],
    formulas: tuple[Formula, ...],
    blocks: tuple[tuple[int, int], ...],
) -> Any:
    """`formulas` are without their arrays, which `models` has, each with its scale and offsets."""
    centre, unit = scaling

    def disagreement(formula: Formula, model: Any, x: Array, wanted: Array) -> Array:
        arrays, scale, offsets = model
        logits = (scale * formula.function(arrays, x, formula.shape) + offsets).T
        return -jnp.mean(jnp.sum(wanted.T * jax.nn.log_softmax(logits, axis=0), axis=0))

    def loss(networks: Any, rows: Array, noise: Array, with_costly: Array) -> Array:
        seen, wanted = (table[rows] for table in tables)
        points = forward(networks[0], seen, "relu")
        z = forward(networks[1], points + noise, "relu")
        x = _one_hot(z * unit + centre, blocks)
        total = 0.5 * jnp.mean((z - seen[:, : len(unit)]) ** 2) + 0.01 * jnp.mean(points**2)
        for i, (formula, model) in enumerate(zip(formulas, models, strict=True)):
            term = partial(disagreement, formula, model, wanted=wanted[:, i])
            if not formula.costly:
                total += term(x)
                continue
            # Only the slope is carried out of the branch, which keeps the skipped steps cheap.
            slope = lax.cond(with_costly, jax.grad(term), jnp.zeros_like, lax.stop_gradient(x))
            total += jnp.vdot(slope, x)
        return total

    def step(state: Any, planned: tuple[Array, ...]) -> tuple[Any, None]:
        (networks, moments), (rate, *rest) = state, planned
        update, moments = ADAM.update(jax.grad(loss)(networks, *rest), moments)
        return (jax.tree.map(lambda a, change: a - rate * change, networks, update), moments), None

    return lax.scan(step, (networks, ADAM.init(networks)), plan)[0][0]


def _single(tree: Any) -> Any:
    return jax.tree.map(
        lambda a: np.asarray(a, np.float32 if np.asarray(a).dtype.kind == "f" else None), tree
    )


def _offsets(model: Classifier[Any]) -> np.ndarray:
    """What calibration and decision add to the scaled scores, in the order of the scorer's outputs."""
    merits = model.decision.merits(np.array(model.calibration.intercepts))
    return np.asarray(merits[np.argsort(model.order)])


def learn(
    features: Sequence[Feature], x: np.ndarray, models: Sequence[Classifier[Any]], seed: int
) -> Surface:
    rng, (centre, unit) = np.random.default_rng(seed), standardiser(features, x)
    if len(x) < ROWS:
        # Blends with other rows reach the thin regions where the models disagree.
        own, other = (x[rng.integers(len(x), size=ROWS - len(x))] for _ in range(2))
        jitter = 0.5 * rng.random((len(own), 1)) ** 2 * (other - own) + 0.1 * unit * rng.normal(
            size=own.shape
        )
        x = np.concatenate([x, snapped(features, own + jitter)])
    # In the order in which each model has its outputs, which the training loop sees.
    formulas = [model.scorer.formula() for model in models]
    arrays = [
        (f.arrays, m.calibration.scale, _offsets(m)) for f, m in zip(formulas, models, strict=True)
    ]

    def view(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the encoder sees, and the answers to keep: probabilities pushed toward the winner."""
        scores = np.stack(
            [
                scale * m.scorer.scores(x) + offsets
                for m, (_, scale, offsets) in zip(models, arrays, strict=True)
            ],
            axis=1,
        )
        wanted = softmax(20 * scores)
        return np.hstack([(x - centre) / unit, 3 * wanted.reshape(len(x), -1)]), wanted

    seen, wanted = view(x)
    kernel_cost = BATCH * sum(
        m.scorer.cost for m, f in zip(models, formulas, strict=True) if f.costly
    )
    costly = int(np.clip(KERNEL_WORK / max(kernel_cost, 1), 50, STEPS))
    through = np.linspace(0, 1, STEPS)
    plan = (
        0.008 * np.minimum(20 * through + 0.05, 1.02 - through),
        rng.integers(len(x), size=(STEPS, BATCH)),
        BLUR * rng.normal(size=(STEPS, BATCH, 2)),
        np.arange(STEPS) >= STEPS - costly,
    )
    start = [
        glorot(sizes, rng, float)
        for sizes in ([seen.shape[1], HIDDEN, HIDDEN, 2], [2, *[HIDDEN] * 4, x.shape[1]])
    ]
    blocks = tuple(
        (s.start, s.stop) for f, s in zip(features, spans(features), strict=True) if not f.numeric
    )
    arguments = _single((start, (seen, wanted), (centre, unit), arrays, plan))
    bare = tuple(formula._replace(arrays=None) for formula in formulas)
    encoder, decoder = on_host(_train(*arguments, formulas=bare, blocks=blocks))

    # Rows crowd in the middle and straggle outside; an inverse sinh evens out the room they get.
    low, middle, high = np.quantile(forward(encoder, seen[:ROWS], "relu"), [0.2, 0.5, 0.8], axis=0)
    reach = np.maximum(high - low, 1e-6) / 2.5

    def place(x: np.ndarray) -> np.ndarray:
        return np.asarray(np.arcsinh((forward(encoder, view(x)[0], "relu") - middle) / reach))

    def inputs(points: np.ndarray) -> np.ndarray:
        points = np.sinh(points) * reach + middle
        return snapped(
            features, forward(decoder, points.astype(np.float32), "relu") * unit + centre
        )

    return Surface("learned", place, inputs)
