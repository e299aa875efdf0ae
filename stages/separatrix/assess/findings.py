"""Judge the trained models. The test rows are scored here, once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from separatrix.assess.comparison import compare, paired_tests
from separatrix.assess.costs import cuts
from separatrix.assess.cross_validation import (
    calibrated_fold_scores,
    cross_validate,
    fold_facts,
    later_rows,
)
from separatrix.assess.drift import class_shift, moved_columns
from separatrix.assess.importance import linear_weights, permutation_importance
from separatrix.assess.scores import confusion, guessing, score_sheet
from separatrix.assess.separability import separability
from separatrix.assess.settings import VerdictSettings
from separatrix.assess.verdict import recommend
from separatrix.models.common.classifier import Classifier, Trained
from separatrix.models.perceptron.fitted import Planes
from separatrix.records.dataset import Dataset
from separatrix.records.findings import Findings, Proof, ScoreSheet, Yardstick
from separatrix.records.training import TreeScores
from separatrix.tasks.decision import Decision
from separatrix.tasks.probability import log_softmax, softmax

TREES = "reference"
CONFUSION_ROWS = 20_000  # enough to tell which pairs of classes a line has most trouble with


class Judged(NamedTuple):
    findings: Findings
    proof: Proof | None
    models: dict[str, Classifier[Any]]
    predicted: dict[str, np.ndarray]  # for the scored rows
    probabilities: dict[str, np.ndarray]


def judge_models(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    trees: TreeScores | None,
    settings: VerdictSettings,
    seed: int,
) -> Judged:
    train, test = dataset.train, dataset.scored
    first = next(iter(trained.values()))
    task, folds = first.task, fold_facts(first, train)
    results = {name: cross_validate(each, train) for name, each in trained.items()}
    verdict = recommend(results, folds, settings.margin, dataset.facts.split_by is None)

    counts = np.bincount(train.y, minlength=task.classes)
    # Of two equal classes the second is watched, as a table's yes usually sorts after its no.
    watched = int(counts[1] <= counts[0]) if task.classes == 2 else None
    sheets, predicted, probabilities = {}, {}, {}

    def sheet_of(name: str, logits: np.ndarray, decision: Decision) -> ScoreSheet:
        predicted[name], probabilities[name] = decision.choose(logits), softmax(logits)
        return score_sheet(test.y, test.groups, predicted[name], log_softmax(logits), watched)

    def yardstick(trees: TreeScores) -> Yardstick:
        decision = task.decision(train.y)
        by_fold = calibrated_fold_scores(task, trees.out_of_fold, trees.folds, train.y, decision)
        logits = task.calibration(trees.out_of_fold, trees.folds, train.y).logits(trees.test)
        lead = compare(results[verdict.lead].by_fold, by_fold, folds, settings.margin)
        return Yardstick(
            round(float(np.mean(by_fold)), 12), lead, sheet_of(TREES, logits, decision)
        )

    for name, each in trained.items():
        sheets[name] = sheet_of(name, each.model.logits(test.x), each.model.decision)
    thresholds = []
    if watched is not None and watched in test.y:
        thresholds = cuts(test.y == watched, probabilities[verdict.lead][:, watched])

    linear = next(each.model for each in trained.values() if isinstance(each.model.scorer, Planes))
    every = len(train.y) // CONFUSION_ROWS + 1
    confused = confusion(train.y[::every], linear.predict(train.x[::every]), task.classes)
    separable, proof = separability(train, dataset.features, confused)
    lead = trained[verdict.lead].model
    right = {name: predicted[name] == test.y for name in trained}
    # Rows held out at random are like the others by design.
    elsewhere = dataset.facts.test_file is not None or dataset.facts.split_by == "time"
    findings = Findings(
        metric=task.metric,
        decisions={name: each.model.decision.weights for name, each in trained.items()},
        straight={name: each.model.scorer.straight for name, each in trained.items()},
        watched=watched,
        test_groups=len(np.unique(test.groups)),
        class_rows=counts.tolist(),
        folds=folds,
        cross_validation=results,
        verdict=verdict,
        scores=sheets,
        guessing=guessing(test.y, test.groups, task.baseline(test.y)),
        paired_tests=paired_tests(right, test.groups),
        separability=separable,
        importance=permutation_importance(lead, task, test.x, test.y, dataset.features, seed),
        weights=linear_weights(linear, dataset.features),
        later_rows=later_rows(trained[verdict.lead], train, results[verdict.lead], settings.margin),
        moved_columns=moved_columns(train, test, dataset.features) if elsewhere else [],
        class_shift=class_shift(train, test, task.classes) if elsewhere else None,
        reference=yardstick(trees) if trees else None,
        costs=task.costs,
        cuts=thresholds,
    )
    models = {name: each.model for name, each in trained.items()}
    return Judged(findings, proof, models, predicted, probabilities)
