"""`separatrix check`: does the committed report follow from the code, params and data?"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from separatrix.command.difference import Difference, table
from separatrix.command.dvc import dvc, must_succeed
from separatrix.core.errors import InputError
from separatrix.core.settings import read_yaml
from separatrix.encoding.settings import DataSettings
from separatrix.pipeline.params import load_params

COPIED = ("dvc.yaml", "dvc.lock", "params.yaml", ".dvcignore", "stages", "reports")
COMPARER = "separatrix.command.compare"


def _copy(root: Path, scratch: Path) -> Path:
    """The copy sits at the workspace's own path under `scratch`, so a path like ../table.csv works."""
    copy = scratch.joinpath(*root.parts[1:])
    (copy / ".dvc").mkdir(parents=True)
    settings = {
        "no_scm": "true",
        "analytics": "false",
        "check_update": "false",
        "site_cache_dir": scratch / ".site",
    }
    (copy / ".dvc/config").write_text(
        "[core]\n" + "".join(f"{k} = {v}\n" for k, v in settings.items())
    )
    for name in COPIED:
        if not (root / name).exists():
            raise InputError(
                f"{name} is missing, so there is nothing to compare. Run `separatrix run` first."
            )
        (shutil.copytree if (root / name).is_dir() else shutil.copy)(root / name, copy / name)
    data = load_params(root / "params.yaml").read(DataSettings)
    for path in {data.path, data.test}:
        if not (root / path).is_file():
            raise InputError(f"{path} is missing. Fetch it with `dvc pull`.")
        target = Path(os.path.normpath(copy / path))
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, target)
    return copy


def _built(lock: dict[str, Any]) -> dict[str, str]:
    """The hashes of the cached outputs, which a fresh clone does not have."""
    outs = (out for stage in lock["stages"].values() for out in stage.get("outs", []))
    return {out["path"]: out["md5"] for out in outs if not out["path"].startswith("reports/")}


def _stale(copy: Path, lock: dict[str, Any]) -> Iterator[Difference]:
    built = _built(lock)
    for name, stage in lock["stages"].items():
        if any(built.get(dep["path"], dep["md5"]) != dep["md5"] for dep in stage.get("deps", [])):
            yield Difference(f"stage {name}", "built from earlier inputs", "not rerun")
    status = must_succeed(dvc(copy, "status", "--json", quiet=True))
    for name, changes in json.loads(status).items():
        for change in changes:
            if isinstance(change, str):
                yield Difference(f"stage {name}", "as in dvc.lock", change)
                continue
            for path, state in (item for group in change.values() for item in group.items()):
                if isinstance(state, dict):
                    yield from _changed_params(copy, lock["stages"].get(name, {}), state)
                elif path not in built:
                    yield Difference(path, "as in dvc.lock", state)


def _changed_params(
    copy: Path, stage: dict[str, Any], keys: dict[str, str]
) -> Iterator[Difference]:
    before, now = stage.get("params", {}).get("params.yaml", {}), read_yaml(copy / "params.yaml")
    for key in keys:
        old, new = before.get(key), now.get(key)
        if not (isinstance(old, dict) and isinstance(new, dict)):
            yield Difference(f"params.yaml: {key}", str(old), str(new))
            continue
        for name in (name for name in {**old, **new} if old.get(name) != new.get(name)):
            yield Difference(f"params.yaml: {key}.{name}", str(old.get(name)), str(new.get(name)))


def _compare(root: Path, copy: Path, exact: bool) -> list[Difference]:
    """By the workspace's own library, whose records and wording may not be this installation's."""
    command = [sys.executable, "-m", COMPARER, str(root / "reports"), str(copy / "reports")]
    result = subprocess.run(
        [*command, json.dumps(exact)],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": "stages"},
        capture_output=True,
        text=True,
        check=False,
    )
    return [Difference(*cells) for cells in json.loads(must_succeed(result))]


def _conclude(differences: list[Difference], how: str) -> int:
    if not differences:
        print(f"The report reproduces, {how}.")
        return 0
    print(table(differences))
    print(
        f"Differences, {how}: {len(differences)}. "
        "Run `dvc repro --force`, and commit dvc.lock and reports/."
    )
    return 1


def check(root: Path) -> int:
    root = root.resolve()
    if not root.joinpath("stages", *COMPARER.split(".")).with_suffix(".py").is_file():
        raise InputError(
            "this workspace is from an earlier release. "
            "Run `separatrix upgrade` and `separatrix run`, and then check it."
        )
    with tempfile.TemporaryDirectory() as scratch:
        copy = _copy(root, Path(scratch))
        lock = read_yaml(copy / "dvc.lock")
        if stale := list(dict.fromkeys(_stale(copy, lock))):
            return _conclude(stale, "against dvc.lock")
        must_succeed(dvc(copy, "repro", "--force", quiet=True))
        exact = _built(read_yaml(copy / "dvc.lock")) == _built(lock)
        how = "from identical models" if exact else "allowing for another machine's rounding"
        return _conclude(_compare(root, copy, exact), how)
