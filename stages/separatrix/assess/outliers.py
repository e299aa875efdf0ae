"""How odd each row of a table is, by a committee of one-class SVMs.

One machine fitted to the whole table encloses its outliers too. So each member sees a few rows, and
has no say on those. A first committee, with a kernel too broad to wrap a small clump, picks the rows
that the second one never sees.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from separatrix.assess.one_class import kernel_sum, one_class_svm
from separatrix.models.svm.fitted import KernelMachine
from separatrix.solvers.kernel.kernels import natural_gamma

NU = 0.5
MEMBERS = 64
ROWS_EACH = 64
BROAD = 0.5  # times the natural gamma
LEAST_INPUTS = 3  # a member sees half of the inputs, but no fewer than these
# How far past the median a row is, in steps from the median to the last decile.
SUSPECT_FROM = 1.5
OUTLIER_FROM = 2.5
MOST_SUSPECT = 0.05  # of the rows; a larger clump is a part of the table
LEAST_GAP = 0.45  # times the table's spread
UNDERFLOW = 1e-200


class Member(NamedTuple):
    machine: KernelMachine  # its coefficients add up to 1
    inputs: np.ndarray  # the ones that it sees
    rows: np.ndarray  # the ones that it was fitted to

    def remoteness(self, x: np.ndarray) -> np.ndarray:
        """−log of the kernel sum: about the squared distance to its rows, in kernel widths."""
        machine, seen = self.machine, x[:, self.inputs].astype(float)
        sums = machine.scores(seen, exact=True)[:, 0]
        remoteness = -np.log(np.clip(sums, UNDERFLOW, 1))
        # Where the sum underflows, its largest term keeps far rows in order.
        far = sums < UNDERFLOW
        squares = cdist(seen[far] - machine.centre, machine.support, "sqeuclidean")
        remoteness[far] = np.maximum(remoteness[far], machine.gamma * squares.min(axis=1))
        return np.asarray(remoteness)


class Committee(NamedTuple):
    members: list[Member]
    fence: float  # the distance past which a row is an outlier

    @property
    def cost(self) -> int:
        return sum(member.machine.cost for member in self.members)

    def scores(self, x: np.ndarray) -> np.ndarray:
        """For points other than the table's own rows. Above 1 is an outlier."""
        return np.asarray(_distances(self.members, x, own_rows=False) / self.fence)


class Outliers(NamedTuple):
    scores: np.ndarray  # for each row; higher is odder
    committee: Committee

    @property
    def flagged(self) -> np.ndarray:
        return self.scores > 1


def _members(
    x: np.ndarray, pool: np.ndarray, seen: int, narrowness: float, rng: np.random.Generator
) -> list[Member]:
    """Each is fitted to `seen` of the inputs, on some of the rows in `pool`."""
    width = x.shape[1]
    gamma = narrowness * natural_gamma(x) * width / seen
    members = []
    for _ in range(MEMBERS):
        rows = rng.choice(pool, min(ROWS_EACH, len(pool) // 2), replace=False)
        inputs = np.sort(rng.choice(width, seen, replace=False))
        part = x[np.ix_(rows, inputs)].astype(float)
        centre = part.mean(axis=0)
        beta = one_class_svm(part - centre, gamma, NU).beta
        members.append(Member(kernel_sum(part, centre, beta / beta.sum(), gamma), inputs, rows))
    return members


def _distances(members: list[Member], x: np.ndarray, own_rows: bool) -> np.ndarray:
    """The root of the mean remoteness. With `own_rows`, `x` is the table that they were fitted to."""
    total, votes = np.zeros(len(x)), np.full(len(x), len(members))
    for member in members:
        remoteness = member.remoteness(x)
        if own_rows:
            remoteness[member.rows] = 0
            votes[member.rows] -= 1
        total += remoteness
    return np.sqrt(total / votes)


def _narrowness(seen: int) -> float:
    """In few dimensions there are rows enough to trace holes and gaps with a narrower kernel."""
    return min(3 + 48 / seen**2, 16)


def _fence(distances: np.ndarray, steps: float) -> float:
    median, last_decile = np.quantile(distances, [0.5, 0.9])
    return float(median + steps * (last_decile - median))


def find_outliers(x: np.ndarray, seed: int = 0) -> Outliers:
    """Neither the order of the rows nor which of two copies was drawn changes a score."""
    rng = np.random.default_rng(seed)
    width = x.shape[1]
    copy_of = np.unique(x, axis=0, return_inverse=True)[1]
    in_order = np.argsort(copy_of, kind="stable")

    def distances(members: list[Member]) -> np.ndarray:
        each = _distances(members, x, own_rows=True)
        return np.asarray((np.bincount(copy_of, each) / np.bincount(copy_of))[copy_of])

    rough = distances(_members(x, in_order, width, BROAD, rng))
    suspect_from = max(_fence(rough, SUSPECT_FROM), np.quantile(rough, 1 - MOST_SUSPECT))
    trusted = in_order[rough[in_order] <= suspect_from]

    seen = min(width, max(LEAST_INPUTS, (width + 1) // 2))
    members = _members(x, trusted, seen, _narrowness(seen), rng)
    fine = distances(members)
    # Where most rows score alike, as copies do, a step is next to nothing.
    least_fence = np.hypot(np.median(fine), LEAST_GAP * np.sqrt(_narrowness(seen)))
    fence = max(_fence(fine, OUTLIER_FROM), float(least_fence))
    return Outliers(fine / fence, Committee(members, fence))
