"""A model's family by its name, for callers that train them all in one process."""

from importlib import import_module

from separatrix.core.settings import Common, Params
from separatrix.models.catalogue import MODELS
from separatrix.models.common.family import Family


def family_of(name: str, params: Params) -> Family:
    """The class `<Name>Family` in the model's folder, with its settings."""
    module = import_module(f"separatrix.models.{name}.family")
    kind = getattr(module, f"{name.capitalize()}Family")
    family: Family = kind(params.read(MODELS[name].settings), params.read(Common))
    return family
