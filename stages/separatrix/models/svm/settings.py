"""The `svm` section of `params.yaml`, and the model's entry in the catalogue."""

from typing import Annotated

from separatrix.core.rules import AUTO, NOT_NEGATIVE, NULL, POSITIVE, one_of, searched, whole
from separatrix.core.settings import About, Section
from separatrix.models.common.entry import Entry, Searched


class SvmSettings(Section, frozen=True):
    KEY = "svm"

    solver: Annotated[
        str, About(one_of("exact", "textbook"), "exact, or textbook stochastic descent (linear)")
    ] = "exact"
    kernel: Annotated[
        Searched[str], About(searched(one_of("linear", "rbf", "poly")), "linear, rbf or poly")
    ] = ("linear", "rbf")
    C: Annotated[
        Searched[float],
        About(searched(POSITIVE) | AUTO, "cost of a margin violation; higher fits closer"),
    ] = "auto"
    gamma: Annotated[
        Searched[float], About(searched(POSITIVE) | AUTO, "rbf and poly; higher bends more")
    ] = "auto"
    column_weights: Annotated[
        Searched[str],
        About(
            searched(one_of("equal", "learned")) | AUTO,
            "rbf: equal or learned; auto tries both if gamma is auto too",
            upgraded="equal",
        ),
    ] = "auto"
    degree: Annotated[
        Searched[int], About(searched(whole(1, 20)), "poly: (gamma x.z + coef0)^degree")
    ] = 3
    coef0: Annotated[Searched[float], About(searched(NOT_NEGATIVE), "poly: the constant term")] = (
        1.0
    )
    epsilon: Annotated[
        float,
        About(NOT_NEGATIVE, "regression: errors under this many deviations of the target are free"),
    ] = 0.1
    tol: Annotated[float, About(POSITIVE, "the largest violation of optimality allowed")] = 1e-3
    max_steps: Annotated[
        int | None,
        About(whole(1) | NULL, "step limit for each pair of classes; null sets it by table size"),
    ] = None
    max_exact_rows: Annotated[
        int | str | None,
        About(
            whole(100) | AUTO | NULL,
            "above this, kernels are approximated; auto: 100,000 or on a GPU 500,000; null: never",
        ),
    ] = "auto"
    textbook_rate: Annotated[float, About(POSITIVE, "textbook solver: learning rate")] = 1.0
    textbook_epochs: Annotated[int, About(whole(1, 10**7), "textbook solver: epochs")] = 99_999


ENTRY = Entry(
    SvmSettings, title="SVM", phrase="the SVM", colour="#332288", complexity=2, convex=True
)
