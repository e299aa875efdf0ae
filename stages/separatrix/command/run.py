"""`separatrix run`: `dvc repro`, after the checks that DVC would make too late."""

from pathlib import Path

from separatrix.command import git
from separatrix.command.dvc import dvc
from separatrix.core.errors import InputError
from separatrix.encoding.settings import DataSettings
from separatrix.pipeline.params import load_params


def run(root: Path) -> int:
    # DVC deletes a stage's outputs before it starts, so a bad setting is best caught out here.
    data = load_params(root / "params.yaml").read(DataSettings)
    for key, path in {"path": data.path, "test": data.test}.items():
        # A table that DVC tracks may yet come back from its cache.
        if not any((root / f"{path}{end}").exists() for end in ("", ".dvc")):
            raise InputError(f"{path} does not exist. Correct data.{key} in params.yaml.")
    git.require_readable_by_dvc(root)
    return dvc(root, "repro").returncode
