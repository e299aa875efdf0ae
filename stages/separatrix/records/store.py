"""Records on disk: versioned `.npz` files without pickles.

The entry `facts` is the record as UTF-8 JSON, with the name of an entry in place of each array.
"""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.files import replacing
from separatrix.records.record import Record

FORMAT = 2
PREPARED = Path("data/prepared/table.npz")
REFERENCE = Path("data/models/reference.npz")
TEST_PREDICTIONS = Path("data/boundary/test_predictions.csv")
FINDINGS = Path("data/boundary/findings.npz")
MAPS = Path("data/boundary/maps.npz")
FAMILIARITY = Path("data/boundary/familiarity.npz")
REBUILD = "with `separatrix run` or `dvc repro`"

Loaded = TypeVar("Loaded")


def model_path(name: str) -> Path:
    return Path("data/models") / f"{name}.npz"


def _without_arrays(value: Any, name: str, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON's types. Its arrays move to `arrays`, named by their path within it."""
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return name
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        return [_without_arrays(item, f"{name}/{i}", arrays) for i, item in enumerate(value)]
    if isinstance(value, msgspec.Struct):
        config = value.__struct_config__
        tag = {config.tag_field: config.tag} if config.tag_field else {}
        value = tag | msgspec.structs.asdict(value)
    if isinstance(value, Mapping):
        return {
            key: _without_arrays(item, f"{name}/{key}".lstrip("/"), arrays)
            for key, item in value.items()
        }
    return value


def save(path: Path, record: Record, unprefixed: str = "") -> None:
    """The arrays within the field `unprefixed` go by their own names alone."""
    arrays: dict[str, np.ndarray] = {}
    facts = {"format": FORMAT}
    for field, value in msgspec.structs.asdict(record).items():
        facts[field] = _without_arrays(value, "" if field == unprefixed else field, arrays)
    text = np.frombuffer(msgspec.json.encode(facts), np.uint8)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, facts=text, **arrays)


def load(
    path: Path, kind: type[Loaded], field: str = "", remedy: str = f"Rebuild it {REBUILD}."
) -> Loaded:
    """The stored record, or one `field` of it. Only the arrays that `kind` holds are read."""
    if not path.exists():
        raise InputError(f"{path} is missing. Build it {REBUILD}.")
    version = FORMAT
    try:
        with np.load(path, allow_pickle=False) as stored:
            facts = msgspec.json.decode(stored["facts"].tobytes())
            version = facts["format"]
            if version == 1:
                from separatrix.records.migrations import from_format_1

                facts = from_format_1(facts, stored)
            if version <= FORMAT:
                wanted = facts[field] if field else facts
                return msgspec.convert(wanted, kind, dec_hook=lambda _, name: stored[name])
    except (ValueError, KeyError, TypeError, EOFError, NotImplementedError, zipfile.BadZipFile):
        fault = "damaged" if version == FORMAT else "damaged, or left by an earlier release"
        raise InputError(f"{path} is {fault}. {remedy}") from None
    raise InputError(
        f"{path} is in format {version}, and this separatrix reads up to format {FORMAT}. "
        "Install a newer separatrix."
    )
