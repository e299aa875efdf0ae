"""Everything that the report reads, loaded from the earlier stages' files."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from separatrix.core import files
from separatrix.pipeline.params import MODELS
from separatrix.records.features import Feature
from separatrix.render.maps import Sheet


@dataclass(frozen=True)
class Results:
    params: dict[str, Any]
    data: dict[str, Any]  # the prepared table's facts
    searches: dict[str, dict[str, Any]]  # each model's training facts
    curves: dict[str, dict[str, np.ndarray]]
    findings: dict[str, Any]
    proof: dict[str, np.ndarray]
    maps: dict[str, Any]
    arrays: dict[str, np.ndarray]

    @property
    def classes(self) -> list[str]:
        return list(self.data["classes"])

    @cached_property
    def features(self) -> list[Feature]:
        return [Feature(**feature) for feature in self.data["features"]]

    @property
    def train_rows(self) -> int:
        return int(sum(self.findings["class_rows"]))

    @property
    def total_rows(self) -> int:
        return int(self.train_rows + self.data["test_rows"])

    @property
    def scored_on(self) -> str:
        return "test rows" if self.data["test_rows"] else "training rows"

    @property
    def metric(self) -> str:
        return str(self.searches["svm"]["metric"]).replace("_", " ")

    @cached_property
    def rows(self) -> dict[str, np.ndarray]:
        """The rows that are drawn."""
        return {
            k: a[: self.params["report"]["max_points"]]
            for k, a in files.under("rows", self.arrays).items()
        }

    def sheet(self, view: str) -> Sheet:
        return Sheet(
            self.maps[view],
            files.under(view, self.arrays),
            self.classes,
            self.rows["y"],
            self.rows["held"],
        )


def load_results(params: dict[str, Any]) -> Results:
    stored = {name: files.load(files.model_path(name), "curve/") for name in MODELS}
    return Results(
        params,
        files.load(files.PREPARED, ())[0],
        {name: facts for name, (facts, _) in stored.items()},
        {name: files.under("curve", arrays) for name, (_, arrays) in stored.items()},
        *files.load(files.FINDINGS),
        *files.load(files.MAPS),
    )
