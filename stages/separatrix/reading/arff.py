"""Weka's ARFF, dense or sparse. Each attribute gets the type that the file declares for it.

The Python libraries for it lack date formats, row weights and comments after a value.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from types import MappingProxyType
from typing import Any, NamedTuple

import pyarrow as pa

from separatrix.core.errors import InputError, quoted
from separatrix.reading.limits import PARSED_WHOLE, enforce, enforce_shape
from separatrix.reading.source import Source
from separatrix.reading.text_file import TextFile
from separatrix.reading.typed import from_values
from separatrix.records.notes import WeightsIgnored

# A comment, a quoted or bare value, or a mark. An unclosed quote is left as a mark of its own.
TOKEN = re.compile(r"""%.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,{}%'"][^\s,{}%]*|\S""")
NEEDS_TOKENS = re.compile(r"""[\s{}%'"]""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# The letters of Java's SimpleDateFormat, longest run first.
DATE_FIELDS = {
    "yyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j",
    "EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f",
    "Z": "%z", "X": "%z", "z": "%Z",
}  # fmt: skip


class Attribute(NamedTuple):
    name: str
    kind: str  # numeric, nominal, string or date
    values: Mapping[str, int] = MappingProxyType({})  # of a nominal one, with their places
    date_format: str = ""  # for `strptime`; empty for ISO 8601

    def parse(self, token: str | None) -> Any:
        """`token` is None where a sparse row leaves the attribute out."""
        if token is None:
            return 0 if self.kind in ("numeric", "nominal") else None
        if token in ("?", ""):
            return None
        cell = _unquoted(token)
        try:
            return self._value(cell)
        except (ValueError, KeyError):
            raise InputError(
                f"{quoted(cell)} does not fit the {self.kind} attribute {quoted(self.name)}"
            ) from None

    def _value(self, cell: str) -> Any:
        if self.kind == "numeric":
            return float(cell)
        if self.kind == "nominal":
            return self.values[cell]
        if self.kind == "date" and self.date_format:
            return datetime.strptime(cell, self.date_format)
        return datetime.fromisoformat(cell) if self.kind == "date" else cell

    def column(self, values: list[Any]) -> pa.Array:
        if self.kind != "nominal":
            return from_values(values)
        return pa.DictionaryArray.from_arrays(pa.array(values, pa.int32()), list(self.values))


def is_arff(file: TextFile) -> bool:
    lines = (line.strip() for line in file.lines())
    opening = next((line for line in lines if line and not line.startswith("%")), "")
    return opening.lower().startswith("@relation")


@contextmanager
def _at_line(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"line {number:,} is not valid ARFF: {error}. Mend that line, or save the table as CSV."
        ) from None


def _tokens(line: str) -> list[str]:
    tokens = [token for token in TOKEN.findall(line) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise InputError("a quote is not closed")
    return tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), token[1:-1])


def _date_format(java: str) -> str:
    def translated(match: re.Match[str]) -> str:
        if match[0].startswith("'"):
            return match[0].strip("'")
        for letters, directive in DATE_FIELDS.items():
            if match[0].startswith(letters):
                return directive
        raise InputError(f"{quoted(match[0])} in a date format is not supported")

    return re.sub(r"'[^']*'|([A-Za-z])\1*", translated, java)


def _attribute(tokens: list[str]) -> Attribute:
    """From the tokens that follow `@attribute`."""
    if len(tokens) < 2:
        raise InputError("an attribute needs a name and a type")
    name, kind, rest = _unquoted(tokens[0]), tokens[1].lower(), tokens[2:]
    if kind == "{" and rest[-1:] == ["}"]:
        values = dict.fromkeys(_unquoted(token) for token in rest[:-1] if token != ",")
        return Attribute(name, "nominal", {value: at for at, value in enumerate(values)})
    if re.match(r"(numeric|real|integer)\b", kind):  # a range may follow
        return Attribute(name, "numeric")
    if kind == "date":
        return Attribute(name, kind, date_format=_date_format(" ".join(map(_unquoted, rest))))
    if kind == "string":
        return Attribute(name, kind)
    raise InputError(f"the type {quoted(kind)} is not supported")


def _header(lines: Iterator[tuple[int, str]]) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lstrip().lower().startswith("@relation"):
            continue
        with _at_line(number):
            keyword, *rest = _tokens(line) or ["@"]
            if keyword.lower() == "@attribute":
                attributes.append(_attribute(rest))
            elif keyword.lower() == "@data" and attributes:
                return attributes
            elif not keyword.startswith("@"):
                raise InputError("@attribute or @data was expected")
    raise InputError("the ARFF file lacks its @attribute or @data lines. Add them.")


def _dense(tokens: list[str], width: int) -> list[str | None]:
    """Commas or blanks separate the values. Nothing between two commas is a missing one."""
    cells: list[str | None] = []
    for before, token in zip([",", *tokens], tokens, strict=False):
        if token != ",":
            cells.append(token)
        elif before == ",":
            cells.append("")
    return [*cells, ""] if len(cells) == width - 1 and tokens[-1] == "," else cells


def _sparse(tokens: list[str], width: int) -> list[str | None]:
    cells: list[str | None] = [None] * width
    words = [token for token in tokens[1:-1] if token != ","]
    places = words[::2]
    if len(words) % 2 or not all(place.isdecimal() and int(place) < width for place in places):
        raise InputError(f"a sparse row needs pairs of an index below {width} and a value")
    for place, value in zip(places, words[1::2], strict=True):
        cells[int(place)] = value
    return cells


def _cells(line: str, width: int) -> tuple[list[str | None], str]:
    """A row's cells, which are none for a comment, and its weight."""
    if not NEEDS_TOKENS.search(line) and line.count(",") == width - 1:
        return list(line.split(",")), "1"
    tokens, weight = _tokens(line), "1"
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens, weight = tokens[: -4 if tokens[-4] == "," else -3], tokens[-2]
    if not tokens:
        return [], weight
    cells = (_sparse if tokens[0] == "{" else _dense)(tokens, width)
    if len(cells) != width:
        raise InputError(f"it has {len(cells)} values for {width} attributes")
    return cells, weight


def read_arff(file: TextFile) -> Source:
    enforce(PARSED_WHOLE, file.size)
    lines = enumerate(file.lines(), 1)
    attributes = _header(lines)
    enforce_shape(file.line_count - len(attributes), len(attributes))
    columns: list[list[Any]] = [[] for _ in attributes]
    weights = set()
    for number, line in lines:
        with _at_line(number):
            cells, weight = _cells(line.strip(), len(attributes))
            for column, attribute, cell in zip(columns, attributes, cells, strict=False):
                column.append(attribute.parse(cell))
        if cells:
            weights.add(weight)
    batch = [attribute.column(cells) for attribute, cells in zip(attributes, columns, strict=True)]
    notes = (WeightsIgnored(),) if len(weights) > 1 else ()
    names = [attribute.name for attribute in attributes]
    return Source(names, True, iter([batch]), notes, declares_text=True)
