"""Read a model's file back as the types that its folder defines."""

from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from separatrix.core.errors import InputError
from separatrix.models.common.trained import Stored
from separatrix.records import store

Wanted = TypeVar("Wanted", bound=Stored[Any])


def forms_of(name: str) -> Any:
    """The union of the types that the model can be fitted as."""
    return import_module(f"separatrix.models.{name}.fitted").Fitted


def load_model(root: Path, name: str, kind: type[Wanted], fingerprint: str) -> Wanted:
    """`kind` is `Stored` or `Trained`; `fingerprint` is of the schema to use the model with."""
    generic: Any = kind
    path = root / store.model_path(name)
    loaded: Wanted = store.load(path, generic[forms_of(name)])
    if loaded.fingerprint != fingerprint:
        raise InputError(
            f"{path} was trained on another table. Run `separatrix run` or `dvc repro`."
        )
    return loaded
