"""Judge the trained models. The test rows are scored here, once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from separatrix.assess.comparison import paired_tests
from separatrix.assess.cross_validation import cross_validate, fold_facts
from separatrix.assess.importance import linear_weights, permutation_importance
from separatrix.assess.scores import confusion, guessing, score_sheet
from separatrix.assess.separability import separability
from separatrix.assess.settings import VerdictSettings
from separatrix.assess.verdict import recommend
from separatrix.models.common.classifier import Trained
from separatrix.models.perceptron.fitted import Planes
from separatrix.records.dataset import Dataset
from separatrix.records.findings import Findings, Proof
from separatrix.tasks.probability import log_softmax

CONFUSION_ROWS = 20_000  # enough to tell which pairs of classes a line has most trouble with


class Judged(NamedTuple):
    findings: Findings
    proof: Proof | None
    predicted: dict[str, np.ndarray]  # for the scored rows


def judge_models(
    dataset: Dataset, trained: Mapping[str, Trained[Any]], settings: VerdictSettings, seed: int
) -> Judged:
    train, test = dataset.train, dataset.scored
    first = next(iter(trained.values()))
    task, folds = first.task, fold_facts(first, train.y)
    results = {name: cross_validate(each, train.y) for name, each in trained.items()}
    verdict = recommend(results, folds, settings.margin, dataset.facts.split_by is None)

    sheets, predicted = {}, {}
    for name, each in trained.items():
        logits = each.model.logits(test.x)
        predicted[name] = each.model.decision.choose(logits)
        sheets[name] = score_sheet(test.y, predicted[name], log_softmax(logits), task.weighted)

    linear = next(each.model for each in trained.values() if isinstance(each.model.scorer, Planes))
    every = len(train.y) // CONFUSION_ROWS + 1
    confused = confusion(train.y[::every], linear.predict(train.x[::every]), task.classes)
    separable, proof = separability(train, dataset.features, confused)
    lead = trained[verdict.lead].model
    findings = Findings(
        metric=task.metric,
        weighted=task.weighted,
        class_rows=np.bincount(train.y, minlength=task.classes).tolist(),
        folds=folds,
        cross_validation=results,
        verdict=verdict,
        scores=sheets,
        guessing=guessing(test.y, task.baseline(train.y)),
        paired_tests=paired_tests({name: guess == test.y for name, guess in predicted.items()}),
        separability=separable,
        importance=permutation_importance(lead, task, test.x, test.y, dataset.features, seed),
        weights=linear_weights(linear, dataset.features),
    )
    return Judged(findings, proof, predicted)
