"""Add the options that a user's `params.yaml` lacks, leaving every line of it as it is."""

from collections.abc import Collection, Mapping
from typing import Any

import msgspec
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node

from separatrix.core.errors import InputError
from separatrix.pipeline.params import OPTIONS, option_line


def _flattened(text: str) -> dict[str, Any]:
    """The values by dotted key."""
    values: dict[str, Any] = {}
    for name, value in YAML(typ="safe").load(text).items():
        if isinstance(value, Mapping):
            values |= {f"{name}.{key}": item for key, item in value.items()}
        else:
            values[name] = value
    return values


def _line_after(node: Node) -> int:
    """The 0-based line after a value, and before any comment that follows it."""
    if not isinstance(node, CollectionNode) or node.flow_style:
        return int(node.end_mark.line + (node.end_mark.column > 0))
    children = node.value[-1] if isinstance(node, MappingNode) else node.value
    return max(map(_line_after, children))


def _entries(mapping: Node) -> dict[str, tuple[Node, Node]]:
    return {key.value: (key, value) for key, value in mapping.value}


def _with_option(text: str, key: str, line: str, newline: str) -> str:
    """The option's line goes after that of the nearest option that is defined before it."""
    section = key.rpartition(".")[0]
    entries = _entries(YAML().compose(text))
    if section and section not in entries:
        return text + newline.join(["", f"{section}:", line, ""])
    if section:
        entries = _entries(entries[section][1])
    keys = list(OPTIONS)
    earlier = [other.rpartition(".") for other in keys[: keys.index(key)]]
    neighbours = [name for within, _, name in earlier if within == section and name in entries]
    first = next(iter(entries.values()))[0].start_mark
    place = max(map(_line_after, entries[neighbours[-1]])) if neighbours else first.line
    lines = text.split(newline)
    lines.insert(place, " " * first.column + line.lstrip())
    return newline.join(lines)


def add_options(text: str, known: Collection[str]) -> tuple[str, list[str]]:
    """The new text, and the keys that were added. `text` must be valid as it stands.

    `known` are the options that the workspace had. One of those that the user has deleted stood at
    its default, and returns at that. A new one takes the value that keeps things as they were.
    """
    before = _flattened(text)
    missing = [key for key in OPTIONS if key not in before]
    if not missing:
        return text, []
    as_before = {key: OPTIONS[key].about.upgraded for key in missing if key not in known}
    chosen = {key: value for key, value in as_before.items() if value is not msgspec.UNSET}
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.removesuffix(newline) + newline
    try:
        for key in missing:
            text = _with_option(text, key, option_line(key, chosen), newline)
        after = _flattened(text)
    except (YAMLError, StopIteration):
        after = {}
    if after.keys() != OPTIONS.keys() or any(after[key] != before[key] for key in before):
        raise InputError(
            f"could not add {', '.join(missing)} to params.yaml, so nothing was changed. "
            "Write its sections with one option a line, without braces or aliases."
        )
    return text, missing
