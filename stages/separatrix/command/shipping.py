"""The files that an installation puts into a workspace."""

import json
import os
import re
import tomllib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
WORKFLOW = ".github/workflows/reproduce.yml"
# Replaced by `upgrade`, with everything under stages/.
MANAGED = ("dvc.yaml", "pyproject.toml", "uv.lock", WORKFLOW)
CODE = (".py", ".html", ".css", ".js", ".json")
# Written by `init` and then the user's, to which `upgrade` only adds lines.
RULE_FILES = (".gitignore", ".gitattributes", ".dvcignore", ".dvc/.gitignore")


def template() -> Path:
    """The checkout or workspace that this library sits in, or else the wheel's copy of its files."""
    installed = PACKAGE.parent / "separatrix_template"
    return installed if installed.is_dir() else PACKAGE.parents[1]


def release() -> str:
    return str(
        tomllib.loads((template() / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    )


def shipped() -> dict[str, bytes]:
    """The managed files, by their paths within a workspace."""
    source = template()
    code = [p for p in (source / "stages").rglob("*") if p.suffix in CODE]
    names = [*MANAGED, *(path.relative_to(source).as_posix() for path in code)]
    return {name: (source / name).read_bytes() for name in sorted(names)}


def outer_workflow(root: Path, top: Path | None) -> dict[str, bytes]:
    """For a workspace inside the repository `top`, a workflow up there, where GitHub looks for it."""
    if top is None:
        return {}
    folder = root.resolve().relative_to(top.resolve())
    label = re.sub(r"[^\w.]", "-", folder.as_posix())
    text = (template() / WORKFLOW).read_text("utf-8")
    text = text.replace("name: Reproduce the report\n", f"name: Reproduce the report in {label}\n")
    quoted = json.dumps(folder.as_posix(), ensure_ascii=False)
    text = text.replace("working-directory: .\n", f"working-directory: {quoted}\n")
    name = "../" * len(folder.parts) + f".github/workflows/separatrix-{label}.yml"
    return {name: os.fsencode(text)}
