"""The `reference`, `decision` and `verdict` sections of `params.yaml`."""

from collections.abc import Mapping
from typing import Annotated

from separatrix.core.rules import FLAG, NULL, POSITIVE, SHARE, Rule
from separatrix.core.settings import About, Section

COSTS = Rule(
    'a cost above 0 for each class, as in {"Yes": 150, "No": 10}',
    lambda costs: isinstance(costs, Mapping) and all(map(POSITIVE.accepts, costs.values())),
    lambda costs: {str(name): float(cost) for name, cost in costs.items()} or None,
)


class ReferenceSettings(Section, frozen=True):
    KEY = "reference"

    enabled: Annotated[
        bool, About(FLAG, "score boosted trees on the same folds, as a yardstick")
    ] = True


class DecisionSettings(Section, frozen=True):
    KEY = "decision"

    costs: Annotated[
        Mapping[str, float] | None,
        About(COSTS | NULL, "for each class, the cost of getting a row of it wrong"),
    ] = None


class VerdictSettings(Section, frozen=True):
    KEY = "verdict"

    margin: Annotated[
        float, About(SHARE, "the smallest gain in score that is worth a more complex model")
    ] = 0.01
