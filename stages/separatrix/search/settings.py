"""The `search` section of `params.yaml`."""

from typing import Annotated

from separatrix.core.rules import AUTO, one_of, whole
from separatrix.core.settings import About, Section


class SearchSettings(Section, frozen=True):
    KEY = "search"

    folds: Annotated[
        int, About(whole(2, 20), "cross-validation folds, shared by the three models")
    ] = 5
    repeats: Annotated[
        int | str,
        About(whole(1, 10) | AUTO, "passes of cross-validation; auto: 2 up to 1,000 rows, else 1"),
    ] = "auto"
    metric: Annotated[
        str,
        About(
            one_of("auto", "accuracy", "balanced_accuracy", "log_loss", "roc_auc"),
            "accuracy, balanced_accuracy, log_loss or roc_auc; auto ranks by log loss",
        ),
    ] = "auto"
    class_weight: Annotated[
        str,
        About(
            one_of("auto", "none", "balanced"),
            "none or balanced; auto balances a rare class for the SVM",
        ),
    ] = "auto"
    max_rows: Annotated[
        int, About(whole(100), "larger tables are searched on samples, then refitted whole")
    ] = 30_000
