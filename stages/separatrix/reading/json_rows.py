"""JSON with one object for each row: JSON Lines, or a single list."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from separatrix.core.errors import InputError
from separatrix.reading.limits import PARSED_WHOLE, enforce, enforce_shape
from separatrix.reading.source import Source
from separatrix.reading.text_file import TextFile
from separatrix.reading.typed import from_values

OPENING = re.compile(r'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*\[')
REMEDY = 'Give one object for each row, such as {"age": 41, "label": "yes"}'


def _without_remarks(lines: Iterable[str]) -> str:
    """Comments, and the fence around code that was copied from a page, become empty lines."""
    return "".join("\n" if line.startswith(("```", "//", "#")) else line for line in lines)


def is_json(head: list[str]) -> bool:
    return bool(OPENING.match(_without_remarks(head[:10])))


def _values(document: str) -> Iterator[Any]:
    decoder, blanks = json.JSONDecoder(), re.compile(r"[\s,]*")
    at = 0
    while (gap := blanks.match(document, at)) and gap.end() < len(document):
        value, at = decoder.raw_decode(document, gap.end())
        yield from value if isinstance(value, list) else [value]


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Objects within objects give names such as `address.city`."""
    cells = {}
    for key, value in record.items():
        name = prefix + key
        cells.update(_flat(value, f"{name}.") if isinstance(value, dict) else {name: value})
    return cells


def _rows(file: TextFile) -> Iterator[dict[str, Any]]:
    try:
        for number, value in enumerate(_values(_without_remarks(file.lines())), 1):
            if not isinstance(value, dict):
                raise InputError(f"JSON value {number:,} is not an object. {REMEDY}.")
            yield _flat(value)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno:,} is not valid JSON. {REMEDY}.") from None
    except RecursionError:
        raise InputError(f"the JSON is nested too deeply. {REMEDY}.") from None


def read_json(file: TextFile) -> Source:
    enforce(PARSED_WHOLE, file.size)
    rows = list(_rows(file))
    if len(rows) == 1 and any(isinstance(cell, list) for cell in rows[0].values()):
        raise InputError(f"the JSON is a single object that holds lists. {REMEDY}.")
    names = list(dict.fromkeys(name for row in rows for name in row))
    if not names:
        raise InputError(f"the JSON has no values. {REMEDY}.")
    enforce_shape(len(rows), len(names))
    columns = [from_values([row.get(name) for row in rows]) for name in names]
    return Source(names, True, iter([columns]))
