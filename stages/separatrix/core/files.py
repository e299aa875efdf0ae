"""Whole-or-nothing writes, and the versioned array files that stages pass to each other."""

import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from separatrix.core.errors import InputError

FORMAT = 1
PREPARED = Path("data/prepared/table.npz")
FINDINGS = Path("data/boundary/findings.npz")
MAPS = Path("data/boundary/maps.npz")
FAMILIARITY = Path("data/boundary/familiarity.npz")


def model_path(name: str) -> Path:
    return Path("data/models") / f"{name}.npz"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the name `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            yield file
        os.replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def to_json(value: Any, indent: int | None = None) -> str:
    """Strict JSON; NumPy's numbers and arrays become plain ones."""
    return json.dumps(
        value, allow_nan=False, ensure_ascii=False, indent=indent, default=lambda a: a.tolist()
    )


def save(path: Path, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    """An `.npz` whose entry `facts` is UTF-8 JSON with the format's version."""
    text = to_json({"format": FORMAT, **facts}).encode()
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, facts=np.frombuffer(text, np.uint8), **arrays)


def load(path: Path, prefix: str | tuple[str, ...] = "") -> tuple[dict[str, Any], dict[str, Any]]:
    """The facts, and the arrays whose names start with `prefix`."""
    if not path.exists():
        raise InputError(f"{path} is missing. Build it with `separatrix run` or `dvc repro`.")
    try:
        with np.load(path, allow_pickle=False) as stored:
            facts = json.loads(stored["facts"].tobytes())
            version = facts.pop("format")
            wanted = [name for name in stored if name != "facts" and name.startswith(prefix)]
            if version <= FORMAT:
                return facts, {name: stored[name] for name in wanted}
    except (ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is damaged. Rebuild it with `separatrix run` or `dvc repro`."
        ) from None
    raise InputError(
        f"{path} is in format {version}, and this separatrix reads up to format {FORMAT}. "
        "Install a newer separatrix."
    )


def nested(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}/{name}": value for name, value in arrays.items()}


def under(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `nested`."""
    start = prefix + "/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}
