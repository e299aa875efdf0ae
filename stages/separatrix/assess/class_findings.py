"""What is found only of classifiers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import asdict

from separatrix.assess.comparison import paired_tests
from separatrix.assess.costs import cuts
from separatrix.assess.drift import class_shift
from separatrix.assess.scores import confusion, guessing, score_sheet
from separatrix.assess.separability import separability
from separatrix.assess.tested import Tested
from separatrix.models.common.classifier import Classifier
from separatrix.models.perceptron.fitted import Planes
from separatrix.records.dataset import Dataset
from separatrix.records.findings import ClassFindings, Findings, Proof, ScoreSheet
from separatrix.records.training import TreeScores
from separatrix.tasks.classification import Classification
from separatrix.tasks.probability import log_softmax, softmax

CONFUSION_ROWS = 20_000  # enough to tell which pairs of classes a line has most trouble with


def class_findings(
    common: Findings,
    dataset: Dataset,
    task: Classification,
    models: Mapping[str, Classifier[Any]],
    tested: Mapping[str, Tested],
    trees: TreeScores | None,
) -> tuple[ClassFindings, Proof | None]:
    train, test = dataset.train, dataset.scored
    counts = np.bincount(train.y, minlength=task.classes)
    # Of two equal classes the second is watched, as a table's yes usually sorts after its no.
    watched = int(counts[1] <= counts[0]) if task.classes == 2 else None
    logits = {name: models[name].calibration.logits(each.scores) for name, each in tested.items()}

    def sheet_of(predicted: np.ndarray, logits: np.ndarray) -> ScoreSheet:
        return score_sheet(test.y, test.groups, predicted, log_softmax(logits), watched)

    def sheet_of_trees(trees: TreeScores) -> ScoreSheet:
        logits = task.calibration(trees.out_of_fold, trees.folds, train.y).logits(trees.test)
        return sheet_of(task.decision(train.y).choose(logits), logits)

    thresholds = []
    if watched is not None and watched in test.y:
        thresholds = cuts(test.y == watched, softmax(logits[common.verdict.lead])[:, watched])

    linear = next(model for model in models.values() if isinstance(model.scorer, Planes))
    every = len(train.y) // CONFUSION_ROWS + 1
    confused = confusion(train.y[::every], linear.predict(train.x[::every]), task.classes)
    separable, proof = separability(train, dataset.features, confused)
    right = {name: each.predicted == test.y for name, each in tested.items()}
    findings = ClassFindings(
        **asdict(common),
        decisions={name: model.decision.weights for name, model in models.items()},
        watched=watched,
        class_rows=counts.tolist(),
        scores={name: sheet_of(each.predicted, logits[name]) for name, each in tested.items()},
        tree_scores=sheet_of_trees(trees) if trees else None,
        guessing=guessing(test.y, test.groups, task.baseline(test.y)),
        paired_tests=paired_tests(right, test.groups),
        separability=separable,
        class_shift=class_shift(train, test, task.classes) if dataset.facts.held_apart else None,
        costs=task.costs,
        cuts=thresholds,
    )
    return findings, proof
