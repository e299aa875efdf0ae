"""A new user's path: install, init, run, predict, share, upgrade."""

import os
import shutil
import sys

import pytest
from support import QUICK, RAW, ROOT, commit, environment, metrics, set_params, sh

from separatrix.command import shipping
from separatrix.command.init import init
from separatrix.core.settings import read_yaml

UV = shutil.which("uv") or shutil.which("uv", path=os.path.join(sys.base_prefix, "bin"))
needs_uv = pytest.mark.skipif(not UV, reason="uv is not installed")
# The tests' own cache folder would make uv download everything again.
UV_CACHE = {
    "UV_CACHE_DIR": os.environ.get("UV_CACHE_DIR", os.environ["XDG_CACHE_HOME_BEFORE"] + "/uv")
}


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
    assert shipping.shipped() == {
        name: (tmp_path / "work" / name).read_bytes() for name in shipping.shipped()
    }


@needs_uv
@pytest.mark.parametrize("folder", [".", "analyses/two moons"])
def test_the_table_travels_by_remote_and_the_workflow_checks_a_clone(tmp_path, folder):
    top, clone, summary = tmp_path / "top", tmp_path / "clone", tmp_path / "summary.md"
    made = top / folder
    if made != top:
        sh(tmp_path, "git", "init", top)
    init(made, RAW / "moons.csv", None, None, False)
    set_params(made, QUICK | {"data.path": "data/raw/moons.csv"})
    sh(made, "dvc", "remote", "add", "--default", "store", tmp_path / "store")
    sh(made, "separatrix", "run")
    commit(made)
    base = sh(made, "git", "rev-parse", "HEAD").stdout.strip()
    sh(made, "dvc", "exp", "run", "-S", "svm.kernel=linear")
    commit(made)
    sh(made, "dvc", "push")
    tracked = sh(made, "git", "log", "--all", "--relative", "--name-only", "--format=").stdout
    assert "data/raw/moons.csv.dvc\n" in tracked and "data/raw/moons.csv\n" not in tracked

    sh(tmp_path, "git", "clone", top, clone)
    assert "dvc pull" in sh(clone / folder, "separatrix", "check", ok=False).stderr
    env = UV_CACHE | {
        "BASE": base,
        "GITHUB_STEP_SUMMARY": str(summary),
        "PATH": f"{os.path.dirname(UV)}:{environment()['PATH']}",
        "PYTHONDONTWRITEBYTECODE": "",
        "UV_COMPILE_BYTECODE": "0",
        "UV_PYTHON": sys.executable,
    }
    (path,) = (clone / ".github/workflows").iterdir()
    workflow = read_yaml(path)
    for step in workflow["jobs"]["reproduce"]["steps"]:
        # uv is here already, and a test must not install into the system's Python.
        script = step.get("run", "").replace("pip install uv\n", "")
        place = clone / workflow["defaults"]["run"]["working-directory"]
        result = sh(place, "bash", "-e", "-c", script, **env)
    assert "reproduces" in result.stdout
    assert "svm.kernel" in summary.read_text() and "svm.cv_score" in summary.read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(tmp_path):
    (outer,) = shipping.outer_workflow(tmp_path / "a: b/c", tmp_path).values()
    (tmp_path / "outer.yml").write_bytes(outer)
    workflows = [*(ROOT / ".github/workflows").iterdir(), tmp_path / "outer.yml"]
    assert sh(ROOT, "actionlint", *workflows).stdout == ""
