"""`params.yaml` as a whole: every section, a check of all of them, and the file's text."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from separatrix.assess.settings import DecisionSettings, ReferenceSettings, VerdictSettings
from separatrix.boundary.settings import BoundarySettings
from separatrix.core.errors import InputError
from separatrix.core.settings import Common, Params, Section, read_params, refuse_unknown
from separatrix.encoding.settings import DataSettings, SplitSettings
from separatrix.models.catalogue import MODELS
from separatrix.render.settings import ReportSettings
from separatrix.search.settings import SearchSettings

SECTIONS: tuple[type[Section], ...] = (
    Common,
    DataSettings,
    SplitSettings,
    SearchSettings,
    *(entry.settings for entry in MODELS.values()),
    ReferenceSettings,
    DecisionSettings,
    VerdictSettings,
    BoundarySettings,
    ReportSettings,
)
OPTIONS = {option.key: option for section in SECTIONS for option in section.options().values()}


def all_values(params: Params) -> dict[str, Any]:
    """Every option's checked value, by its dotted key."""
    top_level = dict.fromkeys(key.split(".")[0] for key in OPTIONS)
    try:
        refuse_unknown(params.given, top_level)
    except InputError as error:
        raise InputError(f"{params.source}{error}") from None
    values = {}
    for section in SECTIONS:
        settings = params.read(section)
        for name, option in section.options().items():
            values[option.key] = getattr(settings, name)
    return values


def load_params(path: Path) -> Params:
    """The file's content, with every section checked."""
    params = read_params(path)
    all_values(params)
    return params


def option_line(key: str, chosen: Mapping[str, Any]) -> str:
    """An option's line in `params.yaml`, at its default unless `chosen` has it."""
    option = OPTIONS[key]
    section, _, name = key.rpartition(".")
    # JSON is YAML. Only the defaults are known to be safe without their quotes.
    if key in chosen:
        value = json.dumps(chosen[key], ensure_ascii=False)
    else:
        value = json.dumps(option.default).replace('"', "")
    entry = f"{'  ' if section else ''}{name}: {value}"
    return f"{entry:<27}  # {option.about.meaning}"


def params_text(chosen: Mapping[str, Any]) -> str:
    """A `params.yaml` that lists every option."""
    lines = [
        "# In a model's section one value fixes a setting, a list is searched by cross-validation,",
        "# and auto searches a default list that widens when its best value lies at an end.",
    ]
    for section in SECTIONS:
        if section.KEY:
            lines += ["", f"{section.KEY}:"]
        lines += [option_line(option.key, chosen) for option in section.options().values()]
    return "\n".join(lines) + "\n"
