"""`separatrix init`, on its own and inside a repository, under the git settings that users have."""

import re
import subprocess

import pytest
from support import RAW, commit, contents, sh

from separatrix.command import shipping
from separatrix.command.init import init
from separatrix.command.run import run
from separatrix.command.upgrade import upgrade
from separatrix.core.errors import InputError
from separatrix.pipeline.params import load_params

MOONS = RAW / "moons.csv"
GIT_VERSION = tuple(map(int, re.findall(r"\d+", subprocess.getoutput("git --version"))[:2]))
needs_reftable = pytest.mark.skipif(
    GIT_VERSION < (2, 47), reason="this git has no reftable setting"
)


@pytest.fixture
def git_config(tmp_path, monkeypatch):
    path = tmp_path / "gitconfig"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(path))
    return path


@pytest.fixture
def outer(tmp_path):
    """A user's repository, with one change staged, one not, and a file untracked."""
    top = tmp_path / "outer"
    sh(tmp_path, "git", "init", top)
    for name in ("staged", "changed"):
        (top / name).write_text("before")
    (top / ".gitignore").write_text("scratch/\ndata/\n*.lock\n")
    commit(top)
    for name in ("staged", "changed", "untracked"):
        (top / name).write_text("after")
    sh(top, "git", "add", "staged")
    return top


def test_init_never_overwrites_and_leaves_nothing_after_an_error(tmp_path):
    made = tmp_path / "moons"
    init(made, MOONS, None, None, False)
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
            init(tmp_path / "new", data, None, None, False)
    assert not (tmp_path / "new").exists()


def test_init_keeps_odd_names_as_text_and_two_files_of_one_name_apart(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "t.csv").write_text(f"x,no: #$(id)\n1,{folder}\n2,c\n")
    init(tmp_path / "work", tmp_path / "a/t.csv", "no: #$(id)", tmp_path / "b/t.csv", False)
    data = load_params(tmp_path / "work/params.yaml").given["data"]
    assert data["label"] == "no: #$(id)" and "1,b" in (tmp_path / "work" / data["test"]).read_text()
    assert "1,a" in (tmp_path / "work" / data["path"]).read_text()


def test_a_global_gitignore_hides_none_of_the_workspace(tmp_path, git_config):
    patterns = ".* data/ raw/ stages/ models/ reports/ *.dvc *.lock *.yaml *.json *.html *.png *.md"
    (tmp_path / "ignore").write_text(patterns.replace(" ", "\n"))
    git_config.write_text(f"[core]\nexcludesFile = {tmp_path / 'ignore'}\n")
    root = tmp_path / "moons"
    init(root, MOONS, None, None, False)
    sh(root, "dvc", "repro", "prepare")
    (root / "reports/figures").mkdir(parents=True, exist_ok=True)
    for name in ("reports/figures/map.png", ".env"):
        (root / name).touch()
    commit(root)
    tracked = set(sh(root, "git", "ls-files").stdout.split())
    needed = {"data/raw/moons.csv.dvc", "params.yaml", "dvc.lock", "reports/figures/map.png"}
    assert tracked >= {*shipping.shipped(), *shipping.RULE_FILES, *needed}
    assert not tracked & {".env", "data/raw/moons.csv"}


@needs_reftable
def test_it_makes_a_repository_that_dvc_can_read_where_reftable_is_the_default(
    tmp_path, git_config
):
    git_config.write_text("[init]\ndefaultRefFormat = reftable\ndefaultObjectFormat = sha256\n")
    init(tmp_path / "moons", MOONS, None, None, False)
    assert "perceptron.C" in sh(tmp_path / "moons", "dvc", "params", "diff", "--all").stdout


@needs_reftable
def test_a_repository_in_reftable_is_named_with_its_cure(tmp_path):
    sh(tmp_path, "git", "init", "--ref-format=reftable", "outer")
    with pytest.raises(InputError, match="git refs migrate"):
        init(tmp_path / "outer/moons", MOONS, None, None, False)
    assert [path.name for path in (tmp_path / "outer").iterdir()] == [".git"]
    sh(tmp_path / "outer", "git", "refs", "migrate", "--ref-format=files")
    assert init(tmp_path / "outer/moons", MOONS, None, None, False) == 0
    sh(tmp_path / "outer", "git", "refs", "migrate", "--ref-format=reftable")
    with pytest.raises(InputError, match="git refs migrate"):
        run(tmp_path / "outer/moons")


def test_inside_a_repository_it_is_a_subproject_and_commits_nothing(outer, capsys):
    before = contents(outer, ".")
    root = outer / "work/moons"
    init(root, MOONS, None, None, False)
    assert before.items() <= contents(outer, ".").items() and not (root / ".git").exists()
    seen = sh(outer, "git", "ls-files", "--others", "--exclude-standard").stdout.split()
    workflow = ".github/workflows/separatrix-work-moons.yml"
    assert {workflow, "work/moons/uv.lock", "work/moons/data/raw/moons.csv.dvc"} <= set(seen)
    assert "work/moons/data/raw/moons.csv" not in seen

    upgrade(root)
    assert "Already up to date" in capsys.readouterr().out
    written = (outer / workflow).read_text()
    (outer / workflow).write_text("# mine")
    with pytest.raises(InputError, match=r"edited .*separatrix-work-moons"):
        upgrade(root)
    (outer / workflow).unlink()
    upgrade(root)
    assert (outer / workflow).read_text() == written


def test_it_never_overwrites_a_workflow_of_the_outer_repository(outer):
    (outer / ".github/workflows").mkdir(parents=True)
    (outer / ".github/workflows/separatrix-moons.yml").write_text("# mine")
    before = contents(outer, ".")
    with pytest.raises(InputError, match=r"separatrix-moons\.yml exists"):
        init(outer / "moons", MOONS, None, None, False)
    assert contents(outer, ".") == before


def test_a_folder_that_the_outer_repository_ignores_gets_its_own(outer):
    init(outer / "scratch/moons", MOONS, None, None, False)
    assert "Start a separatrix workspace" in sh(outer / "scratch/moons", "git", "log").stdout
    assert not (outer / ".github").exists()
