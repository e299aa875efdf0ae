"""`separatrix check`: does the committed report follow from the code, params and data?"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from separatrix.command.dvc import dvc, must_succeed
from separatrix.command.tolerances import Difference, compare_reports
from separatrix.core.errors import InputError
from separatrix.core.settings import read_yaml
from separatrix.encoding.settings import DataSettings
from separatrix.pipeline.params import load_params

COPIED = ("dvc.yaml", "dvc.lock", "params.yaml", ".dvcignore", "stages", "reports")
SHOWN = 15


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
    outs = (out for stage in lock["stages"].values() for out in stage["outs"])
    return {out["path"]: out["md5"] for out in outs if not out["path"].startswith("reports/")}


def _stale(copy: Path, lock: dict[str, Any]) -> Iterator[Difference]:
    built = _built(lock)
    for name, stage in lock["stages"].items():
        if any(built.get(dep["path"], dep["md5"]) != dep["md5"] for dep in stage["deps"]):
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


def check(root: Path) -> int:
    root = root.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        copy = _copy(root, Path(scratch))
        lock = read_yaml(copy / "dvc.lock")
        differences = list(dict.fromkeys(_stale(copy, lock)))
        if not differences:
            must_succeed(dvc(copy, "repro", "--force", quiet=True))
            exact = _built(read_yaml(copy / "dvc.lock")) == _built(lock)
            differences = list(compare_reports(root / "reports", copy / "reports", exact))
    if not differences:
        print(
            f"The report reproduces, {'from identical models' if exact else 'within the tolerances'}."
        )
        return 0
    rows = [
        ("What", "Committed", "Now"),
        *([cell[:70] for cell in row] for row in differences[:SHOWN]),
    ]
    widths = [max(len(row[i]) for row in rows) for i in range(3)]
    print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
    print(
        f"Differences: {len(differences)}. Run `dvc repro --force`, and commit dvc.lock and reports/."
    )
    return 1
