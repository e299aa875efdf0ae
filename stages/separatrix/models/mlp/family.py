"""The neural network family."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.settings import Common
from separatrix.models.common.family import (
    AutoList,
    Family,
    Fit,
    FoldFits,
    Grid,
    Rows,
    Traits,
    as_list,
    float_type,
    frames,
    grid,
)
from separatrix.models.mlp.fitted import Network
from separatrix.models.mlp.muon_fit import MuonChoice, MuonFitter
from separatrix.models.mlp.settings import MlpSettings
from separatrix.records.training import FitFacts, LossCurve
from separatrix.solvers.network import adam
from separatrix.solvers.network.layers import glorot
from separatrix.solvers.textbook.descent import descend, network_loss, network_start

MAX_WEIGHTS = 20_000_000
MAX_LAYERS = 50
ADAM_AUTO = {
    "hidden": AutoList([[100], [64, 64]]),
    "rate": AutoList([0.01]),
    "weight_decay": AutoList([0.1, 1.0, 10.0], 10),
}


class MlpChoice(NamedTuple):
    hidden: list[int]
    activation: str
    rate: float
    weight_decay: float


def _require_sane_size(widths: list[int]) -> None:
    weights, layers = sum(a * b for a, b in pairwise(widths)), len(widths) - 1
    if weights > MAX_WEIGHTS or layers > MAX_LAYERS:
        raise InputError(
            f"mlp.hidden makes {layers:,} layers with {weights:,} weights; the limits are "
            f"{MAX_LAYERS} and {MAX_WEIGHTS:,}. Use fewer or narrower layers."
        )


@dataclass(frozen=True)
class MlpFamily(Family):
    name: ClassVar[str] = "mlp"

    settings: MlpSettings
    common: Common

    @property
    def solver(self) -> str:
        return self.settings.solver

    @property
    def traits(self) -> Traits:
        if self.solver != "muon":
            return Traits()
        return Traits(path="steps", one_run=True, sampled=False, averaged=self.settings.average)

    @property
    def _muon(self) -> MuonFitter:
        return MuonFitter(self.settings, self.common.seed, float_type(self.common, self.solver))

    def grids(self, x: np.ndarray) -> list[Grid]:
        if self.solver == "textbook":
            return [Grid({}, {})]
        axes = {key: getattr(self.settings, key) for key in MlpChoice._fields}
        if axes["hidden"] != "auto":
            # One list of widths is one network; a list of such lists is searched.
            hidden = as_list(axes["hidden"])
            axes["hidden"] = hidden if isinstance(hidden[0], list) else [hidden]
            for widths in axes["hidden"]:
                _require_sane_size([x.shape[1], *widths])
        return self._muon.grids(x, axes) if self.solver == "muon" else [grid(axes, ADAM_AUTO)]

    def complexity(self, choice: dict[str, Any]) -> tuple[float, ...]:
        if self.solver == "textbook":
            return ()
        size = len(choice["hidden"]), sum(choice["hidden"])
        return choice.get("embedding", 0), -choice["weight_decay"], *size, choice.get("steps", 0)

    def fit(self, rows: Rows, choice: dict[str, Any], previous: Fit | None = None) -> Fit:
        if self.solver == "textbook":
            return self._textbook(rows)
        if self.solver == "muon":
            return self._muon.fit(rows, MuonChoice(**choice), previous)
        return self._adam(rows, MlpChoice(**choice))

    def final(self, rows: Rows, choice: dict[str, Any], folds: FoldFits) -> Fit:
        if self.solver == "muon":
            return self._muon.final(rows, MuonChoice(**choice), folds)
        return self.fit(rows, choice)

    def _adam(self, rows: Rows, chosen: MlpChoice) -> Fit:
        rng = np.random.default_rng(self.common.seed)
        sizes = [rows.x.shape[1], *chosen.hidden, rows.classes]
        history = adam.solve(
            rows.x,
            rows.y,
            rows.weight,
            glorot(sizes, rng, float_type(self.common, self.solver)),
            chosen.activation,
            chosen.weight_decay / rows.weight.sum(),
            self._schedule(rows, chosen.rate),
            rng,
        )
        layers, steps = history.layers, sorted(history.layers)
        replay = frames(steps, lambda i: Network(list(layers[steps[i]]), chosen.activation))
        curve = LossCurve(*map(np.array, (history.steps[1:], history.losses, history.accuracies)))
        facts = FitFacts(history.steps[-1], history.losses[-1])
        return Fit(replay[-1].scorer, history.status, facts, curve, replay)

    def _schedule(self, rows: Rows, rate: float) -> adam.Schedule:
        settings, count = self.settings, len(rows.x)
        usual_batch = 64 if count < 1000 else 200 if count < 100_000 else 512
        batch = min(settings.batch if isinstance(settings.batch, int) else usual_batch, count)
        if settings.epochs is None:
            return adam.Schedule(rate, batch, settings.max_steps, settings.tol)
        visits = settings.epochs * int(np.count_nonzero(rows.weight))
        return adam.Schedule(rate, batch, max_steps=-(-visits // batch), tol=0)

    def _textbook(self, rows: Rows) -> Fit:
        settings = self.settings
        descent = descend(
            network_loss,
            network_start(
                rows.x.shape[1], settings.textbook_hidden, rows.classes, self.common.seed
            ),
            rows.x,
            np.eye(rows.classes)[rows.y],
            rows.weight,
            settings.textbook_rate,
            settings.textbook_steps,
            float_type(self.common, self.solver),
        )

        def network_at(i: int) -> Network:
            return Network([(w[i, :-1], w[i, -1]) for w in descent.weights], "sigmoid")

        replay = frames(descent.steps, network_at)
        curve = LossCurve(descent.steps, descent.losses, descent.accuracies)
        facts = FitFacts(int(descent.steps[-1]), float(descent.losses[-1]))
        return Fit(replay[-1].scorer, descent.status, facts, curve, replay)
