import json
import os
import shutil

import pytest
from PIL import Image, ImageOps, PngImagePlugin
from support import QUICK, contents, set_params, sh

from separatrix.command.tolerances import compare_reports


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def lower_a_score(root, by=0.2):
    found = json.loads((root / "reports/metrics.json").read_text())
    found["svm"]["test_accuracy"] -= by
    (root / "reports/metrics.json").write_text(json.dumps(found))


def swap_a_figure(root):
    shutil.copy(root / "reports/figures/map_mlp.png", root / "reports/figures/map_svm.png")


def invert_a_figure(root):
    path, info = root / "reports/figures/accuracy.png", PngImagePlugin.PngInfo()
    info.add_text("Title", "accuracy")
    ImageOps.invert(Image.open(path)).save(path, pnginfo=info)


@pytest.mark.parametrize("machine", ["one core", "older processor"])
def test_it_passes_on_another_machine_and_touches_nothing(project, machine):
    for name in ("data/models", "data/prepared", "data/boundary", ".dvc/cache"):
        shutil.rmtree(project / name)
    before = contents(project, ".")
    prefix = ["env", "XLA_FLAGS=--xla_cpu_max_isa=SSE4_2"]
    if machine == "one core":
        prefix = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
    assert "reproduces" in sh(project, *prefix, "separatrix", "check").stdout
    assert contents(project, ".") == before


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lower_a_score, "reports/metrics.json"),
        (swap_a_figure, "reports/figures"),
        (lambda root: set_params(root, QUICK | {"svm.C": 3}), "params.yaml: svm.C"),
        (lambda root: edit(root / "data/raw/circles.txt", "0.", "1."), "data/raw/circles.txt"),
        (
            lambda root: edit(root / "stages/separatrix/solvers/kernel/smo.py", "0.1 *", "0.2 *"),
            "solvers/kernel",
        ),
    ],
)
def test_it_fails_on_any_change(project, spoil, named):
    spoil(project)
    assert named in sh(project, "separatrix", "check", ok=False).stdout


def test_a_small_edit_recorded_in_the_lock_is_caught_by_the_rebuild(project):
    lower_a_score(project, by=0.001)
    sh(project, "dvc", "commit", "--force", "report")
    assert "metrics.json: svm.test_accuracy" in sh(project, "separatrix", "check", ok=False).stdout


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda root: lower_a_score(root, by=1 / 60), None),
        (lower_a_score, "metrics.json: svm.test_accuracy"),
        (swap_a_figure, "figures/map_svm.png"),
        (invert_a_figure, "figures/accuracy.png"),
        (lambda root: (root / "reports/figures/proof.png").unlink(), "figures/proof.png"),
        (
            lambda root: edit(root / "reports/report.md", "do it? No.", "do it? Yes."),
            "report.md: Verdict",
        ),
        (lambda root: edit(root / "reports/report.md", "help? Yes.", "help? Cannot tell."), None),
        (
            lambda root: edit(root / "reports/report.md", "help? Yes.", "help? No."),
            "report.md: Verdict",
        ),
        (
            lambda root: edit(root / "reports/report.md", "gets 50.0%", "gets 20.0%"),
            "report.md: Verdict",
        ),
        (
            lambda root: edit(root / "reports/report.md", "rows: 240", "rows: 241"),
            "report.md: Notes on the data",
        ),
    ],
)
def test_the_tolerances_between_machines(project, committed, spoil, named):
    spoil(project)
    found = [
        d.what for d in compare_reports(project / "reports", committed / "reports", exact=False)
    ]
    assert found == ([named] if named else [])
