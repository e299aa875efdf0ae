"""Find the workspace that a command is meant for."""

import os
from pathlib import Path

from separatrix.core.errors import InputError, listing


def _is_workspace(folder: Path) -> bool:
    # Unlike Path's methods, these answer False for a folder that may not be read.
    return os.path.isfile(folder / "dvc.yaml") and os.path.isdir(folder / "stages/separatrix")


def find(given: Path | None) -> Path:
    """The one given, or else the nearest around the current folder, or the only one just below."""
    here = Path.cwd()
    found = list(filter(_is_workspace, [given] if given else [here, *here.parents]))[:1]
    if not found and not given:
        found = list(filter(_is_workspace, sorted(here.iterdir())))
    if len(found) > 1:
        raise InputError(
            f"there are several workspaces here ({listing(f.name for f in found)}). Choose one with --workspace."
        )
    if not found:
        raise InputError(
            f"no workspace at {given or here}. Give one with --workspace, or make one with `separatrix init`."
        )
    return Path(os.path.relpath(found[0]))
