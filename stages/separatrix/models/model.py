"""A fitted model of any family, as plain arrays, and its class scores.

The formulas take NumPy or JAX arrays. Small jobs run on NumPy, and so never pay to import JAX.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.threads import in_threads
from separatrix.solvers.kernel.kernels import TILE_ROWS, TILE_SUPPORT, Kernel
from separatrix.solvers.network.layers import Layers, forward

Arrays = dict[str, Any]


class Form(NamedTuple):
    """What the arrays mean. Layers are `w0, b0, w1, …`; a kernel model has `support` instead."""

    classes: int
    activation: str = "relu"
    products: bool = False  # the inputs are extended with their degree-2 terms
    duels: bool = False  # one output per pair of classes, positive for the first of the two
    kernel_degree: int | None = None  # as in `Kernel`; None for a model made of layers


def with_products(x: Any) -> Any:
    first, second = np.triu_indices(x.shape[1])
    return x.__array_namespace__().concatenate([x, x[:, first] * x[:, second]], axis=1)


def layer_arrays(layers: Layers) -> Arrays:
    return {
        f"{k}{i}": a for i, layer in enumerate(layers) for k, a in zip("wb", layer, strict=True)
    }


def add_up(part: Callable[[Any], Any], slots: Any, count: Any, total: Any) -> Any:
    for i in range(count):
        total[slots[i]] += part(i)
    return total


def outputs(form: Form, arrays: Arrays, x: Any, add_up: Callable[..., Any] = add_up) -> Any:
    """The model's raw outputs, outputs by rows. A kernel model's arrays must be `Model.tiled`."""
    if form.kernel_degree is None:
        layers = [(arrays[f"w{i}"], arrays[f"b{i}"]) for i in range(len(arrays) // 2)]
        return forward(layers, with_products(x) if form.products else x, form.activation).T
    kernel, k = Kernel(arrays["gamma"], arrays["coef0"], form.kernel_degree), form.classes
    x = x - arrays["centre"]
    sums = add_up(
        lambda i: arrays["coef"][i] @ kernel.matrix(arrays["support"][i], x),
        arrays["owner"],
        arrays.get("used", len(arrays["owner"])),
        x.__array_namespace__().zeros((k, k - 1, len(x)), dtype=x.dtype),
    )
    first, second = np.triu_indices(k, 1)
    return sums[first, second - 1] + sums[second, first] + arrays["bias"][:, None]


def class_scores(form: Form, raw: Any) -> Any:
    """Rows by classes; the highest wins. After duels, a class scores its worst margin.

    That agrees with voting whenever one class wins all its duels, and unlike a vote count it is
    continuous, so that one rule serves prediction, probability and picture.
    """
    xp, k = raw.__array_namespace__(), form.classes
    if not form.duels:
        return (xp.concatenate([-raw, raw]) / 2 if len(raw) == 1 else raw).T
    duel = np.zeros((k, k), int)
    first, second = np.triu_indices(k, 1)
    duel[first, second], duel[second, first] = np.arange(2 * len(raw)).reshape(2, -1)
    return xp.min(
        xp.concatenate([raw, -raw])[duel[~np.eye(k, dtype=bool)].reshape(k, -1)], axis=1
    ).T


def numpy_scores(form: Form, tiled: Arrays, x: np.ndarray) -> np.ndarray:
    def score(start: int) -> np.ndarray:
        return class_scores(form, outputs(form, tiled, x[start : start + TILE_ROWS].astype(float)))

    starts = range(0, max(len(x), 1), TILE_ROWS)
    return np.concatenate(
        in_threads(score, starts) if len(starts) > 8 else list(map(score, starts))
    )


def softmax(scores: Any) -> Any:
    xp = scores.__array_namespace__()
    raised = xp.exp(scores - xp.max(scores, axis=-1, keepdims=True))
    return raised / xp.sum(raised, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Model:
    form: Form
    arrays: Arrays
    sharpness: float = 1.0  # probabilities are softmax(sharpness × scores)
    order: tuple[int, ...] | None = None  # for each class as shown, its place among the outputs

    @property
    def straight(self) -> bool:
        """Whether the boundary between any two classes is a hyperplane."""
        return set(self.arrays) == {"w0", "b0"} and not self.form.products

    @property
    def cost(self) -> int:
        """Rough multiplications to score one row."""
        return sum(np.size(a) for a in self.arrays.values()) + 40 * len(
            self.arrays.get("owner", ())
        )

    @cached_property
    def tiled(self) -> Arrays:
        """The arrays, with support vectors in equal tiles that each belong to one class."""
        if self.form.kernel_degree is None:
            return self.arrays
        owner = self.arrays["owner"]
        size = TILE_SUPPORT if len(owner) > 64 * self.form.classes else TILE_SUPPORT // 4
        groups = [np.flatnonzero(owner == c) for c in range(self.form.classes)]
        slots = np.concatenate([np.pad(g, (0, -len(g) % size), constant_values=-1) for g in groups])
        slots = slots.reshape(-1, size)
        return self.arrays | {
            "support": self.arrays["support"][slots],
            "coef": (self.arrays["coef"][slots] * (slots >= 0)[..., None])
            .transpose(0, 2, 1)
            .copy(),
            "owner": owner[slots[:, 0]],
        }

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        """Rows by classes. `exact` keeps to float64, so that no row's digits depend on its batch."""
        if self.form.kernel_degree is not None and len(x) * self.cost > (2e9 if exact else 5e7):
            from separatrix.models.compiled_scores import kernel_scores

            scores = kernel_scores(self.form, self.tiled, x, exact)
        else:
            scores = numpy_scores(self.form, self.tiled, x)
        return scores if self.order is None else scores[:, self.order]

    def probabilities(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        return softmax(self.sharpness * self.scores(x, exact))

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.scores(x).argmax(axis=1)
