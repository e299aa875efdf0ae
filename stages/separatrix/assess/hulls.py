"""Whether a hyperplane separates two classes, with a proof either way.

A linear program finds the nearest points of the two convex hulls. At distance zero they are one
point in both hulls, which no hyperplane can have on both sides. Otherwise the program's dual
solution is a separating hyperplane.
"""

from typing import NamedTuple

import numpy as np

SECONDS_FOR_A_PROGRAM = 20
ROUNDS = 60
RIDGE = 1e-3


class Overlap(NamedTuple):
    rows: np.ndarray
    weights: np.ndarray  # positive, and summing to 1 over each class's rows


def separates(plane: np.ndarray, x: np.ndarray, sign: np.ndarray) -> np.ndarray:
    """For each row, whether it is on its own side by more than rounding could explain."""
    slack = 1e-12 * (np.abs(x) @ np.abs(plane[:-1]) + abs(plane[-1]))
    return np.asarray(sign * (x @ plane[:-1] + plane[-1]) > slack)


def overlaps(proof: Overlap, x: np.ndarray, sign: np.ndarray) -> bool:
    """Whether the two classes' weighted means are one point."""
    rows, weights, side = x[proof.rows].astype(float), proof.weights, sign[proof.rows]
    convex = (weights >= 0).all() and np.allclose(
        [weights[side > 0].sum(), weights[side < 0].sum()], 1
    )
    tolerance = 1e-9 * np.ptp(rows, axis=0) + 1e-14 * np.abs(rows).max(axis=0)
    return bool(convex and (np.abs((weights * side) @ rows) <= tolerance).all())


def _newton_plane(x: np.ndarray, sign: np.ndarray) -> np.ndarray:
    """A few Newton steps on the squared hinge: far cheaper than the program, and often enough."""
    z = sign[:, None] * np.column_stack([x, np.ones(len(x))])
    plane, margin, lengths = np.zeros(z.shape[1]), np.zeros(len(z)), 0.7 ** np.arange(20)
    for _ in range(60):
        a = z[margin < 1]
        if len(a) < z.shape[1]:
            goal = a.T @ np.linalg.solve(a @ a.T + RIDGE * np.eye(len(a)), np.ones(len(a)))
        else:
            goal = np.linalg.solve(a.T @ a + RIDGE * np.eye(z.shape[1]), a.sum(axis=0))
        # Full steps can cycle, so the best of several lengths is taken.
        planes = plane + lengths[:, None] * (goal - plane)
        margins = margin + lengths[:, None] * (z @ goal - margin)
        best = np.argmin(
            (np.maximum(1 - margins, 0) ** 2).sum(axis=1) + RIDGE * (planes**2).sum(axis=1)
        )
        settled = np.array_equal(margins[best] < 1, margin < 1)
        plane, margin = planes[best], margins[best]
        if settled or margin.min() > 0.3:
            break
    return plane


def _program(x: np.ndarray, sign: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Row weights of the hulls' nearest points in the 1-norm, and the dual's hyperplane."""
    from scipy import sparse
    from scipy.optimize import linprog

    rows, width = x.shape
    slack = sparse.eye(width + 2, width)
    result = linprog(
        np.concatenate([np.zeros(rows), np.ones(2 * width)]),
        A_eq=sparse.hstack([np.vstack([x.T * sign, sign > 0, sign < 0]), slack, -slack]),
        b_eq=np.concatenate([np.zeros(width), [1, 1]]),
        method="highs-ds",
        options={"time_limit": SECONDS_FOR_A_PROGRAM, "presolve": False}
        | {f"{side}_feasibility_tolerance": 1e-10 for side in ("primal", "dual")},
    )
    if not result.success:
        return None
    normal = -result.eqlin.marginals[:width]
    heights = x @ normal
    return result.x[:rows], np.append(
        normal, -(heights[sign > 0].min() + heights[sign < 0].max()) / 2
    )


def prove(x: np.ndarray, sign: np.ndarray) -> np.ndarray | Overlap | None:
    """A checked hyperplane (normal, then offset), a checked overlap, or None if neither is found.

    Work starts on a few rows. An overlap among them settles the whole; a hyperplane is tried on
    all the rows, and those that it gets wrong join in.
    """
    width, rng = x.shape[1], np.random.default_rng(0)

    def some(rows: np.ndarray, count: int) -> np.ndarray:
        sides = (rng.permutation(rows[sign[rows] == side])[:count] for side in (1, -1))
        return np.concatenate(list(sides))

    work, programming = some(np.arange(len(x)), 1000 + width), False
    centre, unit = x[work].mean(axis=0, dtype=float), x[work].std(axis=0, dtype=float)
    unit[unit < 1e-12 * np.abs(centre) + 1e-300] = 1
    for _ in range(ROUNDS):
        scaled = (x[work] - centre) / unit
        if not programming:
            plane = _newton_plane(scaled, sign[work])
            margin = sign[work] * (scaled @ plane[:-1] + plane[-1])
            if margin.min() <= 0:
                work = np.union1d(some(work[margin < 1], 2 * width + 20), some(work, 1))
                programming = True
                continue
        elif solved := _program(scaled, sign[work]):
            weights, plane = solved
            proof = Overlap(work[weights > 1e-14], weights[weights > 1e-14])
            if overlaps(proof, x, sign):
                return proof
        else:
            return None
        plane = np.append(plane[:-1] / unit, plane[-1] - (plane[:-1] / unit) @ centre)
        blocks = (slice(at, at + 16384) for at in range(0, len(x), 16384))
        wrong = np.flatnonzero(
            ~np.concatenate([separates(plane, x[at], sign[at]) for at in blocks])
        )
        if not len(wrong):
            return plane
        if np.isin(wrong, work).all():
            return None
        work = np.union1d(work, some(wrong, 200 + width))
    return None
