"""`separatrix upgrade`: bring a workspace up to this installation."""

import shutil
from pathlib import Path

from separatrix.command import git, manifest, shipping
from separatrix.command.add_options import add_options
from separatrix.core import files
from separatrix.core.errors import InputError, listing
from separatrix.pipeline.params import load_params


def _hashes_on_disk(root: Path, recorded: dict[str, str], wanted: dict[str, str]) -> dict[str, str]:
    # A manifest comes with a clone, and must not be able to have files elsewhere deleted.
    inside = [name for name in recorded if (root / name).resolve().is_relative_to(root.resolve())]
    paths = {name: root / name for name in [*inside, *wanted]}
    return {
        name: manifest.digest(path.read_bytes()) for name, path in paths.items() if path.is_file()
    }


def _refuse_edits(
    present: dict[str, str], recorded: dict[str, str], wanted: dict[str, str]
) -> None:
    edited = [n for n in sorted(present) if present[n] not in (recorded.get(n), wanted.get(n))]
    if edited:
        raise InputError(
            f"you have edited {listing(edited, 20)}, so nothing was changed. "
            "Move those files aside, upgrade, and then make your edits again."
        )


def _with_missing_lines(text: str, model: str) -> str:
    """Order decides between rules, so each new line goes before the one it precedes in `model`."""
    lines = text.splitlines()
    place = len(lines)
    for line in filter(None, reversed(model.splitlines())):
        if line in lines:
            place = lines.index(line)
        else:
            lines.insert(place, line)
    return text if lines == text.splitlines() else "\n".join(lines) + "\n"


def _extended_rule_files(root: Path) -> dict[str, bytes]:
    extended = {}
    for name in shipping.RULE_FILES:
        path = root / name
        old = path.read_text("utf-8", "surrogateescape") if path.exists() else ""
        new = _with_missing_lines(old, (shipping.template() / name).read_text("utf-8"))
        if new != old:
            extended[name] = new.encode("utf-8", "surrogateescape")
    return extended


def _remove(root: Path, name: str) -> None:
    """A retired file, and the folders that it leaves with nothing but compiled code."""
    (root / name).unlink()
    for folder in (root / parent for parent in Path(name).parents[:-1]):
        if {path.name for path in folder.iterdir()} - {"__pycache__"}:
            return
        shutil.rmtree(folder)


def upgrade(root: Path) -> None:
    if shipping.template().resolve() == root.resolve():
        raise InputError(
            "this is the workspace's own copy of separatrix. Run upgrade from a newer installation."
        )
    # All that can refuse comes before the first change.
    recorded = manifest.read(root)
    content = shipping.shipped() | shipping.outer_workflow(root, git.outer_repository(root))
    wanted = {name: manifest.digest(data) for name, data in content.items()}
    present = _hashes_on_disk(root, recorded.files, wanted)
    _refuse_edits(present, recorded.files, wanted)
    params = root / "params.yaml"
    load_params(params)
    text, added = add_options(params.read_bytes().decode(), recorded.options)
    extended = _extended_rule_files(root) | ({params.name: text.encode()} if added else {})

    for name in present.keys() - wanted.keys():
        _remove(root, name)
    for name, data in extended.items():
        files.write(root / name, data)
    manifest.install(root, content)

    if added:
        print(f"Added to params.yaml: {', '.join(added)}.")
    changed = len(extended) + sum(present.get(n) != wanted.get(n) for n in {*present, *wanted})
    print(
        f"Files refreshed: {changed}. Run `separatrix run` to update the report."
        if changed
        else "Already up to date."
    )
