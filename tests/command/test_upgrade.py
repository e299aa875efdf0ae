"""`separatrix upgrade`, from a workspace that release 0.1.0 really made, and from today's."""

import hashlib
import json
import shutil
import sys
import tarfile

import pytest
from support import RAW, ROOT, contents, metrics, sh

from separatrix.command import manifest, shipping
from separatrix.command.init import init
from separatrix.command.upgrade import upgrade
from separatrix.core.errors import InputError
from separatrix.core.settings import read_yaml
from separatrix.pipeline.params import OPTIONS, all_values, load_params

# Made by make_released_workspace.sh, beside it.
RELEASED = ROOT / "tests/fixtures/released_workspace.tar.xz"
TABLE = "data/raw/penguins.csv"


@pytest.fixture
def released(tmp_path):
    root = tmp_path / "released"
    with tarfile.open(RELEASED) as archive:
        archive.extractall(root, filter="data")
    sh(root, "git", "init")
    return root


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    root = tmp_path_factory.mktemp("fresh")
    assert init(root, RAW / "moons.csv", None, None, False) == 0
    return root


@pytest.fixture
def made(fresh, tmp_path):
    return shutil.copytree(fresh, tmp_path / "moons")


def is_subsequence(old, new):
    rest = iter(new)
    return all(line in rest for line in old)


def test_upgrade_refreshes_old_files_and_stops_at_edited_ones(made):
    recorded = json.loads((made / manifest.NAME).read_text())
    for name in ("stages/prepare.py", "stages/separatrix/retired.py"):
        (made / name).write_text("# an older release\n")
        recorded["files"][name] = hashlib.sha256(b"# an older release\n").hexdigest()
    (made / manifest.NAME).write_text(json.dumps(recorded))
    (made / "stages/report.py").write_text("# mine\n")
    before = contents(made, ".")
    with pytest.raises(InputError, match=r"edited 'stages/report\.py', so nothing was changed"):
        upgrade(made)
    assert contents(made, ".") == before

    (made / "stages/report.py").unlink()
    kept = contents(made, "params.yaml", "data")
    upgrade(made)
    assert (
        contents(made, "stages") == contents(ROOT, "stages")
        and contents(made, "params.yaml", "data") == kept
    )


@pytest.mark.parametrize("model", ["default", "perceptron", "mlp", "svm"])
def test_a_released_workspace_predicts_the_same_bytes(released, model):
    options = [] if model == "default" else ["--model", model]
    found = sh(released, "separatrix", "predict", TABLE, *options).stdout
    assert found == (released / f"predicted/{model}.csv").read_text()


def test_until_it_is_upgraded_it_runs_its_own_code_and_check_says_to_upgrade(released):
    (released / "data/prepared/table.npz").unlink()
    # Without the later stages, which would only take time.
    stages = (released / "dvc.yaml").read_text()
    (released / "dvc.yaml").write_text(stages[: stages.index("  train_perceptron:")])
    assert "275 training rows" in sh(released, "separatrix", "run").stdout
    assert "separatrix upgrade" in sh(released, "separatrix", "check", ok=False).stderr


def test_after_upgrade_and_run_it_works_with_its_settings_and_comments(released):
    names = ("params.yaml", *shipping.RULE_FILES)
    before = {name: (released / name).read_text().splitlines() for name in names}
    (released / "stages/separatrix/tables/__pycache__").mkdir()
    upgrade(released)
    for name, lines in before.items():
        assert is_subsequence(lines, (released / name).read_text().splitlines())
    for name in shipping.RULE_FILES:
        needed = (ROOT / name).read_text().splitlines()
        assert is_subsequence(needed, (released / name).read_text().splitlines())
    assert contents(released, "stages") == contents(ROOT, "stages")
    assert not (released / "stages/separatrix/tables").exists()
    given = read_yaml(released / "params.yaml")
    assert given.keys() == read_yaml(ROOT / "params.yaml").keys()
    values = all_values(load_params(released / "params.yaml"))
    assert (values["search.folds"], values["svm.kernel"], values["mlp.hidden"]) == (3, "rbf", [16])
    predicted = sh(released, "separatrix", "predict", TABLE).stdout
    assert predicted == (released / "predicted/default.csv").read_text()

    sh(released, "separatrix", "run")
    assert metrics(released)["svm"]["test_accuracy"] > 0.9
    assert len(sh(released, "separatrix", "predict", TABLE).stdout.splitlines()) == 345
    assert "Already up to date" in sh(released, "separatrix", "upgrade").stdout


def test_the_released_code_refuses_to_downgrade_a_new_workspace(released, made):
    before = contents(made, ".")
    program = "from separatrix.cli import main; main()"
    command = [sys.executable, "-c", program, "upgrade", "--workspace", made]
    assert "from a newer separatrix" in sh(released / "stages", *command, ok=False).stderr
    assert contents(made, ".") == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": manifest.FORMAT + 1, "files": None}, "from a newer separatrix"),
        ({"release": "10.0"}, "from a newer separatrix"),
        ({"release": "soon"}, "missing or damaged"),
        ({"files": []}, "missing or damaged"),
    ],
)
def test_a_newer_or_damaged_manifest_stops_it(made, change, message):
    path = made / manifest.NAME
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    (made / "stages/prepare.py").unlink()
    before = contents(made, ".")
    with pytest.raises(InputError, match=message):
        upgrade(made)
    assert contents(made, ".") == before


def test_it_restores_options_and_stops_at_an_unknown_one(made, capsys):
    path = made / "params.yaml"
    whole = path.read_text()
    path.write_text(whole.replace("  folds:", "  foldz:"))
    (made / "stages/prepare.py").unlink()
    before = contents(made, ".")
    with pytest.raises(InputError, match=r"unknown key search\.foldz"):
        upgrade(made)
    assert contents(made, ".") == before

    path.write_text("".join(line for line in whole.splitlines(True) if "  folds:" not in line))
    upgrade(made)
    assert path.read_text() == whole
    assert "Added to params.yaml: search.folds." in capsys.readouterr().out
    assert manifest.read(made).options == list(OPTIONS)


def test_a_manifest_cannot_have_a_file_outside_the_workspace_deleted(made):
    (made.parent / "other.txt").write_text("mine")
    recorded = json.loads((made / manifest.NAME).read_text())
    recorded["files"]["../other.txt"] = manifest.digest(b"mine")
    (made / manifest.NAME).write_text(json.dumps(recorded))
    upgrade(made)
    assert (made.parent / "other.txt").read_text() == "mine"
