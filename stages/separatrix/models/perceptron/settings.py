"""The `perceptron` section of `params.yaml`, and the model's entry in the catalogue."""

from typing import Annotated

from separatrix.core.rules import AUTO, POSITIVE, one_of, searched, whole
from separatrix.core.settings import About, Section
from separatrix.models.common.entry import Entry, Searched


class PerceptronSettings(Section, frozen=True):
    KEY = "perceptron"

    solver: Annotated[
        str,
        About(
            one_of("lbfgs", "textbook", "rosenblatt"),
            "lbfgs, textbook (gradient descent) or rosenblatt (his update rule)",
        ),
    ] = "lbfgs"
    C: Annotated[
        Searched[float],
        About(
            searched(POSITIVE) | AUTO,
            "weight of the loss against the L2 penalty; higher fits closer",
        ),
    ] = "auto"
    degree: Annotated[
        Searched[int], About(searched(whole(1, 2)), "2 adds squares and products of the columns")
    ] = 1
    tol: Annotated[float, About(POSITIVE, "stop when no entry of the gradient is larger")] = 1e-5
    max_steps: Annotated[int, About(whole(1), "step limit")] = 1000
    textbook_rate: Annotated[float, About(POSITIVE, "textbook solver: learning rate")] = 0.1
    textbook_steps: Annotated[int, About(whole(1), "textbook solver: steps")] = 10_000
    textbook_epochs: Annotated[
        int, About(whole(1), "rosenblatt solver: epochs, unless it halts first")
    ] = 1000


ENTRY = Entry(
    PerceptronSettings,
    title="Perceptron",
    phrase="the perceptron",
    colour="#882255",
    complexity=1,
    convex=True,
)
