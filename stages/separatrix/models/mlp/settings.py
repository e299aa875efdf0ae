"""The `mlp` section of `params.yaml`, and the model's entry in the catalogue."""

from collections.abc import Sequence
from typing import Annotated

from separatrix.core.rules import (
    AUTO,
    NOT_NEGATIVE,
    NULL,
    POSITIVE,
    list_of,
    one_of,
    searched,
    whole,
)
from separatrix.core.settings import About, Section
from separatrix.models.common.entry import Entry, Searched

WIDTH = whole(1, 10_000)
WIDTHS = list_of(WIDTH, "a list of layer widths from 1 to 10000")


class MlpSettings(Section, frozen=True):
    KEY = "mlp"

    solver: Annotated[
        str, About(one_of("adam", "textbook"), "adam, or textbook gradient descent")
    ] = "adam"
    hidden: Annotated[
        int | Searched[Sequence[int]],
        About(
            WIDTH | searched(WIDTHS),
            "layer widths, as in [64, 64]; a list of such lists is searched",
        ),
    ] = ((100,), (64, 64))
    activation: Annotated[
        Searched[str], About(searched(one_of("relu", "tanh", "sigmoid")), "relu, tanh or sigmoid")
    ] = "relu"
    weight_decay: Annotated[
        Searched[float],
        About(
            searched(NOT_NEGATIVE) | AUTO, "L2 penalty against the summed loss; higher is smoother"
        ),
    ] = "auto"
    rate: Annotated[Searched[float], About(searched(POSITIVE), "starting learning rate")] = 0.01
    batch: Annotated[
        int | str, About(whole(1) | AUTO, "rows in a step; auto: 64, 200 or 512 by table size")
    ] = "auto"
    tol: Annotated[float, About(POSITIVE, "the relative fall in loss that counts as progress")] = (
        0.01
    )
    max_steps: Annotated[int, About(whole(1), "step limit")] = 30_000
    epochs: Annotated[
        int | None,
        About(
            whole(1) | NULL, "run exactly this many epochs at one rate; null uses the stopping rule"
        ),
    ] = None
    textbook_hidden: Annotated[int, About(WIDTH, "textbook solver: sigmoid units")] = 10
    textbook_rate: Annotated[float, About(POSITIVE, "textbook solver: learning rate")] = 0.3
    textbook_steps: Annotated[int, About(whole(1), "textbook solver: steps")] = 100_000


ENTRY = Entry(
    MlpSettings, title="Neural network", phrase="the neural network", colour="#44aa99", complexity=3
)
