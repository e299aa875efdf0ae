"""The default network: what is searched, how one is trained, and how several are averaged.

The number of steps is a choice like any other, so all the folds stop at the one that suits them
best together.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from separatrix.core.threads import in_threads
from separatrix.models.common.family import AutoList, Fit, FoldFits, Grid, Rows, grid
from separatrix.models.common.trained import Frame
from separatrix.models.mlp.fitted import RAMP_COST, Ensemble
from separatrix.models.mlp.settings import MlpSettings
from separatrix.records.training import FitFacts, LossCurve
from separatrix.solvers.network import muon
from separatrix.solvers.network.batches import device_table, minibatches
from separatrix.solvers.network.embedded import (
    NUMBER_SIZE,
    Weights,
    Wiring,
    first_weights,
    flattened,
    wire,
)
from separatrix.solvers.network.losses import loss_for
from separatrix.solvers.network.ramps import cut
from separatrix.solvers.runtime import Status, ceil_div

# Steps after which a run is recorded, and at which the search may end it.
STOPS = [1, 2, 4, 6, 8, *(tens * 10**power for power in range(4) for tens in (10, 16, 25, 40, 63))]
FIRST_STOP = 16
PIECES = 32
BATCH = 256
SMALL_TABLE = 1000  # rows
LARGE_TABLE = 50_000
EMBEDDED_NUMBERS = 100  # with more, `auto` spends its time on plain networks
SEARCH_WORK = 2e10  # a row's multiplications times the rows met, for one network of a search
FINAL_WORK = 2e11  # the same for all the networks of a refit
MOST_MEMBERS = 5  # of a refit


class MuonChoice(NamedTuple):
    hidden: list[int]
    activation: str
    rate: float
    weight_decay: float
    embedding: int
    steps: int = 0  # not chosen if `epochs` is set


class Course(NamedTuple):
    """A run, and what it was at each stop so far."""

    run: muon.Run
    reports: list[muon.Report]
    frames: list[Frame[Any]]


def _row_cost(width: int, numbers: int, pieces: int, hidden: Sequence[int]) -> int:
    """About what `Ensemble.cost` will be for one member."""
    sizes = np.array([width + NUMBER_SIZE * numbers * (pieces > 0), *hidden])
    return int(sizes[:-1] @ sizes[1:]) + RAMP_COST * numbers * pieces


def _decays(rows: int) -> list[float]:
    """More rows need less. The best varies most among small tables, where a second try is cheap."""
    if rows <= SMALL_TABLE:
        return [1.0, 3.0]
    return [round(max(30 / rows**0.5, 0.2), 1)]


def _numbers(x: np.ndarray) -> int:
    """How many inputs an embedding would take."""
    return len(cut(x[:: len(x) // 1000 + 1], 1, np.float32).inputs)


def _frame(step: int, weights: Weights, wiring: Wiring, chosen: MuonChoice) -> Frame[Any]:
    embeddings, layers = flattened(weights, wiring)
    return Frame(step, Ensemble.of_one(wiring.ramps, embeddings, layers, chosen.activation))


def _first_guess(rows: Rows) -> np.ndarray:
    """The outputs of a network that knows only how common each class is, or the mean."""
    if rows.numeric:
        return np.array([0, np.average(rows.y, weights=rows.weight)])
    shares = np.bincount(rows.y, rows.weight, rows.classes) / rows.weight.sum()
    return np.log(np.maximum(shares, 0.1 / np.count_nonzero(rows.weight)))


def averaged(fits: Sequence[Fit]) -> Fit:
    """One fit from several of the same length. The replay follows the first until the last frame."""
    parts: list[Any] = [fit.scorer for fit in fits]
    curves: list[Any] = [fit.curve for fit in fits]
    scorer = Ensemble.joined(parts)
    loss = np.mean([curve.loss for curve in curves], axis=0)
    accuracy = np.mean([curve.accuracy for curve in curves], axis=0)
    *earlier, last = fits[0].frames
    return Fit(
        scorer,
        fits[0].status,
        FitFacts(last.step, float(loss[-1]), networks=len(fits)),
        LossCurve(curves[0].step, loss, accuracy),
        [*earlier, Frame(last.step, scorer)],
    )


class MuonFitter(NamedTuple):
    settings: MlpSettings
    seed: int
    dtype: type

    def _batch(self, rows: int) -> int:
        usual = BATCH if rows < LARGE_TABLE else 4 * BATCH
        return min(self.settings.batch if isinstance(self.settings.batch, int) else usual, rows)

    def grids(self, x: np.ndarray, given: dict[str, Any]) -> list[Grid]:
        """`given` holds the axes that all the network's solvers have."""
        rows, width = x.shape
        numbers = _numbers(x)
        auto = {
            "hidden": AutoList([[64, 64] if rows <= SMALL_TABLE else [128, 128]]),
            "rate": AutoList([0.02]),
            "weight_decay": AutoList(_decays(rows)),
            "embedding": AutoList([0, PIECES] if 0 < numbers <= EMBEDDED_NUMBERS else [0]),
        }
        axes = grid(given | {"embedding": self.settings.embedding}, auto).axes
        if self.settings.epochs is not None:
            return [Grid(axes, {})]
        grids = []
        for pieces in axes["embedding"]:
            cost = max(_row_cost(width, numbers, pieces, hidden) for hidden in axes["hidden"])
            grids.append(Grid(axes | {"embedding": [pieces], "steps": self._stops(rows, cost)}, {}))
        return grids

    def _stops(self, rows: int, row_cost: int) -> list[int]:
        """The steps worth trying. Under weight decay a run settles, and then gains no more."""
        settled = 630 if rows <= SMALL_TABLE else 1000
        # However few its rows, a step's update costs about as much as a usual batch.
        affordable = max(SEARCH_WORK / row_cost / max(self._batch(rows), BATCH), 100)
        stops = [stop for stop in STOPS if FIRST_STOP <= stop <= min(settled, affordable)]
        return sorted({min(stop, self.settings.max_steps) for stop in stops})

    def _start(self, rows: Rows, chosen: MuonChoice, member: int) -> Course:
        used = np.flatnonzero(rows.weight)
        # Each fold starts from other weights, or their average would gain less.
        rng = np.random.default_rng([self.seed, member, zlib.crc32(used.astype("<i8").tobytes())])
        wiring = wire(rows.x, chosen.embedding, self.settings.category_embedding, self.dtype)
        weights = first_weights(wiring, chosen.hidden, _first_guess(rows), rng)
        batch = self._batch(len(rows.x))
        step_work = batch * sum(matrix.size for matrix, _ in weights.layers)
        run = muon.Run(
            weights,
            wiring,
            device_table(rows.x, rows.y, rows.weight, self.dtype, step_work),
            minibatches(used, batch, rng),
            muon.Pace(self.dtype(chosen.rate), self.dtype(chosen.weight_decay)),
            chosen.activation,
            loss_for(rows.y),
        )
        return Course(run, [], [_frame(0, weights, wiring, chosen)])

    def fit(
        self, rows: Rows, chosen: MuonChoice, previous: Fit | None = None, member: int = 0
    ) -> Fit:
        """One network. Given the fit at fewer steps, it goes on from there."""
        steps = chosen.steps
        if self.settings.epochs is not None:
            visits = self.settings.epochs * int(np.count_nonzero(rows.weight))
            steps = ceil_div(visits, self._batch(len(rows.x)))
        course = previous.warm if previous else self._start(rows, chosen, member)
        run, reports, frames = course
        for stop in [*(stop for stop in STOPS if run.steps < stop < steps), steps]:
            reports.append(run.advance(stop))
            frames.append(_frame(stop, reports[-1].average, run.wiring, chosen))
        curve = LossCurve(
            np.array([report.steps for report in reports]),
            np.array([report.loss for report in reports]),
            np.array([report.score for report in reports]),
        )
        cut_short = chosen.steps >= self.settings.max_steps or self.settings.epochs is not None
        status = Status.OUT_OF_STEPS if cut_short else Status.CONVERGED
        facts = FitFacts(steps, reports[-1].loss)
        return Fit(frames[-1].scorer, status, facts, curve, list(frames), warm=course)

    def final(self, rows: Rows, chosen: MuonChoice, folds: FoldFits) -> Fit:
        """The folds' networks if they will do, or else new ones on all the rows."""
        if folds.fits:
            return averaged(folds.fits)
        count, width = rows.x.shape
        batch = self._batch(count)
        step_work = batch * _row_cost(width, _numbers(rows.x), chosen.embedding, chosen.hidden)
        affordable = int(FINAL_WORK / step_work)
        # As many epochs as in the folds, if two networks can afford them.
        same_epochs = chosen.steps * (count / batch) / (folds.rows / self._batch(folds.rows))
        steps = max(chosen.steps, min(round(same_epochs), affordable // 2))
        chosen = chosen._replace(steps=min(steps, self.settings.max_steps))
        members = int(np.clip(affordable // max(steps, 1), 2, MOST_MEMBERS))

        def fit_member(member: int) -> Fit:
            return replace(self.fit(rows, chosen, member=member), warm=None)

        return averaged(in_threads(fit_member, range(members if self.settings.average else 1)))
