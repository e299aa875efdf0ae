"""`separatrix run`: which Python its stages get, and what a signal leaves behind."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import RAW, commit, environment, lay_out, sh

MAIN = "import sys; from separatrix.command.cli import main; sys.exit(main())"
# Tests that run in the background inherit an ignored SIGINT.
HEED_SIGINT = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "


def with_one_stage(root, program):
    lay_out(root, {})
    (root / "stages/only.py").write_text(program)
    (root / "dvc.yaml").write_text(
        "stages: {only: {cmd: python stages/only.py, deps: [stages/only.py]}}"
    )
    sh(root, "git", "init")
    return root


def test_stages_get_this_python_when_it_has_another_name(tmp_path):
    root = with_one_stage(tmp_path / "work", "import sys; print('ran', sys.executable)")
    python = tmp_path / "an env/bin/python3"
    python.parent.mkdir(parents=True)
    python.symlink_to(sys.executable)
    for name in ("pyvenv.cfg", "lib"):
        (tmp_path / "an env" / name).symlink_to(Path(sys.prefix, name))
    assert f"ran {python}" in sh(root, python, "-c", MAIN, "run").stdout


@pytest.mark.parametrize(
    ("command", "number"),
    [("run", signal.SIGTERM), ("run", signal.SIGINT), ("check", signal.SIGTERM)],
)
def test_a_signal_to_the_command_alone_stops_dvc_and_its_stage(tmp_path, command, number):
    root, flag, scratch = tmp_path / "work", tmp_path / "started", tmp_path / "scratch"
    with_one_stage(root, f"import time; open({str(flag)!r}, 'w'); time.sleep(300)")
    for folder in (scratch, root / "reports"):
        folder.mkdir()
    if command == "check":
        sh(root, "dvc", "commit", "--force")
    with subprocess.Popen(
        [sys.executable, "-c", HEED_SIGINT + MAIN, command],
        cwd=root,
        env=environment(TMPDIR=str(scratch)),
    ) as run:
        while not flag.exists():
            assert run.poll() is None
            time.sleep(0.02)
        started = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(number)
    _, alive = psutil.wait_procs(started, timeout=5)
    for process in alive:
        process.kill()
    assert len(started) >= 2 and not alive and run.returncode == 128 + number
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_a_clone_has_a_committed_tables_own_line_ends(tmp_path, autocrlf):
    root = lay_out(tmp_path / "work", {"data.path": "windows.csv"})
    (root / "windows.csv").write_bytes((RAW / "moons.csv").read_bytes().replace(b"\n", b"\r\n"))
    sh(root, "git", "init")
    sh(root, "git", "config", "core.autocrlf", autocrlf)
    commit(root)
    sh(tmp_path, "git", "clone", "--config", f"core.autocrlf={autocrlf}", root, "clone")
    for name in ("windows.csv", "stages/prepare.py"):
        assert (tmp_path / "clone" / name).read_bytes() == (root / name).read_bytes()
