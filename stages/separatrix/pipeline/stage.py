"""What surrounds every stage script: checked params in, and a check that nothing moved meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError
from separatrix.core.process import owning_process
from separatrix.pipeline.params import load_params, read_yaml

PARAMS = Path("params.yaml")


def _inputs(declared: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The params that `dvc.yaml` gives this stage, and a stamp for each input."""
    everything = load_params(PARAMS)
    params = {key: everything[key] for key in declared["params"]}
    stamps: dict[str, Any] = {str(PARAMS): params}
    for dep in declared["deps"]:
        path = Path(everything["data"][dep[len("${data.") : -1]] if dep.startswith("${") else dep)
        found = path.stat() if path.exists() else None
        stamps[str(path)] = found and (found.st_mtime_ns, found.st_size)
    return params, stamps


@contextmanager
def running(name: str) -> Iterator[dict[str, Any]]:
    """Yields only the declared params, so a stage cannot come to rely on one that DVC ignores."""
    with owning_process(name):
        declared = read_yaml(Path("dvc.yaml"))["stages"][name]
        params, before = _inputs(declared)
        yield params
        # DVC hashes inputs after a stage ends, and would file this result under the new ones.
        after = _inputs(declared)[1]
        if changed := [path for path in before if before[path] != after.get(path)]:
            raise InputError(f"{', '.join(changed)} changed while the stage ran. Run it again.")
