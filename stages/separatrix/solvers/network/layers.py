"""The forward pass of stacked affine layers, for NumPy and JAX arrays alike."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Layers = Sequence[tuple[Any, Any]]  # (inputs × outputs weights, biases), first layer first


def activate(x: Any, activation: str) -> Any:
    xp = x.__array_namespace__()
    if activation == "relu":
        return xp.maximum(x, 0) if xp is np else x * (x > 0)
    if activation == "tanh":
        return xp.tanh(x)
    return 0.5 + 0.5 * xp.tanh(0.5 * x)  # the sigmoid, in a form that cannot overflow


def affine(x: Any, weights: Any, bias: Any) -> Any:
    return x @ weights + bias[..., None, :]


def forward(layers: Layers, x: Any, activation: str, layer: Callable[..., Any] = affine) -> Any:
    """Rows × features to rows × outputs. A first axis on every array stacks several networks."""
    *hidden, last = layers
    for weights, bias in hidden:
        x = activate(layer(x, weights, bias), activation)
    return layer(x, *last)


def glorot(sizes: Sequence[int], rng: np.random.Generator, dtype: type) -> Layers:
    """Random weights and biases, uniform within ±√(6 / (inputs + outputs))."""
    layers = []
    for inputs, outputs in pairwise(sizes):
        drawn = rng.uniform(-1, 1, (inputs + 1, outputs)) * np.sqrt(6 / (inputs + outputs))
        layers.append((drawn[:-1].astype(dtype), drawn[-1].astype(dtype)))
    return layers
