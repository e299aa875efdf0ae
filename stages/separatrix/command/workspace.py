"""A user's workspace: make one, find it, run it, and bring its copy of the library up to date."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError, listing
from separatrix.pipeline.params import NO_TEST_FILE, load_params, params_text

PACKAGE = Path(__file__).resolve().parents[1]
MANIFEST = ".separatrix.json"  # the hash of each shipped file, to tell which the user has edited
MANIFEST_FORMAT = 1
# Refreshed by `upgrade`, with everything under stages/.
MANAGED = ("dvc.yaml", "pyproject.toml", "uv.lock", ".github/workflows/reproduce.yml")
# Written once, and then the user's.
STARTERS = (".gitignore", ".gitattributes", ".dvcignore", ".dvc/.gitignore", NO_TEST_FILE)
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


def _template() -> Path:
    """The checkout or workspace that this library sits in, or else the wheel's copy of its files."""
    installed = PACKAGE.parent / "separatrix_template"
    return installed if installed.is_dir() else PACKAGE.parents[1]


def shipped() -> dict[str, bytes]:
    template = _template()
    sources = {name: template / name for name in MANAGED}
    sources |= {f"stages/{path.name}": path for path in (template / "stages").glob("*.*")}
    sources |= {
        f"stages/separatrix/{p.relative_to(PACKAGE).as_posix()}": p for p in PACKAGE.rglob("*.*")
    }
    wanted = (
        name
        for name in sorted(sources)
        if name in MANAGED or name.endswith((".py", ".html", ".json"))
    )
    return {name: sources[name].read_bytes() for name in wanted}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _install(root: Path, content: dict[str, bytes]) -> None:
    from separatrix.core import files

    for name, data in content.items():
        if not (root / name).exists() or (root / name).read_bytes() != data:
            files.write(root / name, data)
    hashes = {name: _digest(data) for name, data in content.items()}
    files.write(
        root / MANIFEST, json.dumps({"format": MANIFEST_FORMAT, "files": hashes}, indent=1) + "\n"
    )


def dvc(root: Path, *arguments: str, **options: Any) -> "subprocess.CompletedProcess[str]":
    """DVC runs the first `python` on PATH, which must be this one even if nothing is activated."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    command = [sys.executable, "-m", "dvc", *arguments]
    return subprocess.run(
        command, cwd=root, env=os.environ | {"PATH": path}, text=True, check=False, **options
    )


def _must(result: "subprocess.CompletedProcess[str]") -> None:
    if result.returncode:
        raise InputError(
            f"`{shlex.join(result.args[-3:])}` failed: {' '.join(result.stderr.split())}"
        )


def find(given: Path | None) -> Path:
    def is_workspace(folder: Path) -> bool:
        return os.path.isfile(folder / "dvc.yaml") and os.path.isdir(folder / "stages/separatrix")

    here = Path.cwd()
    found = [
        folder for folder in ([given] if given else [here, *here.parents]) if is_workspace(folder)
    ][:1]
    if not found and not given:
        found = [folder for folder in sorted(here.iterdir()) if is_workspace(folder)]
    if len(found) > 1:
        raise InputError(
            f"there are several workspaces here ({listing(f.name for f in found)}). Choose one with --workspace."
        )
    if not found:
        raise InputError(
            f"no workspace at {given or here}. Give one with --workspace, or make one with `separatrix init`."
        )
    return Path(os.path.relpath(found[0]))


def run(root: Path) -> int:
    # DVC deletes a stage's outputs before it starts, so a bad setting is best caught out here.
    data = load_params(root / "params.yaml")["data"]
    for key in ("path", "test"):
        # A table that DVC tracks may yet come back from its cache.
        if not any((root / f"{data[key]}{end}").exists() for end in ("", ".dvc")):
            raise InputError(f"{data[key]} does not exist. Correct data.{key} in params.yaml.")
    return dvc(root, "repro").returncode


def _label_of(data: Path, label: str | None) -> str | int:
    from separatrix.encoding.labels import find_classes
    from separatrix.pipeline.prepare import reading_for
    from separatrix.reading.read import about, find_label, read_table

    with about(data):
        table = read_table(data, reading_for({"header": "auto", "label": label}))
        name = find_label(table, label)
        find_classes(name, table.columns[name])
    return name if table.named else list(table.columns).index(name)


def _fill(root: Path, tables: dict[str, Path], label: str | int) -> None:
    _install(root, shipped())
    for name in STARTERS:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_template() / name, root / name)
    # Written afresh: the template's own configuration may name a remote.
    (root / ".dvc/config").write_text("[core]\n    analytics = false\n    check_update = false\n")
    # Whatever else is put beside the table later also stays out of git.
    (root / "data/raw/.gitignore").write_text(
        f"*\n!*.dvc\n!.gitignore\n!{Path(NO_TEST_FILE).name}\n"
    )
    (root / "README.md").write_text(README)
    placed: dict[str, str] = {}
    for key, source in tables.items():
        # DVC gives some characters in a path a meaning of their own.
        name = re.sub(r"[^\w.,()+ -]|^[-. ]|\.(?=dvc$)", "_", source.name)
        placed[key] = f"data/raw/{'test_' * (f'data/raw/{name}' in placed.values())}{name}"
        shutil.copyfile(source, root / placed[key])
    (root / "params.yaml").write_text(params_text({**placed, "data.label": label}), "utf-8")

    def git(*arguments: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            ["git", *arguments], cwd=root, capture_output=True, text=True, check=False
        )

    _must(git("init"))
    _must(dvc(root, "add", *placed.values(), capture_output=True))
    _must(git("add", "--all"))
    # `dvc exp run` needs a commit, even on a machine where git knows no author yet.
    known = git("var", "GIT_COMMITTER_IDENT").returncode == 0
    author = (
        [] if known else ["-c", "user.name=separatrix", "-c", "user.email=separatrix@localhost"]
    )
    _must(git(*author, "commit", "--message", "Start a separatrix workspace"))


def init(root: Path, data: Path, label: str | None, test: Path | None, then_run: bool) -> int:
    existed = root.exists()
    if existed and (not root.is_dir() or any(root.iterdir())):
        raise InputError(
            f"{root} exists and is not an empty folder. Choose a new one; nothing was changed."
        )
    if test and not test.is_file():
        raise InputError(f"{test}: no such file. Check the path.")
    if not shutil.which("git"):
        raise InputError("git is not installed, and a workspace needs it.")
    column = _label_of(data, label)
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
    steps = {
        f"cd {shlex.quote(str(root))}": "",
        "separatrix run": "again after any edit to params.yaml" if then_run else "build the report",
    }
    steps |= {
        "separatrix predict NEW.csv": "label new rows",
        "git add -A && git commit": "keep the report (the page shows sample rows)",
    }
    print(f"\nThe report {'is' if then_run else 'will be'} {root / 'reports/report.html'}. Next:")
    print("\n".join(f"  {step:<28}{why and '# ' + why}".rstrip() for step, why in steps.items()))
    return 0


def upgrade(root: Path) -> None:
    if _template().resolve() == root.resolve():
        raise InputError(
            "this is the workspace's own copy of separatrix. Run upgrade from a newer installation."
        )
    try:
        manifest = json.loads((root / MANIFEST).read_bytes())
        version, before = manifest["format"], manifest["files"]
    except (FileNotFoundError, ValueError, KeyError):
        raise InputError(f"{root / MANIFEST} is missing or damaged. Restore it from git.") from None
    if version > MANIFEST_FORMAT:
        raise InputError(
            f"{root / MANIFEST} is in format {version}, from a newer separatrix. Install that one."
        )
    content = shipped()
    after = {name: _digest(data) for name, data in content.items()}
    listed = (
        name for name in {*before, *after} if (root / name).resolve().is_relative_to(root.resolve())
    )
    present = {
        name: _digest((root / name).read_bytes()) for name in listed if (root / name).is_file()
    }
    if edited := sorted(
        name
        for name, digest in present.items()
        if digest not in (before.get(name), after.get(name))
    ):
        raise InputError(
            f"you have edited {listing(edited, 20)}, so nothing was changed. "
            "Move those files aside, upgrade, and then make your edits again."
        )
    for name in present.keys() - after.keys():
        (root / name).unlink()
    _install(root, content)
    changed = sum(present.get(name) != after.get(name) for name in {*present, *after})
    print(
        f"Files refreshed: {changed}. Run `separatrix run` to update the report."
        if changed
        else "Already up to date."
    )
