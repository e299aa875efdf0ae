"""The forward pass of stacked affine layers, for NumPy and JAX arrays alike."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Layers = Sequence[tuple[Any, Any]]  # (inputs × outputs weights, biases), first layer first


def forward(layers: Layers, x: Any, activation: str) -> Any:
    xp = x.__array_namespace__()
    for weights, bias in layers[:-1]:
        x = x @ weights + bias
        if activation == "relu":
            x = x * (x > 0)
        else:
            # The sigmoid as a tanh cannot overflow.
            x = xp.tanh(x) if activation == "tanh" else 0.5 + 0.5 * xp.tanh(0.5 * x)
    return x @ layers[-1][0] + layers[-1][1]


def glorot(sizes: Sequence[int], rng: np.random.Generator, dtype: type) -> Layers:
    """Random weights and biases, uniform within ±√(6 / (inputs + outputs))."""
    layers = []
    for inputs, outputs in pairwise(sizes):
        drawn = rng.uniform(-1, 1, (inputs + 1, outputs)) * np.sqrt(6 / (inputs + outputs))
        layers.append((drawn[:-1].astype(dtype), drawn[-1].astype(dtype)))
    return layers
