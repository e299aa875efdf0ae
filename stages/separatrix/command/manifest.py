"""What was shipped into a workspace, so that `upgrade` can tell which files the user has edited."""

import hashlib
from pathlib import Path

import msgspec
from packaging.version import Version

from separatrix.command import shipping
from separatrix.core import files
from separatrix.core.errors import InputError
from separatrix.pipeline.params import OPTIONS

NAME = ".separatrix.json"
FORMAT = 2


class Header(msgspec.Struct):
    """What every format's manifest has, whatever else changes."""

    format: int
    release: str = "0.1.0"  # which wrote format 1, and did not name itself


class Manifest(Header, kw_only=True):
    files: dict[str, str]  # each one's SHA-256, by its path from the workspace
    options: list[str] = []  # the keys of params.yaml


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read(root: Path) -> Manifest:
    """Refuses a workspace that a later release has written."""
    try:
        text = (root / NAME).read_bytes()
        header = msgspec.json.decode(text, type=Header)
        if header.format <= FORMAT and Version(header.release) <= Version(shipping.release()):
            return msgspec.json.decode(text, type=Manifest)
    except (FileNotFoundError, ValueError):
        raise InputError(f"{root / NAME} is missing or damaged. Restore it from git.") from None
    raise InputError(
        f"this workspace is from a newer separatrix ({header.release}, format {header.format}) than "
        f"this one ({shipping.release()}, format {FORMAT}). Install that one; nothing was changed."
    )


def install(root: Path, content: dict[str, bytes]) -> None:
    """Write the files that differ, and last the manifest that lists them all."""
    for name, data in content.items():
        if not (root / name).exists() or (root / name).read_bytes() != data:
            files.write(root / name, data)
    hashes = {name: digest(data) for name, data in content.items()}
    manifest = Manifest(FORMAT, shipping.release(), files=hashes, options=list(OPTIONS))
    files.write(root / NAME, msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")
