"""After any fault the data is intact, and the next run ends as a clean one would."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support import QUICK, STAGES, contents, environment, set_params, sh

from separatrix.core.process import compile_cache
from separatrix.records import store

RESULTS = "reports", "data", "dvc.lock"
# Loaded into each stage's process: it halts the chosen one just before its first output is named.
HALT = """
import os, sys, time
rename = os.replace
def halting(source, target):
    if str(source).endswith(".partial") and sys.argv[0] == f"stages/{os.environ['HALT']}.py":
        open(os.environ["FLAG"], "w").close()
        while os.path.exists(os.environ["FLAG"]):
            time.sleep(0.02)
    rename(source, target)
os.replace = halting
"""


@contextlib.contextmanager
def halted(project, stage):
    """A `dvc repro` of one stage, paused with an output written and not yet renamed."""
    (project.parent / "sitecustomize.py").write_text(HALT)
    flag = project.parent / "halted"
    flag.unlink(missing_ok=True)
    env = environment(PYTHONPATH=str(project.parent), HALT=stage, FLAG=str(flag))
    command = ["dvc", "repro", "--force", "--single-item", stage]
    with subprocess.Popen(
        command, cwd=project, env=env, start_new_session=True, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            while not flag.exists():
                assert run.poll() is None, run.stderr.read()
                time.sleep(0.02)
            yield run, flag
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


def assert_recovers(project, committed):
    sh(project, "dvc", "repro")
    after = {
        name: content
        for name, content in contents(project, *RESULTS).items()
        if not name.endswith(".partial")
    }
    assert after == contents(committed, *RESULTS)


@pytest.mark.parametrize("stage", STAGES)
def test_a_killed_stage_leaves_no_result(project, committed, stage):
    with halted(project, stage):
        pass
    (partial,) = project.rglob("*.partial")
    assert not partial.with_suffix("").exists()
    assert_recovers(project, committed)


def test_an_interrupt_says_so_and_a_second_run_is_turned_away(project, committed):
    with halted(project, "train_svm") as (run, _):
        assert "is busy" in sh(project, "dvc", "repro", ok=False).stderr
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[1]
    assert "train_svm: interrupted" in said and "Traceback" not in said and run.returncode
    assert_recovers(project, committed)


@pytest.mark.parametrize(
    "edited", ["params.yaml", "data/raw/circles.txt", "stages/separatrix/encoding/split.py"]
)
def test_an_edit_during_a_stage_fails_it(project, committed, edited):
    with halted(project, "prepare") as (run, flag):
        if edited == "params.yaml":
            set_params(project, QUICK | {"seed": 9})
        else:
            (project / edited).write_text((project / edited).read_text() + "\n")
        flag.unlink()
        assert f"{edited} changed while the stage ran" in run.communicate()[1]
    assert run.returncode and contents(project, "dvc.lock") == contents(committed, "dvc.lock")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk(project, committed):
    (project / "data/models/svm.npz.partial").symlink_to("/dev/full")
    said = sh(project, "dvc", "repro", "--force", "--single-item", "train_svm", ok=False).stderr
    assert (
        "data/models/svm.npz: No space left on device" in said
        and not (project / store.model_path("svm")).exists()
    )
    assert_recovers(project, committed)


def test_a_corrupt_model_is_named_and_restored(project, committed):
    (project / store.model_path("svm")).write_bytes(b"rubbish")
    said = sh(
        project, "separatrix", "predict", "data/raw/circles.txt", "--model", "svm", ok=False
    ).stderr
    assert "svm.npz is damaged" in said
    assert_recovers(project, committed)


def train_with_home(project, home):
    command = [
        "env",
        "-u",
        "JAX_COMPILATION_CACHE_DIR",
        "-u",
        "XDG_CACHE_HOME",
        sys.executable,
        "stages/train_perceptron.py",
    ]
    return sh(project, *command, HOME=str(home)).stderr


def test_a_corrupt_compile_cache_heals(project, committed, tmp_path):
    train_with_home(project, tmp_path)
    for entry in (tmp_path / ".cache/separatrix").iterdir():
        entry.write_bytes(entry.read_bytes()[:99])
    assert "error reading the compile cache" in train_with_home(project, tmp_path)
    assert train_with_home(project, tmp_path) == "" and contents(project, "data") == contents(
        committed, "data"
    )


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="needs a folder that even root cannot write")
def test_a_home_that_cannot_be_written(project, committed):
    shutil.rmtree(project / "reports")
    assert train_with_home(project, "/proc") == ""
    command = ["env", "-u", "XDG_CACHE_HOME", "dvc", "repro", "--force", "--single-item", "report"]
    sh(project, *command, HOME="/proc")
    assert contents(project, *RESULTS) == contents(committed, *RESULTS)


def test_a_compile_cache_that_others_can_write_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert compile_cache().stat().st_mode & 0o777 == 0o700
    (tmp_path / "separatrix").chmod(0o777)
    assert compile_cache() is None
