"""Sections of `params.yaml` as typed records. Each is declared beside the code that reads it.

No module of settings imports anything heavy, so that a bad value is reported at once.
"""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeVar, get_type_hints

import msgspec

from separatrix.core.errors import InputError
from separatrix.core.rules import Rule, one_of, whole


class About(NamedTuple):
    """Annotates a field of a section."""

    rule: Rule
    meaning: str
    upgraded: Any = msgspec.UNSET  # what keeps an older workspace as it was, if not the default


class Option(NamedTuple):
    key: str  # as `dvc exp run -S` spells it
    default: Any
    about: About

    def checked(self, value: Any) -> Any:
        rule = self.about.rule
        if not rule.accepts(value):
            found = "null" if value is None else repr(value)
            raise InputError(f"{self.key} is {found}; allowed: {rule.allowed}.")
        return rule.tidy(value)


class Section(msgspec.Struct, frozen=True):
    KEY: ClassVar[str]  # empty for the options at the top level

    @classmethod
    @cache
    def options(cls) -> dict[str, Option]:
        """By field name."""
        hints = get_type_hints(cls, include_extras=True)
        options = {}
        for field in msgspec.structs.fields(cls):
            about = hints[field.name].__metadata__[0]
            key = f"{cls.KEY}.{field.name}".lstrip(".")
            options[field.name] = Option(key, about.rule.tidy(field.default), about)
        return options

    @classmethod
    def read(cls, given: Any) -> Self:
        """Check every key and value, and fill in the defaults of those left out."""
        if not isinstance(given, Mapping):
            raise InputError(f"{cls.KEY} is {given!r}; allowed: a section of settings.")
        options = cls.options()
        refuse_unknown(given, options, f"{cls.KEY}.")
        values = {
            name: option.checked(given.get(name, option.default))
            for name, option in options.items()
        }
        return cls(**values)


def refuse_unknown(given: Mapping[Any, Any], known: Collection[str], prefix: str = "") -> None:
    for name, value in given.items():
        if name not in known:
            allowed = ", ".join(known)
            raise InputError(f"unknown key {prefix}{name} (set to {value!r}); allowed: {allowed}.")


class Common(Section, frozen=True):
    KEY = ""

    seed: Annotated[
        int, About(whole(0, 2**32 - 1), "decides the split, the folds and the starting weights")
    ] = 1
    precision: Annotated[
        str,
        About(
            one_of("auto", "float32", "float64"),
            "auto: float32, but float64 for the textbook solvers",
        ),
    ] = "auto"


AnySection = TypeVar("AnySection", bound=Section)


class Params(NamedTuple):
    """The content of a `params.yaml`. A section is checked when it is read."""

    given: Mapping[str, Any]
    source: str = ""  # goes before the message of an error

    def written(self) -> dict[str, str]:
        """Each option's value as given, by dotted key, whether valid or not."""
        texts: dict[str, str] = {}
        for key, value in self.given.items():
            inner = value if isinstance(value, Mapping) else {"": value}
            texts |= {f"{key}.{name}".rstrip("."): repr(each) for name, each in inner.items()}
        return texts

    def read(self, section: type[AnySection]) -> AnySection:
        if section.KEY:
            given = self.given.get(section.KEY, {})
        else:
            given = {name: self.given[name] for name in section.options() if name in self.given}
        try:
            return section.read(given)
        except InputError as error:
            raise InputError(f"{self.source}{error}") from None


def read_yaml(path: Path) -> Any:
    """YAML 1.2, as DVC reads it."""
    from ruamel.yaml import YAML, YAMLError

    try:
        return YAML(typ="safe").load(path)
    except YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from None


def read_params(path: Path) -> Params:
    given = read_yaml(path)
    if not isinstance(given, dict):
        raise InputError(f"{path.name}: found {given!r}; expected sections of settings.")
    return Params(given, f"{path.name}: ")
