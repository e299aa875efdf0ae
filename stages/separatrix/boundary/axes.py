"""What a surface's two axes stand for."""

from collections.abc import Sequence

import numpy as np

from separatrix.boundary.surfaces import Surface, standardiser
from separatrix.records.features import Feature, spans
from separatrix.records.maps import Axis, Change


def _changes(features: Sequence[Feature], slopes: np.ndarray) -> tuple[Change, ...]:
    """Up to three features that change most, given each input's slope along an axis."""
    places = spans(features)
    sizes = [np.abs(slopes[span]).max() for span in places]
    top = [i for i in np.argsort(sizes)[::-1][:3] if sizes[i] >= 0.4 * max(sizes)]
    return tuple(
        Change(features[i].name, bool(slopes[places[i].start] > 0) if features[i].numeric else None)
        for i in top
    )


def describe_axes(surface: Surface, features: Sequence[Feature], x: np.ndarray) -> list[Axis]:
    """For each axis, its column; or on a plane, the columns that change most along it, and which way."""
    if surface.axes:
        return [Axis(f.name, f.kind, tuple(f.levels)) if f else Axis() for f in surface.axes]
    if surface.kind == "learned":
        return [Axis(), Axis()]
    x = x[:: len(x) // 1000 + 1]
    points = surface.place(x)
    points = (points - points.mean(axis=0)) / np.maximum(points.std(axis=0), 1e-12)
    z = (x - x.mean(axis=0)) / standardiser(features, x)[1]
    slopes = np.linalg.lstsq(points, z, rcond=1e-6)[0]
    return [Axis(changes=_changes(features, along)) for along in slopes]
