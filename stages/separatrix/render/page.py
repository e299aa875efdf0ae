"""The report as one offline HTML file: an outline that follows from the summary, and parts in it.

A part is whatever needs arrays: a figure, the replay, the wrong rows, or the scripts' data. Each is
set between comments, so that `separatrix check` can take the page apart again.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from separatrix.render.document import Block

WEB = Path(__file__).parent / "web"
PART = re.compile(r"<!--part (\w+)-->(.*?)<!--end-->", re.DOTALL)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(WEB), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals["verbatim"] = lambda name: (WEB / name).read_text("utf-8")
    return environment


def from_template(name: str, **values: Any) -> str:
    return _environment().get_template(name).render(values)


def page(blocks: Sequence[Block], parts: Mapping[str, str]) -> str:
    """Without `parts`, the outline alone."""

    def part(name: str) -> str:
        return f"<!--part {name}-->{parts.get(name, '')}<!--end-->"

    return from_template("page.html", blocks=blocks, part=part)


def taken_apart(html: str) -> tuple[str, dict[str, str]]:
    """The outline, and the parts by name."""
    return PART.sub(r"<!--part \1--><!--end-->", html), dict(PART.findall(html))
