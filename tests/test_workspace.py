"""A new user's path: install, init, run, predict, share, upgrade."""

import hashlib
import json
import os
import shutil
import sys

import pytest
from support import QUICK, RAW, ROOT, commit, contents, environment, metrics, set_params, sh

from separatrix.command import workspace
from separatrix.core.errors import InputError
from separatrix.pipeline.params import load_params, read_yaml

UV = shutil.which("uv") or shutil.which("uv", path=os.path.join(sys.base_prefix, "bin"))
needs_uv = pytest.mark.skipif(not UV, reason="uv is not installed")
# The tests' own cache folder would make uv download everything again.
UV_CACHE = {
    "UV_CACHE_DIR": os.environ.get("UV_CACHE_DIR", os.environ["XDG_CACHE_HOME_BEFORE"] + "/uv")
}
WORKFLOW = ROOT / ".github/workflows/reproduce.yml"


@pytest.fixture
def made(tmp_path):
    assert workspace.init(tmp_path / "moons", RAW / "moons.csv", None, None, False) == 0
    return tmp_path / "moons"


@needs_uv
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_from_install_to_predictions_without_activating(tmp_path, source):
    checkout = tmp_path / "checkout"
    shutil.copytree(
        ROOT, checkout, ignore=shutil.ignore_patterns(".git", ".venv", "*cache*", "tmp")
    )
    if source == "wheel":
        sh(checkout, UV, "build", "--out-dir", tmp_path, **UV_CACHE)
        (package,) = tmp_path.glob("*.whl")
    else:
        sh(checkout, "git", "init")
        commit(checkout)
        package = f"git+{checkout.as_uri()}"
    pins = sh(
        checkout, UV, "export", "--frozen", "--no-emit-project", "--no-hashes", **UV_CACHE
    ).stdout
    (tmp_path / "pins.txt").write_text(pins)
    sh(tmp_path, UV, "venv", "--python", sys.executable, "env", **UV_CACHE)
    sh(
        tmp_path,
        UV,
        "pip",
        "install",
        "--python",
        "env",
        "--constraint",
        "pins.txt",
        package,
        **UV_CACHE,
    )
    shutil.rmtree(checkout)

    shutil.copy(RAW / "separable.csv", tmp_path / "my ${table}.csv")
    command = tmp_path / "env/bin/separatrix"
    # Without this, each stage would compile every library that it imports.
    bare = {"PATH": os.defpath, "PYTHONDONTWRITEBYTECODE": ""}
    said = sh(
        tmp_path, command, "init", "work", "--data", "my ${table}.csv", "--run", **bare
    ).stdout
    assert (
        "work/reports/report.html" in said
        and metrics(tmp_path / "work")["verdict"]["linearly_separable"]
    )
    assert (
        len(sh(tmp_path, command, "predict", "my ${table}.csv", **bare).stdout.splitlines()) == 201
    )
    assert "Already up to date" in sh(tmp_path / "work", command, "upgrade", **bare).stdout
    assert workspace.shipped() == {
        name: (tmp_path / "work" / name).read_bytes() for name in workspace.shipped()
    }


def test_init_never_overwrites_and_leaves_nothing_after_an_error(made, tmp_path):
    before = contents(made, ".")
    assert (
        "not an empty folder"
        in sh(tmp_path, "separatrix", "init", made, "--data", RAW / "moons.csv", ok=False).stderr
    )
    assert contents(made, ".") == before
    for data, message in (
        (RAW / "penguins.csv", "Likely: .*'species'"),
        (tmp_path / "none.csv", "no such file"),
    ):
        with pytest.raises(InputError, match=message):
            workspace.init(tmp_path / "new", data, None, None, False)
    assert not (tmp_path / "new").exists()


def test_init_keeps_odd_names_as_text_and_two_files_of_one_name_apart(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "t.csv").write_text(f"x,no: #$(id)\n1,{folder}\n2,c\n")
    workspace.init(
        tmp_path / "work", tmp_path / "a/t.csv", "no: #$(id)", tmp_path / "b/t.csv", False
    )
    data = load_params(tmp_path / "work/params.yaml")["data"]
    assert data["label"] == "no: #$(id)" and "1,b" in (tmp_path / "work" / data["test"]).read_text()
    assert "1,a" in (tmp_path / "work" / data["path"]).read_text()


def test_upgrade_refreshes_old_files_and_stops_at_edited_ones(made):
    manifest = json.loads((made / workspace.MANIFEST).read_text())
    for name in ("stages/prepare.py", "stages/separatrix/retired.py"):
        (made / name).write_text("# an older release\n")
        manifest["files"][name] = hashlib.sha256(b"# an older release\n").hexdigest()
    (made / workspace.MANIFEST).write_text(json.dumps(manifest))
    (made / "stages/report.py").write_text("# mine\n")
    before = contents(made, ".")
    with pytest.raises(InputError, match=r"edited 'stages/report\.py', so nothing was changed"):
        workspace.upgrade(made)
    assert contents(made, ".") == before

    (made / "stages/report.py").unlink()
    kept = contents(made, "params.yaml", "data")
    workspace.upgrade(made)
    assert (
        contents(made, "stages") == contents(ROOT, "stages")
        and contents(made, "params.yaml", "data") == kept
    )


@needs_uv
def test_the_table_travels_by_remote_and_the_workflow_checks_a_clone(made, tmp_path):
    chosen = QUICK | {"data.path": "data/raw/moons.csv"}
    set_params(made, chosen)
    sh(made, "dvc", "remote", "add", "--default", "store", tmp_path / "store")
    sh(made, "separatrix", "run")
    commit(made)
    base = sh(made, "git", "rev-parse", "HEAD").stdout.strip()
    sh(made, "dvc", "exp", "run", "-S", "svm.kernel=linear")
    commit(made)
    sh(made, "dvc", "push")
    tracked = sh(made, "git", "log", "--all", "--name-only", "--format=").stdout.split()
    assert "data/raw/moons.csv.dvc" in tracked and "data/raw/moons.csv" not in tracked

    sh(tmp_path, "git", "clone", made, "clone")
    clone, summary = tmp_path / "clone", tmp_path / "summary.md"
    assert "dvc pull" in sh(clone, "separatrix", "check", ok=False).stderr
    env = UV_CACHE | {
        "BASE": base,
        "GITHUB_STEP_SUMMARY": str(summary),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    env |= {"PATH": f"{os.path.dirname(UV)}:{environment()['PATH']}", "UV_COMPILE_BYTECODE": "0"}
    for step in read_yaml(clone / WORKFLOW.relative_to(ROOT))["jobs"]["reproduce"]["steps"]:
        # uv is here already, and a test must not install into the system's Python.
        result = sh(
            clone, "bash", "-e", "-c", step.get("run", "").replace("pip install uv\n", ""), **env
        )
    assert "reproduces" in result.stdout
    assert "svm.kernel" in summary.read_text() and "svm.cv_score" in summary.read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_passes_actionlint():
    assert sh(ROOT, "actionlint", WORKFLOW).stdout == ""
