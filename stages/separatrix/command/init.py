"""`separatrix init`: make a workspace for a table."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from separatrix.command import git, manifest, shipping
from separatrix.command.dvc import dvc, must_succeed
from separatrix.command.run import run
from separatrix.core.errors import Ambiguous, InputError
from separatrix.encoding.settings import NO_TEST_FILE, DataSettings
from separatrix.encoding.target import read_target
from separatrix.pipeline.params import params_text
from separatrix.pipeline.prepare import reading_for
from separatrix.reading.read import about, read_table

README = """\
# A separatrix workspace

The answer is in [reports/report.md](reports/report.md), and in `reports/report.html` for a browser.
The settings are in `params.yaml`. The table is in `data/raw/`, tracked by DVC and not by git.

    separatrix run               # rebuild what a change affects
    separatrix predict new.csv   # label new rows
    separatrix check             # confirm that the report follows from the code, params and data

A clone needs only Python, git and the table (`dvc pull`, once a remote is set):

    pip install uv && uv run --no-dev dvc repro
"""
# Written afresh, since the template's own configuration may name a remote.
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"
# Whatever else is put beside the table later also stays out of git.
RAW_GITIGNORE = f"*\n!*.dvc\n!.gitignore\n!{Path(NO_TEST_FILE).name}\n"


def _label_of(data: Path, label: str | None) -> str | int:
    with about(data):
        table = read_table(data, reading_for(DataSettings(label=label)))
        name = read_target(table, DataSettings(label=label)).name
    return name if table.named else list(table.columns).index(name)


def _write_starters(root: Path) -> None:
    """The files that are the user's from now on."""
    for name in (*shipping.RULE_FILES, NO_TEST_FILE):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shipping.template() / name, root / name)
    (root / ".dvc/config").write_text(DVC_CONFIG)
    (root / "data/raw/.gitignore").write_text(RAW_GITIGNORE)
    (root / "README.md").write_text(README)


def _copy_tables(root: Path, tables: dict[str, Path]) -> dict[str, str]:
    """Returns where each one now is."""
    placed: dict[str, str] = {}
    for key, source in tables.items():
        # DVC gives some characters in a path a meaning of their own.
        name = re.sub(r"[^\w.,()+ -]|^[-. ]|\.(?=dvc$)", "_", source.name)
        taken = f"data/raw/{name}" in placed.values()
        placed[key] = f"data/raw/test_{name}" if taken else f"data/raw/{name}"
        shutil.copyfile(source, root / placed[key])
    return placed


def _fill(root: Path, tables: dict[str, Path], label: str | int | None) -> None:
    top = git.outer_repository(root)
    workflow = shipping.outer_workflow(root, top)
    for name in workflow:
        if (root / name).exists():
            raise InputError(
                f"{os.path.normpath(root / name)} exists. Move it, or choose another folder."
            )
    if top is None:
        git.start_repository(root)
    git.require_readable_by_dvc(root)
    _write_starters(root)
    placed = _copy_tables(root, tables)
    (root / "params.yaml").write_text(params_text({**placed, "data.label": label}), "utf-8")
    must_succeed(dvc(root, "add", *placed.values(), quiet=True))
    # After all that is likely to fail, since the outer workflow lies beyond what a failure clears.
    manifest.install(root, shipping.shipped() | workflow)
    if top is None:
        git.commit_all(root, "Start a separatrix workspace")
    for name in workflow:
        print(
            f"The workspace is part of the git repository {top}, where nothing was staged or "
            f"committed. Its workflow is {os.path.normpath(root / name)}."
        )


def _print_next_steps(root: Path, built: bool) -> None:
    print(f"\nThe report {'is' if built else 'will be'} {root / 'reports/report.html'}. Next:")
    print(f"  cd {shlex.quote(str(root))}")
    steps = {
        "separatrix run": "again after any edit to params.yaml" if built else "build the report",
        "separatrix predict NEW.csv": "label new rows",
        "git add . && git commit": "keep the report",
    }
    for step, why in steps.items():
        print(f"  {step:<28}# {why}")


def init(root: Path, data: Path, label: str | None, test: Path | None, then_run: bool) -> int:
    existed = root.exists()
    if existed and (not root.is_dir() or any(root.iterdir())):
        raise InputError(
            f"{root} exists and is not an empty folder. Choose a new one; nothing was changed."
        )
    if test and not test.is_file():
        raise InputError(f"{test}: no such file. Check the path.")
    try:
        column: str | int | None = _label_of(data, label)
    except Ambiguous as doubt:
        # The setting that settles it belongs in the workspace, so that is made all the same.
        print(f"Before the first run, see to this in params.yaml: {doubt}", file=sys.stderr)
        column = label
    root.mkdir(parents=True, exist_ok=True)
    try:
        _fill(root, {"data.path": data} | ({"data.test": test} if test else {}), column)
    except BaseException:
        shutil.rmtree(root, ignore_errors=True)
        if existed:
            root.mkdir(exist_ok=True)
        raise
    print(f"Made the workspace {root}, with {column!r} as the label.", flush=True)
    if then_run and run(root):
        print(
            f"The run stopped. The workspace is kept: put that right, then `separatrix run` in {root}.",
            file=sys.stderr,
        )
        return 1
    _print_next_steps(root, then_run)
    return 0
