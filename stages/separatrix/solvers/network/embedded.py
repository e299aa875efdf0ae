"""A network whose first layer sees scaled inputs, and embeddings of numbers and of categories."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from separatrix.solvers.network.by_columns import forward_by_columns
from separatrix.solvers.network.layers import Layers
from separatrix.solvers.network.ramps import SAMPLE_ROWS, Ramps, cut, heights
from separatrix.solvers.shapes import Float, Int

NUMBER_SIZE = 3  # values in a number's embedding
MANY_LEVELS = 9  # a category with fewer keeps an input for each
# Inputs start faint, so that those which the labels do not call for stay so.
FIRST_SCALE = 0.3
FIRST_LEVEL_SPREAD = 0.1


class Wiring(NamedTuple):
    """Which way each input goes in. It is fixed before training."""

    direct: Int[np.ndarray, " direct"]  # all but the `levels`
    ramps: Ramps
    levels: Int[np.ndarray, " levels"]  # the one-hot inputs of the embedded categories
    owned: Float[np.ndarray, "levels values"]  # 1 where a value belongs to the level's category


class Weights(NamedTuple):
    scales: Float[Any, " direct"]
    numbers: Float[Any, "numbers size pieces"]
    number_scales: Float[Any, " numbers"]
    levels: Float[Any, "levels values"]
    layers: Layers


def one_hot_blocks(x: Float[np.ndarray, "rows features"]) -> list[range]:
    """Runs of neighbouring 0/1 inputs of which no row has more than one."""
    blocks: list[range] = []
    taken = np.zeros(len(x), bool)
    for place in np.flatnonzero(((x == 0) | (x == 1)).all(axis=0)).tolist():
        hot = x[:, place] == 1
        if blocks and blocks[-1].stop == place and not (taken & hot).any():
            blocks[-1] = range(blocks[-1].start, place + 1)
            taken |= hot
        else:
            blocks.append(range(place, place + 1))
            taken = hot
    return blocks


def wire(
    x: Float[np.ndarray, "rows features"], pieces: int, category_size: int, dtype: Any
) -> Wiring:
    """Either count may be 0, for no such embeddings."""
    blocks = one_hot_blocks(x[:: len(x) // SAMPLE_ROWS + 1]) if category_size else []
    wide = [block for block in blocks if len(block) >= max(MANY_LEVELS, category_size)]
    levels = np.array([place for block in wide for place in block], np.int32)
    categories = np.arange(len(wide))
    of_level = np.repeat(categories, np.array([len(block) for block in wide], int))
    owned = of_level[:, None] == np.repeat(categories, category_size)[None]
    direct = np.setdiff1d(np.arange(x.shape[1], dtype=np.int32), levels)
    return Wiring(direct, cut(x, pieces, dtype), levels, owned.astype(dtype))


def first_weights(
    wiring: Wiring,
    hidden: Sequence[int],
    guess: Float[np.ndarray, " outputs"],
    rng: np.random.Generator,
) -> Weights:
    """Random, with layers uniform within ±1/√inputs. The outputs start near `guess`."""
    dtype = wiring.owned.dtype
    count, pieces = wiring.ramps.slopes.shape
    used = np.count_nonzero(wiring.ramps.slopes, axis=1)[:, None, None]
    numbers = rng.normal(size=(count, NUMBER_SIZE, pieces)) * FIRST_SCALE / np.sqrt(used)
    levels = rng.normal(size=wiring.owned.shape) * FIRST_LEVEL_SPREAD
    width = len(wiring.direct) + wiring.owned.shape[1] + count * NUMBER_SIZE
    layers = []
    for inputs, outputs in pairwise([width, *hidden, len(guess)]):
        drawn = (rng.uniform(-1, 1, (inputs + 1, outputs)) / np.sqrt(inputs)).astype(dtype)
        layers.append((drawn[:-1], drawn[-1]))
    layers[-1] = layers[-1][0], guess.astype(dtype)
    return Weights(
        scales=np.full(len(wiring.direct), FIRST_SCALE, dtype),
        numbers=numbers.astype(dtype),
        number_scales=np.ones(count, dtype),
        levels=levels.astype(dtype),
        layers=layers,
    )


def outputs(
    weights: Weights, wiring: Wiring, x: Float[Array, "rows features"], activation: str
) -> Float[Array, "rows outputs"]:
    direct = x.T[wiring.direct] * weights.scales[:, None]
    categories = (weights.levels * wiring.owned).T @ x.T[wiring.levels]
    numbers = (weights.numbers @ heights(wiring.ramps, x)) * weights.number_scales[:, None, None]
    inputs = jnp.concatenate([direct, categories, numbers.reshape(-1, len(x))])
    return forward_by_columns(weights.layers, inputs, activation)


def flattened(weights: Weights, wiring: Wiring) -> tuple[np.ndarray, Layers]:
    """The same function with less to it: the numbers' embeddings, and plain layers.

    The first layer takes every input as it is, and then the embedded numbers. Scales and category
    embeddings are linear, so they multiply into it.
    """
    (first, bias), *later = weights.layers
    ends = np.cumsum([len(wiring.direct), wiring.owned.shape[1]])
    of_direct, of_categories, of_numbers = np.split(first, ends)
    of_inputs = np.empty((len(wiring.direct) + len(wiring.levels), len(bias)), first.dtype)
    of_inputs[wiring.direct] = weights.scales[:, None] * of_direct
    of_inputs[wiring.levels] = (weights.levels * wiring.owned) @ of_categories
    numbers = weights.numbers * weights.number_scales[:, None, None]
    return np.asarray(numbers), [(np.concatenate([of_inputs, of_numbers]), bias), *later]
