"""The `mlp` section of `params.yaml`, and the model's entry in the catalogue."""

from collections.abc import Sequence
from typing import Annotated

from separatrix.core.rules import (
    AUTO,
    FLAG,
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
        str,
        About(
            one_of("muon", "adam", "textbook"),
            "muon (embeddings, averaged), adam (one plain network) or textbook",
        ),
    ] = "muon"
    hidden: Annotated[
        int | Searched[Sequence[int]],
        About(
            WIDTH | searched(WIDTHS) | AUTO,
            "layer widths, as in [64, 64]; a list of such lists is searched",
        ),
    ] = "auto"
    activation: Annotated[
        Searched[str], About(searched(one_of("relu", "tanh", "sigmoid")), "relu, tanh or sigmoid")
    ] = "relu"
    embedding: Annotated[
        Searched[int],
        About(
            searched(whole(0, 256)) | AUTO,
            "muon: pieces in each number's embedding, or 0 for none; auto tries 0 and 32",
        ),
    ] = "auto"
    category_embedding: Annotated[
        int, About(whole(0, 256), "muon: values that stand for a category of many levels, or 0")
    ] = 4
    average: Annotated[
        bool, About(FLAG, "muon: average the folds' networks; false refits a single one")
    ] = True
    weight_decay: Annotated[
        Searched[float],
        About(searched(NOT_NEGATIVE) | AUTO, "the pull of the weights to zero; higher is smoother"),
    ] = "auto"
    rate: Annotated[
        Searched[float],
        About(searched(POSITIVE) | AUTO, "learning rate; auto: 0.02 for muon, 0.01 for adam"),
    ] = "auto"
    batch: Annotated[
        int | str, About(whole(1) | AUTO, "rows in a step; auto goes by table size")
    ] = "auto"
    tol: Annotated[
        float, About(POSITIVE, "adam: the relative fall in loss that counts as progress")
    ] = 0.01
    max_steps: Annotated[int, About(whole(1), "step limit")] = 30_000
    epochs: Annotated[
        int | None,
        About(whole(1) | NULL, "run exactly this many epochs; null finds when to stop"),
    ] = None
    textbook_hidden: Annotated[int, About(WIDTH, "textbook solver: sigmoid units")] = 10
    textbook_rate: Annotated[float, About(POSITIVE, "textbook solver: learning rate")] = 0.3
    textbook_steps: Annotated[int, About(whole(1), "textbook solver: steps")] = 100_000


ENTRY = Entry(
    MlpSettings, title="Neural network", phrase="the neural network", colour="#44aa99", complexity=3
)
