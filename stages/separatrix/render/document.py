"""The report as a list of blocks, which Markdown and HTML both render. All text in them is literal."""

import re
from collections.abc import Sequence
from typing import NamedTuple, assert_never


class Heading(NamedTuple):
    text: str
    level: int = 2


class Paragraph(NamedTuple):
    text: str
    lead: str = ""  # set in bold before the text
    warns: bool = False


class Bullets(NamedTuple):
    items: Sequence[str]


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    folded: str = ""  # if given, the table hides behind this line until it is opened
    numbers: bool = True  # all but the first column align right


class Pictures(NamedTuple):
    described: dict[str, str]  # figure names, and their alternative text


class SideBySide(NamedTuple):
    """Where there is room; else one after the other."""

    first: Sequence["Block"]
    second: Sequence["Block"]


class PageOnly(NamedTuple):
    """A part of the page that Markdown cannot show."""

    part: str
    instead: str  # Markdown


Block = Heading | Paragraph | Bullets | Grid | Pictures | SideBySide | PageOnly


def escape(text: str) -> str:
    """Text that GitHub shows as typed: no markup, mathematics, emoji or links."""
    text = " ".join(text.split())
    text = re.sub(
        r"[\\`*\[\]<>|~$&#@]|(?<![^\W_])_|_(?![^\W_])|:(?=[^\s\d])|(?<=www)\.", r"\\\g<0>", text
    )
    return re.sub(r"^(\d*)([-+=.)])(?=\s|$)", r"\1\\\2", text)


def _table(header: Sequence[str], rule: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {escape(text)}"
        case Paragraph(text, lead):
            return f"**{escape(lead)}** {escape(text)}" if lead else escape(text)
        case Bullets(items):
            return "\n".join(f"- {escape(item)}" for item in items)
        case Grid(header, rows, folded, numbers):
            rule = [":--", *["--:" if numbers else ":--"] * (len(header) - 1)]
            table = _table([*map(escape, header)], rule, [[*map(escape, row)] for row in rows])
            return (
                f"<details><summary>{folded}</summary>\n\n{table}\n\n</details>"
                if folded
                else table
            )
        case Pictures(described):
            images = [f"![{escape(text)}](figures/{name}.png)" for name, text in described.items()]
            return _table(images, [":-:"] * len(images), []) if len(images) > 1 else images[0]
        case SideBySide(first, second):
            return markdown([*first, *second]).rstrip()
        case PageOnly(_, instead):
            return instead
    assert_never(block)


def markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks)) + "\n"
