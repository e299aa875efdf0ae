"""What is found only of models of a number."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import asdict

from separatrix.assess.number_scores import error_sheet, last_values, range_edges
from separatrix.assess.tested import Tested
from separatrix.records.dataset import Dataset
from separatrix.records.findings import Findings, NumberFindings
from separatrix.records.training import TreeScores
from separatrix.tasks.regression import Regression
from separatrix.tasks.spread import Bounds


def number_findings(
    common: Findings,
    dataset: Dataset,
    task: Regression,
    tested: Mapping[str, Tested],
    trees: TreeScores | None,
) -> NumberFindings:
    train, test = dataset.train, dataset.scored
    edges = range_edges(train.y)
    tree_sheet = last_value = None
    if trees:
        line = task.calibration(trees.out_of_fold, trees.folds, train.y)
        tree_sheet = error_sheet(test, line.values(trees.test), edges)
    if dataset.test and dataset.facts.split_by == "time" and test.times:
        last_value = error_sheet(test, last_values(train, test), edges)
    return NumberFindings(
        **asdict(common),
        mean=task.mean,
        deviation=task.deviation,
        edges=edges,
        scores={
            name: error_sheet(test, each.predicted, edges, Bounds(**each.details))
            for name, each in tested.items()
        },
        tree_scores=tree_sheet,
        guessing=error_sheet(test, np.full(len(test.y), task.mean), edges),
        last_value=last_value,
    )
