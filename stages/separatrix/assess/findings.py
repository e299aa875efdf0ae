"""Judge the trained models. The test rows are scored here, once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from separatrix.assess.class_findings import class_findings
from separatrix.assess.comparison import compare
from separatrix.assess.cross_validation import (
    calibrated_fold_scores,
    cross_validate,
    fold_facts,
    later_rows,
)
from separatrix.assess.drift import moved_columns
from separatrix.assess.importance import linear_weights, permutation_importance
from separatrix.assess.number_findings import number_findings
from separatrix.assess.settings import VerdictSettings
from separatrix.assess.tested import Tested
from separatrix.assess.verdict import recommend
from separatrix.models.common.trained import Model, Trained
from separatrix.models.perceptron.fitted import Planes
from separatrix.records.dataset import Dataset
from separatrix.records.findings import ClassFindings, Findings, NumberFindings, Proof, Yardstick
from separatrix.records.training import TreeScores
from separatrix.tasks.regression import Regression


class Judged(NamedTuple):
    findings: ClassFindings | NumberFindings
    proof: Proof | None
    models: dict[str, Model]
    tested: dict[str, Tested]


def _for_any_task(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    trees: TreeScores | None,
    margin: float,
    seed: int,
) -> Findings:
    train, test, features = dataset.train, dataset.scored, dataset.features
    first = next(iter(trained.values()))
    task, folds = first.task, fold_facts(first, train, dataset.facts.split_by == "time")
    results = {name: cross_validate(each, train) for name, each in trained.items()}
    verdict = recommend(results, folds, margin, dataset.facts.split_by is None)
    lead = trained[verdict.lead]

    def yardstick(trees: TreeScores) -> Yardstick:
        by_fold = calibrated_fold_scores(task, trees.out_of_fold, trees.folds, train.y)
        gain = compare(results[verdict.lead].by_fold, by_fold, folds, margin)
        return Yardstick(round(float(np.mean(by_fold)), 12), gain)

    linear = next(each.model for each in trained.values() if isinstance(each.model.scorer, Planes))
    return Findings(
        metric=task.metric,
        straight={name: each.model.scorer.straight for name, each in trained.items()},
        test_groups=len(np.unique(test.groups)),
        folds=folds,
        cross_validation=results,
        verdict=verdict,
        importance=permutation_importance(
            lead.model.as_classifier, task, test.x, test.y, features, seed
        ),
        weights=linear_weights(linear, features),
        later_rows=later_rows(lead, train, results[verdict.lead], margin),
        moved_columns=moved_columns(train, test, features) if dataset.facts.held_apart else [],
        reference=yardstick(trees) if trees else None,
    )


def judge_models(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    trees: TreeScores | None,
    settings: VerdictSettings,
    seed: int,
) -> Judged:
    common = _for_any_task(dataset, trained, trees, settings.margin, seed)
    task = next(iter(trained.values())).task
    models = {name: each.model for name, each in trained.items()}
    tested = {name: Tested.of(m, dataset.scored.x, dataset.classes) for name, m in models.items()}
    if isinstance(task, Regression):
        return Judged(number_findings(common, dataset, task, tested, trees), None, models, tested)
    classifiers = {name: model.as_classifier for name, model in models.items()}
    findings, proof = class_findings(common, dataset, task, classifiers, tested, trees)
    return Judged(findings, proof, models, tested)
