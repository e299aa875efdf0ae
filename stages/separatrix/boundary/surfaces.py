"""Two-dimensional surfaces through the space of inputs: column slices and flat planes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from separatrix.records.features import Feature, snapped, spans
from separatrix.records.maps import SurfaceKind

FEW_VALUES = 12


class Surface(NamedTuple):
    kind: SurfaceKind
    place: Callable[[np.ndarray], np.ndarray]  # rows of inputs -> points on the map
    inputs: Callable[[np.ndarray], np.ndarray]  # points on the map -> real inputs
    # For columns and slices. None is an axis that only spreads the rows.
    axes: tuple[Feature | None, ...] = ()
    scatter: tuple[float, ...] = (0, 0)  # how far rows are strewn along each axis, to be seen


def typical_row(features: Sequence[Feature], x: np.ndarray) -> np.ndarray:
    """Each number at its median, and each category at its commonest value."""
    x = x[:: len(x) // 20_000 + 1]
    row = np.zeros(x.shape[1])
    for feature, span in zip(features, spans(features), strict=True):
        if feature.numeric:
            row[span.start] = np.median(x[:, span.start])
        else:
            row[span.start + x[:, span].sum(axis=0).argmax()] = 1
    return row


def _scatter(axes: Sequence[Feature | None], points: np.ndarray) -> tuple[float, ...]:
    """Rows fill a category's band. Beside one, a number with few values would make mere streaks."""
    banded = [not (feature and feature.numeric) for feature in axes]

    def along(is_band: bool, values: np.ndarray) -> float:
        if is_band:
            return 0.35
        steps = np.diff(np.unique(values))
        return 0.2 * steps.min() if any(banded) and 0 < len(steps) < FEW_VALUES else 0.0

    return tuple(map(along, banded, points.T))


def through_columns(features: Sequence[Feature], chosen: Sequence[int], x: np.ndarray) -> Surface:
    """One or two features in their own units, with any others held at a typical row's values."""
    base, places = typical_row(features, x), spans(features)

    def place(x: np.ndarray) -> np.ndarray:
        points = np.zeros((len(x), 2))
        for axis, i in enumerate(chosen):
            values = features[i].decode(x[:, places[i]])
            if features[i].numeric:
                points[:, axis] = np.where(np.isnan(values), features[i].fill, values)
            else:
                points[:, axis] = np.where(values < 0, np.nan, values)
        return points

    def inputs(points: np.ndarray) -> np.ndarray:
        x = np.tile(base, (len(points), 1))
        for axis, i in enumerate(chosen):
            values = points[:, axis]
            if not features[i].numeric:
                values = np.clip(np.round(values), 0, features[i].width - 1)
            x[:, places[i]] = features[i].encode(values).T
        return x

    axes = (*(features[i] for i in chosen), None)[:2]
    kind: SurfaceKind = "columns" if len(chosen) == len(features) else "slice"
    return Surface(kind, place, inputs, axes, _scatter(axes, place(x[:: len(x) // 5000 + 1])))


def number_inputs(features: Sequence[Feature]) -> np.ndarray:
    """A mask of the inputs that may take any value: not categories, nor marks for missing ones."""
    return np.array([f.numeric and i == 0 for f in features for i in range(f.width)])


def standardiser(features: Sequence[Feature], x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a unit for each input, so that a surface does not depend on the columns' units."""
    spread = x.std(axis=0)
    return x.mean(axis=0), np.where(number_inputs(features) & (spread > 1e-12), spread, 1)


def _swapped(
    features: Sequence[Feature],
    own: np.ndarray,
    other: np.ndarray,
    chance: Any,
    rng: np.random.Generator,
) -> np.ndarray:
    taken = rng.random((len(own), len(features))) < chance
    return np.where(np.repeat(taken, [feature.width for feature in features], axis=1), other, own)


def crosses(
    features: Sequence[Feature], x: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """New rows, each of which takes half its features from one row and half from another."""
    own, other = x[rng.integers(len(x), size=(2, count))]
    return _swapped(features, own, other, 0.5, rng)


def blends(
    features: Sequence[Feature], x: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Rows moved a little toward others, which reach the thin regions between the classes."""
    own, other = (x[rng.integers(len(x), size=max(count, 0))] for _ in range(2))
    pull = 0.5 * rng.random((len(own), 1)) ** 2
    noise = 0.1 * standardiser(features, x)[1] * rng.normal(size=own.shape)
    # A small pull never changes a category, so some are swapped outright.
    moved = _swapped(features, own, other, pull, rng)
    return snapped(
        features, np.where(number_inputs(features), own + pull * (other - own) + noise, moved)
    )


def _leading(matrix: np.ndarray, count: int) -> np.ndarray:
    """The first right singular vectors as columns, by subspace iteration, with signs fixed."""
    basis = np.random.default_rng(0).normal(size=(matrix.shape[1], count + 6))
    for _ in range(8):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    vectors = (basis @ np.linalg.svd(matrix @ basis, full_matrices=False)[2].T)[:, :count]
    # Not by the largest entry: two classes make it a tie, and rounding would mirror the map.
    return np.asarray(vectors * np.copysign(1, np.sqrt(np.arange(len(vectors))) @ vectors))


def planes(
    features: Sequence[Feature], x: np.ndarray, outputs: Sequence[np.ndarray]
) -> list[Surface]:
    """The principal plane, and the plane whose coordinates best predict each of `outputs`."""
    centre, unit = standardiser(features, x)
    z, numeric = (x - centre) / unit, number_inputs(features)

    def plane(directions: np.ndarray) -> Surface:
        directions = directions / np.maximum((z @ directions).std(axis=0), 1e-12)
        # The average row at each point: placing it again leads back to the same point.
        back: Any = np.linalg.lstsq(z @ directions, z, rcond=1e-9)[0]
        lift = np.linalg.pinv(directions * numeric[:, None], rcond=0.05)

        def place(x: np.ndarray) -> np.ndarray:
            return np.asarray((x - centre) / unit @ directions)

        def inputs(points: np.ndarray) -> np.ndarray:
            x = snapped(features, points @ back * unit + centre)
            if numeric.all():
                return x
            # The numbers make up for the step at each change of category, so lines stay straight.
            return snapped(features, x + (points - place(x)) @ lift * unit)

        return Surface("plane", place, inputs)

    found, wide = [plane(_leading(z, 2))], z.shape[1] > len(z)
    # Many slopes fit a wide table. A linear model's are a mix of the rows in their own units.
    mixed = z * (unit**2 / np.mean(unit**2))
    gram = z @ mixed.T if wide else z.T @ z
    gram[np.diag_indices_from(gram)] += 1e-4 * len(z)
    for output in outputs:
        output = output - output.mean(axis=0)
        slopes = (
            mixed.T @ np.linalg.solve(gram, output) if wide else np.linalg.solve(gram, z.T @ output)
        )
        first, second = (slopes @ _leading(z @ slopes, 2)).T
        along = z @ first
        if (z @ second).std() <= 0.05 * along.std():
            # Two classes need one direction; the other shows the most of what is left.
            share = along @ z / max(along @ along, 1e-12)
            second = _leading(z - np.outer(along, share), 1)[:, 0]
            second = second - first * (share @ second)
        found.append(plane(np.column_stack([first, second])))
    return found
