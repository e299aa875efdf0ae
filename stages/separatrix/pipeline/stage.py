"""What surrounds every stage script: its params in, and a check that nothing moved meanwhile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError
from separatrix.core.process import owning_process
from separatrix.core.settings import Params, read_params, read_yaml

PARAMS = Path("params.yaml")


def _declared_params(stage: dict[str, Any]) -> Params:
    everything = read_params(PARAMS)
    given = {key: value for key, value in everything.given.items() if key in stage["params"]}
    return everything._replace(given=given)


def _source_files(dep: str, params: Params) -> list[Path]:
    if dep.startswith("${"):
        section, name = dep.strip("${}").split(".")
        values = params.given.get(section)
        return [Path(str(values.get(name)))] if isinstance(values, dict) else []
    if Path(dep).is_dir():
        return [path for path in Path(dep).rglob("*.*") if "__pycache__" not in path.parts]
    return [Path(dep)]


def _stamps(stage: dict[str, Any], params: Params) -> dict[str, Any]:
    """For each input, something that changes when it does."""
    stamps: dict[str, Any] = {str(PARAMS): repr(params.given)}
    for dep in stage["deps"]:
        for path in filter(Path.exists, _source_files(dep, params)):
            found = path.stat()
            stamps[str(path)] = found.st_mtime_ns, found.st_size
    return stamps


@contextmanager
def running(name: str) -> Iterator[Params]:
    """Yields only the declared params, so a stage cannot come to rely on one that DVC ignores."""
    with owning_process(name):
        stage = read_yaml(Path("dvc.yaml"))["stages"][name]
        params = _declared_params(stage)
        before = _stamps(stage, params)
        yield params
        # DVC hashes inputs after a stage ends, and would file this result under the new ones.
        after = _stamps(stage, _declared_params(stage))
        if changed := [path for path in before if before[path] != after.get(path)]:
            raise InputError(f"{', '.join(changed)} changed while the stage ran. Run it again.")
