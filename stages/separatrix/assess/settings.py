"""The `verdict` section of `params.yaml`."""

from typing import Annotated

from separatrix.core.rules import SHARE
from separatrix.core.settings import About, Section


class VerdictSettings(Section, frozen=True):
    KEY = "verdict"

    margin: Annotated[
        float, About(SHARE, "the smallest gain in score that is worth a more complex model")
    ] = 0.01
