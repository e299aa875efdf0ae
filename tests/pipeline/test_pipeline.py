"""The pipeline through DVC's own commands."""

import ast
import io
import json
import os
import pty
import re
import shutil
import subprocess
import sys

import grimp
import pandas as pd
import pytest
from support import QUICK, ROOT, STAGES, commit, contents, environment, metrics, set_params, sh

from separatrix.core.settings import read_yaml
from separatrix.pipeline.params import OPTIONS, params_text


def repro(root):
    return re.findall(r"Running stage '(\w+)'", sh(root, "dvc", "repro").stdout)


def imported_files(stage):
    """Every file of the library that the stage's script can come to import, at any depth."""
    graph = grimp.build_graph("separatrix", cache_dir=None)
    script = ast.parse((ROOT / f"stages/{stage}.py").read_text())
    modules = set()
    for node in (node for node in ast.walk(script) if isinstance(node, ast.ImportFrom)):
        for name in {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}:
            if name in graph.modules:
                modules |= {name, *graph.find_upstream_modules(name)}
    paths = (ROOT / "stages" / f"{module.replace('.', '/')}.py" for module in modules)
    return [path for path in paths if path.is_file()]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stages_imports_lie_within_its_deps_and_no_dep_is_idle(stage):
    listed = read_yaml(ROOT / "dvc.yaml")["stages"][stage]["deps"]
    deps = [ROOT / dep for dep in listed if dep.startswith("stages/separatrix/")]
    imported = imported_files(stage)
    assert [path for path in imported if not any(map(path.is_relative_to, deps))] == []
    assert [dep for dep in deps if not any(path.is_relative_to(dep) for path in imported)] == []


def test_no_package_imports_anything_by_itself():
    packages = (ROOT / "stages/separatrix").glob("*/**/__init__.py")
    assert {path.read_text() for path in packages} == {""}


def test_params_and_their_reference_list_every_option():
    assert (ROOT / "params.yaml").read_text() == params_text({})
    reference = (ROOT / "docs/params.md").read_text()
    assert re.findall(r"^\| `([\w.]+)` \|", reference, re.MULTILINE) == list(OPTIONS)


def test_an_svm_setting_reruns_three_stages_and_shows_in_the_diffs(project, tmp_path):
    before = contents(project, "reports", "data", "dvc.lock")
    set_params(project, QUICK | {"svm.kernel": "linear"})
    assert repro(project) == ["train_svm", "boundary", "report"]
    commit(project)
    set_params(project, QUICK)
    assert (
        "train_svm" not in repro(project)
        and contents(project, "reports", "data", "dvc.lock") == before
    )

    sh(tmp_path, "git", "clone", project, "clone")
    clone, commits = tmp_path / "clone", ("HEAD~1", "HEAD")
    assert re.search(
        r"svm.kernel +rbf +linear", sh(clone, "dvc", "params", "diff", *commits).stdout
    )
    change = json.loads(sh(clone, "dvc", "metrics", "diff", "--json", *commits).stdout)[
        "reports/metrics.json"
    ]
    assert change["svm.test_accuracy"]["diff"] < -0.3 and "mlp.test_accuracy" not in change
    assert "verdict.recommended" in sh(clone, "dvc", "metrics", "show").stdout
    for command, revisions in ((["show"], 1), (["diff", *commits], 2)):
        result = sh(clone, "dvc", "plots", *command, "--json")
        plots = json.loads(result.stdout)
        assert not result.stderr and "errors" not in plots
        assert len(plots["data"]["reports/figures/map_svm.png"]) == revisions
        for name in ("curve_mlp", "confusion_svm"):
            (plot,) = plots["data"][f"reports/plots/{name}.json"]
            assert len(plot["revisions"]) == revisions and plot["content"]["data"]["values"]
    assert '"train_svm" -> "boundary"' in sh(clone, "dvc", "dag", "--dot").stdout


def test_editing_the_network_does_not_retrain_the_svm(project):
    for name in ("solvers/network/adam.py", "models/mlp/settings.py"):
        with (project / "stages/separatrix" / name).open("a") as file:
            file.write("# edited\n")
    assert [stage for stage in repro(project) if stage.startswith("train_")] == ["train_mlp"]


def test_experiments_and_a_queued_sweep(project):
    sh(project, "dvc", "exp", "run", "-S", "svm.kernel=linear")
    assert metrics(project)["svm"]["test_accuracy"] < 0.7
    sh(project, "git", "checkout", ".")
    sh(project, "dvc", "exp", "run", "--queue", "-S", "svm.gamma=0.0001,1")
    sh(project, "dvc", "exp", "run", "--run-all")
    table = pd.read_csv(io.StringIO(sh(project, "dvc", "exp", "show", "--csv").stdout))
    scores = table.groupby("svm.gamma")["svm.test_accuracy"].max()
    assert scores[0.0001] < 0.7 < 0.9 < scores[1]


def test_an_archive_without_git_rebuilds_the_same_bytes(project):
    before = contents(project, "reports", "data", "dvc.lock")
    for name in (".git", ".dvc/cache", ".dvc/tmp", "data/models", "reports"):
        shutil.rmtree(project / name)
    sh(project, "git", "init")
    sh(project, "dvc", "repro", "--force")
    assert contents(project, "reports", "data", "dvc.lock") == before
    assert not any(str(project).encode() in content for content in before.values())


@pytest.mark.parametrize(
    "command",
    [
        ["stages/train_svm.py"],
        ["stages/report.py"],
        [shutil.which("separatrix", path=environment()["PATH"]), "--help"],
    ],
)
def test_help_and_a_params_error_import_nothing_heavy(project, command):
    set_params(project, QUICK | {"svm.tol": -1})
    result = sh(project, sys.executable, "-X", "importtime", *command, ok="--help" in command)
    assert not re.search(r"\| +(jax|pandas|matplotlib|numpy)$", result.stderr, re.MULTILINE)
    said = [line for line in result.stderr.splitlines() if not line.startswith("import time")]
    assert "usage" in result.stdout or (
        len(said) == 1 and "svm.tol is -1; allowed: a number above 0" in said[0]
    )


def test_progress_shows_on_a_terminal_and_not_in_a_log(project):
    command = [sys.executable, "stages/train_perceptron.py"]
    assert sh(project, *command).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run(["stty", "cols", "80", "rows", "24"], stdin=terminal, check=True)
    subprocess.run(command, cwd=project, stderr=terminal, check=True)
    assert b"perceptron search" in os.read(screen, 4096)


def test_run_names_a_missing_table_before_anything_is_deleted(project):
    set_params(project, QUICK | {"data.path": "nope.csv"})
    before = contents(project, ".")
    message = sh(project, "separatrix", "run", ok=False).stderr
    assert "nope.csv does not exist. Correct data.path" in message
    assert contents(project, ".") == before
