"""What a workspace's last complete run left for predictions, and whether it is still current."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from separatrix.assess.familiarity import Familiarity
from separatrix.core.errors import InputError
from separatrix.core.files import sha256
from separatrix.core.settings import read_params
from separatrix.models.catalogue import MODELS
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.trained import Model, Stored
from separatrix.models.saved import load_model
from separatrix.records import store
from separatrix.records.dataset import Part, Schema
from separatrix.records.findings import Advice
from separatrix.records.notes import Note, OverstatesRare, ParamsChanged, TableChanged
from separatrix.records.record import Record
from separatrix.tasks.decision import Decision

UNFINISHED = f"The last run did not finish, or is still going. Complete it {store.REBUILD}."


class StoredRows(Record, frozen=True):
    """The part of a `Dataset` that every format has."""

    schema: Schema
    train: Part
    test: Part | None


class Run:
    """Every part is checked against the findings, which are written last, so runs never mix."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._models: dict[str, Stored[Any]] = {}
        self.schema = store.load(root / store.PREPARED, Schema, "schema")
        self.advice = store.load(root / store.FINDINGS, Advice, "advice")
        if self.advice.fingerprint != self.schema.fingerprint:
            raise InputError(UNFINISHED)
        self.familiarity = store.load(root / store.FAMILIARITY, Familiarity)
        self.recommended = self.advice.recommended
        self.names = list(MODELS)

    def rows(self) -> tuple[Part, Part]:
        """The training rows, and those that the report scored."""
        stored = store.load(self._root / store.PREPARED, StoredRows)
        if stored.schema.fingerprint != self.schema.fingerprint:
            raise InputError(UNFINISHED)
        return stored.train, stored.test or stored.train

    @cached_property
    def average(self) -> np.ndarray:
        return np.asarray(self.rows()[0].x.mean(axis=0, dtype=float))

    def stored(self, name: str) -> Stored[Any]:
        if name not in self._models:
            found = load_model(self._root, name, Stored, self.schema.fingerprint)
            if found.stamp != self.advice.stamps.get(name, ""):
                raise InputError(
                    f"{store.model_path(name)} is not the model that was judged. {UNFINISHED}"
                )
            self._models[name] = found
        return self._models[name]

    def model(self, name: str) -> Model:
        model = self.stored(name).model
        if isinstance(model, Classifier) and name in self.advice.decisions:
            return replace(model, decision=Decision(self.advice.decisions[name]))
        return model

    def _changes(self) -> Iterator[Note]:
        trained_on, params = self.advice.table, self._root / "params.yaml"
        if trained_on is None or not params.is_file():
            return
        try:
            now = read_params(params).written()
            keys = [key for key, then in self.advice.params.items() if now.get(key, then) != then]
        except InputError:
            keys = ["it is no longer valid YAML"]
        if keys:
            yield ParamsChanged(keys)
        table = self._root / self.advice.table_path
        if not table.is_file():
            return
        if table.stat().st_size != trained_on.size or sha256(table) != trained_on.sha256:
            yield TableChanged(trained_on.name)

    def cautions(self, name: str) -> list[Note]:
        """On predictions by this model."""
        overstates = self.advice.overstates_rare or self.stored(name).overstates_rare
        return [*self._changes(), *([OverstatesRare()] if overstates else [])]
