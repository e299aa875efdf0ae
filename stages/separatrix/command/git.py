"""The git repository that holds a workspace: its own, or one of the user's around it."""

import os
import shutil
import subprocess
from pathlib import Path

from separatrix.command.dvc import must_succeed
from separatrix.core.errors import InputError

# DVC reads repositories through libraries that know only these formats.
FORMATS = {"GIT_DEFAULT_REF_FORMAT": "files", "GIT_DEFAULT_HASH": "sha1"}


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    if not shutil.which("git"):
        raise InputError("git is not installed, and a workspace needs it.")
    return subprocess.run(
        ["git", *arguments],
        cwd=folder,
        env=os.environ | FORMATS,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        check=False,
    )


def outer_repository(root: Path) -> Path | None:
    """The top of the repository that a folder lies inside, unless that repository ignores it."""
    found = _git(root, "rev-parse", "--show-toplevel")
    if found.returncode:
        return None
    top = Path(found.stdout.removesuffix("\n"))
    if top.samefile(root):
        return None
    ignored = _git(top, "check-ignore", "--quiet", "--", str(root.resolve())).returncode == 0
    return None if ignored else top


def require_readable_by_dvc(root: Path) -> None:
    if not shutil.which("git"):
        return  # DVC itself runs without it
    if _git(root, "config", "--local", "extensions.refStorage").stdout.strip() == "reftable":
        raise InputError(
            "this git repository is in the reftable format, which DVC cannot read. "
            "Convert it with `git refs migrate --ref-format=files`."
        )


def start_repository(root: Path) -> None:
    must_succeed(_git(root, "init"))


def commit_all(root: Path, message: str) -> None:
    must_succeed(_git(root, "add", "--all"))
    # `dvc exp run` needs a commit, even on a machine where git knows no author yet.
    known = _git(root, "var", "GIT_COMMITTER_IDENT").returncode == 0
    stand_in = ["-c", "user.name=separatrix", "-c", "user.email=separatrix@localhost"]
    must_succeed(_git(root, *([] if known else stand_in), "commit", "--message", message))
