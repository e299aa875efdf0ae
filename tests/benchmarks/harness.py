"""Tables, timed processes and printing, for the benchmarks."""

import json
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sources import table

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from support import prepared, sh  # noqa: E402


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def arrays(name, folder):
    """The prepared rows as a file, so that both sides get the same numbers and the same split."""
    path = Path(folder) / f"{name}.npz"
    if not path.exists():
        dataset = prepared(*table(name))
        np.savez(
            path, x=dataset.train.x, y=dataset.train.y, new=dataset.test.x, truth=dataset.test.y
        )
    return path


# A child starts with its parent's peak memory, so a small process stands between the two.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024}")
"""


def process(*command, cwd=None, **env):
    """Wall time of a whole process, and the peak memory of it or its largest child."""
    printed = sh(cwd, sys.executable, "-c", LAUNCHER, *command, **env).stdout
    output, _, figures = printed.rstrip().rpartition("\n")
    return Usage(*map(float, figures.split()), output.strip())


def measured(script, *arguments, **env):
    """Run a script beside this one in a new process; it prints its figures as JSON."""
    usage = process(sys.executable, HERE / script, *arguments, **env)
    return json.loads(usage.output.splitlines()[-1]) | {
        "megabytes": usage.megabytes,
        "whole": usage.seconds,
    }


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def fastest(work, budget=1.5):
    """The best of up to five runs; slow work is not repeated."""
    times = [timed(work)]
    while len(times) < 5 and sum(times) < budget:
        times.append(timed(work))
    return min(times)


def header(*names):
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)


def row(*cells):
    print(
        "| "
        + " | ".join(
            f"{c:.3g}"
            if isinstance(c, float) and c < 1000
            else f"{c:.0f}"
            if isinstance(c, float)
            else str(c)
            for c in cells
        )
        + " |",
        flush=True,
    )


def summary(what, ratios, target):
    mean = np.exp(np.mean(np.log(ratios)))
    print(
        f"{what}: geometric mean {mean:.1f}x, worst {min(ratios):.2f}x, target {target}x",
        flush=True,
    )
