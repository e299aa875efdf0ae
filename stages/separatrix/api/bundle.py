"""All that predictions need, apart from any workspace: in memory, or as one file."""

import zipfile
from pathlib import Path
from typing import Any, Generic, Protocol

import numpy as np

from separatrix.assess.familiarity import Familiarity
from separatrix.core.errors import InputError
from separatrix.models.catalogue import MODELS
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.scorer import Form
from separatrix.models.common.trained import Model
from separatrix.models.saved import forms_of
from separatrix.records import store
from separatrix.records.dataset import Schema
from separatrix.records.notes import Note
from separatrix.records.record import Record

REMEDY = "Write it again with `separatrix export`."


class Source(Protocol):
    """Where a predictor's models come from."""

    @property
    def schema(self) -> Schema: ...
    @property
    def recommended(self) -> str | None: ...
    @property
    def familiarity(self) -> Familiarity: ...
    @property
    def average(self) -> np.ndarray:
        """The mean of the training rows' inputs."""

    @property
    def names(self) -> list[str]: ...
    def model(self, name: str) -> Model: ...
    def cautions(self, name: str) -> list[Note]:
        """On predictions by this model."""


class Bundle(Record, Generic[Form], frozen=True):
    recommended: str | None  # in a file, the one model that it holds
    schema: Schema
    models: dict[str, Classifier[Form] | Regressor[Form]]
    familiarity: Familiarity
    average: np.ndarray
    notes: list[Note]

    @property
    def names(self) -> list[str]:
        return list(self.models)

    def model(self, name: str) -> Model:
        return self.models[name]

    def cautions(self, name: str) -> list[Note]:
        return list(self.notes)


def _is_export(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {"facts.npy", "average.npy"} <= set(archive.namelist())


def save_bundle(path: Path, bundle: Bundle[Any]) -> None:
    if path.is_dir() or (path.exists() and path.stat().st_size and not _is_export(path)):
        raise InputError(f"{path} exists and is not an exported model. Choose another name.")
    store.save(path, bundle)


def load_bundle(path: Path) -> Bundle[Any]:
    if not _is_export(path):
        raise InputError(f"{path} is not an exported model, or is damaged. {REMEDY}")
    name = store.load(path, str, "recommended", REMEDY)
    if name not in MODELS:
        raise InputError(f"{path} holds a model that this separatrix lacks. Install a newer one.")
    generic: Any = Bundle
    bundle: Bundle[Any] = store.load(path, generic[forms_of(name)], remedy=REMEDY)
    return bundle
