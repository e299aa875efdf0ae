"""`separatrix check`, as a command. What it allows between machines is in test_compare.py."""

import platform
import shutil

import pytest
from PIL import Image
from support import QUICK, contents, edit, report, set_params, sh

# Without fused multiply-adds, the same programs round differently.
ANOTHER_MACHINE = {"XLA_FLAGS": "--xla_cpu_max_isa=SSE4_2"}
TOLERANT = "allowing for another machine's rounding"
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="SSE is x86's")


@needs_x86
def test_it_passes_on_another_machine_and_touches_nothing(project):
    for name in ("data/models", "data/prepared", "data/boundary", ".dvc/cache"):
        shutil.rmtree(project / name)
    before = contents(project, ".")
    said = sh(project, "separatrix", "check", **ANOTHER_MACHINE).stdout
    assert f"The report reproduces, {TOLERANT}." in said
    assert contents(project, ".") == before


@needs_x86
def test_on_another_machine_it_names_every_blanked_figure_and_edited_text(project):
    figures = sorted((project / "reports/figures").iterdir())
    for path in figures:
        Image.new("RGB", Image.open(path).size, "white").save(path)
    edit(project / "reports/report.md", "Verdict", "Opinion")
    sh(project, "dvc", "commit", "--force", "report")
    said = sh(project, "separatrix", "check", ok=False, **ANOTHER_MACHINE).stdout
    named = {line.split()[0] for line in said.splitlines()}
    assert TOLERANT in said and len(figures) > 10
    assert named >= {"report.md", *(f"figures/{path.name}" for path in figures)}


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda root: edit(root / "reports/metrics.json", "0.", "0.0"), "reports/metrics.json"),
        (lambda root: (root / "reports/figures/map_svm.png").write_text(""), "reports/figures"),
        (lambda root: set_params(root, QUICK | {"svm.C": 3}), "params.yaml: svm.C"),
        (lambda root: edit(root / "data/raw/circles.txt", "0.", "1."), "data/raw/circles.txt"),
        (
            lambda root: edit(root / "stages/separatrix/solvers/kernel/smo.py", "\n", "\n\n"),
            "solvers/kernel",
        ),
    ],
)
def test_it_fails_on_any_change(project, spoil, named):
    spoil(project)
    said = sh(project, "separatrix", "check", ok=False).stdout
    assert named in said and "against dvc.lock" in said


def test_a_workspace_is_judged_by_its_own_wording(project):
    with (project / "stages/separatrix/render/document.py").open("a") as file:
        file.write("plain = markdown\nmarkdown = lambda blocks: plain(blocks) + 'Our footer.'\n")
    sh(project, "dvc", "repro")
    assert report(project).endswith("Our footer.")
    assert "reproduces, from identical models" in sh(project, "separatrix", "check").stdout


def test_a_stage_built_from_an_earlier_model_is_stale(project):
    set_params(project, QUICK | {"svm.C": 3})
    sh(project, "dvc", "repro", "--single-item", "train_svm")
    assert "stage boundary" in sh(project, "separatrix", "check", ok=False).stdout
