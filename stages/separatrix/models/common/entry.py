"""What the rest of the library knows of a model before anything is fitted."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from separatrix.core.settings import Section

Value = TypeVar("Value")
# One value, a list to try, or a default list.
Searched: TypeAlias = Value | Sequence[Value] | Literal["auto"]


class Entry(NamedTuple):
    settings: type[Section]  # its KEY names the model, its folder, its stage and its file
    title: str  # in a heading
    phrase: str  # in a sentence
    colour: str
    complexity: int  # between models that do as well as each other, the lower is recommended
    convex: bool = False  # its fit has one optimum, so that every machine arrives at much the same
