"""Start DVC so that its stages use this Python, and so that none of it outlives this process."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from separatrix.core.errors import InputError

GRACE_SECONDS = 5


@contextmanager
def _path_to_this_python() -> Iterator[str]:
    """Stages run the first `python` on PATH, and the folder of this one may have none, or another."""
    with tempfile.TemporaryDirectory() as folder:
        # A link would lose the virtual environment, which Python finds from the path it is run by.
        script = Path(folder, "python")
        script.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'))
        script.chmod(0o700)
        # Windows cannot run the script, but always has python.exe in the second folder.
        folders = [folder, os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)]
        yield os.pathsep.join(folders)


def _signal_stages(process: subprocess.Popen[str], send: Callable[[psutil.Process], None]) -> None:
    stages = psutil.Process(process.pid).children(recursive=True)
    for stage in stages:
        with suppress(psutil.NoSuchProcess):
            send(stage)
    psutil.wait_procs(stages, timeout=GRACE_SECONDS)


def _stop(process: subprocess.Popen[str]) -> None:
    """DVC passes no signal on, so its stage is stopped first."""
    with suppress(psutil.NoSuchProcess):  # Ctrl-C reaches DVC too, and it may have ended
        _signal_stages(process, psutil.Process.terminate)
        _signal_stages(process, psutil.Process.kill)
    process.terminate()


def dvc(root: Path, *arguments: str, quiet: bool = False) -> subprocess.CompletedProcess[str]:
    """`quiet` captures what DVC prints."""
    command = [sys.executable, "-m", "dvc", *arguments]
    pipe = subprocess.PIPE if quiet else None
    with _path_to_this_python() as path:
        env = os.environ | {"PATH": path}
        process = subprocess.Popen(command, cwd=root, env=env, stdout=pipe, stderr=pipe, text=True)
        with process:
            try:
                output, errors = process.communicate()
            except BaseException:
                _stop(process)
                raise
    return subprocess.CompletedProcess(["dvc", *arguments], process.returncode, output, errors)


def must_succeed(result: subprocess.CompletedProcess[str]) -> str:
    """What a captured command printed, or its complaint as an error."""
    if result.returncode:
        complaint = " ".join(result.stderr.split())[-600:]
        raise InputError(f"`{shlex.join(result.args)}` failed: {complaint}")
    return result.stdout
