"""Whether straight boundaries separate every pair of classes in the training rows."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from separatrix.assess.hulls import Overlap, prove
from separatrix.assess.rule import short_rule
from separatrix.records.dataset import Part
from separatrix.records.features import SQUASH_FROM, Feature, spans
from separatrix.records.findings import (
    CommonPoint,
    Overlapping,
    Proof,
    Separability,
    Separable,
    SeparatingPlanes,
    Undecided,
)


def _squashed_inputs(x: np.ndarray, features: Sequence[Feature]) -> dict[int, Feature]:
    reach = np.maximum(x.max(axis=0), -x.min(axis=0))
    return {
        span.start: feature
        for feature, span in zip(features, spans(features), strict=True)
        if feature.squash and reach[span.start] > SQUASH_FROM
    }


def separability(
    train: Part, features: Sequence[Feature], confused: np.ndarray
) -> tuple[Separability, Proof | None]:
    """`confused` counts a straight model's errors; its worst pairs go first.

    Squashing is undone, so that the answer is about straight lines in the table's own units.
    """
    x, y = train.x, train.y
    counts = np.bincount(y, minlength=len(confused))
    pairs = list(combinations(np.flatnonzero(counts).tolist(), 2))
    pairs.sort(key=lambda pair: -confused[pair] - confused[pair[::-1]])
    members = [np.flatnonzero(y == c) for c in range(len(counts))]
    squashed = _squashed_inputs(x, features)
    planes, undecided = [], []
    for first, second in pairs:
        rows = np.concatenate([members[first], members[second]])
        table, sign = x[rows], np.where(y[rows] == first, 1.0, -1.0)
        for at, feature in squashed.items():
            table[:, at] = feature.unsquashed(table[:, at])
        found = prove(table, sign)
        if isinstance(found, Overlap):
            point = (found.weights * (sign[found.rows] > 0)) @ table[found.rows]
            used = rows[found.rows]
            proof = CommonPoint(point, found.weights, train.row[used], x[used], y[used])
            return Overlapping((first, second)), proof
        if found is not None:
            planes.append(found)
            continue
        undecided.append((first, second))
        if len(undecided) == 2:
            break  # each may have used up a program's time
    if undecided:
        return Undecided(undecided[0]), None
    # One-hot inputs sum to 1, so each category has one dimension fewer than it has inputs.
    dimensions = x.shape[1] - sum(not feature.numeric for feature in features)
    pair_rows = int(np.sort(counts)[-2:].sum())
    separating = SeparatingPlanes(np.array(pairs), np.array(planes))
    return Separable(dimensions, pair_rows, short_rule(separating, train, features)), separating
