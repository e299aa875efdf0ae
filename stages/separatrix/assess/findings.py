"""Everything that the report states in numbers. The test rows are scored here, once."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from separatrix.assess.comparison import paired_tests
from separatrix.assess.importance import linear_weights, permutation_importance
from separatrix.assess.scores import confusion, log_softmax, row_shares, score_sheet, wilson
from separatrix.assess.separability import separability
from separatrix.assess.verdict import recommend
from separatrix.models.store import Trained
from separatrix.records.dataset import Dataset


def find(
    dataset: Dataset, trained: Mapping[str, Trained], margin: float, seed: int
) -> tuple[dict[str, Any], dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The findings, the separability proof, and each model's predictions for the test rows."""
    train, test, classes = dataset.train, dataset.test, len(dataset.classes)
    searches = {name: each.facts for name, each in trained.items()}
    verdict = recommend(searches, margin, independent=dataset.facts["split_by"] is None)
    lead = verdict["recommended"] or verdict["best"]
    weighted, balanced = searches[lead]["weighted"], searches[lead]["metric"] == "balanced_accuracy"

    sheets, predicted = {}, {}
    for name, (model, *_) in trained.items():
        log_probabilities = log_softmax(model.sharpness * model.scores(test.x))
        sheets[name] = score_sheet(test.y, log_probabilities, weighted)
        predicted[name] = log_probabilities.argmax(axis=1)
    counts = np.bincount(train.y, minlength=classes)
    # Among equally large classes the first seen is guessed, whatever it is called.
    largest = int(train.y[counts[train.y].argmax()])
    guessed = test.y == largest

    straight, every = trained["perceptron"].model, len(train.y) // 20_000 + 1
    confused = confusion(train.y[::every], straight.predict(train.x[::every]), classes)
    separable, proof = separability(train.x, train.y, dataset.features, confused)
    if "rows" in proof:
        proof |= {
            "x": train.x[proof["rows"]],
            "y": train.y[proof["rows"]],
            "rows": train.row[proof["rows"]],
        }
    findings = {
        "class_rows": counts,
        "verdict": verdict,
        "lead": lead,
        "scores": sheets,
        "guessing": {
            "class": largest,
            "accuracy": float(guessed.mean()),
            "interval": wilson(int(guessed.sum()), len(guessed)),
            "balanced_accuracy": float(row_shares(test.y, True) @ guessed),
        },
        "mcnemar": paired_tests({name: guess == test.y for name, guess in predicted.items()}),
        "separability": separable,
        "importance": permutation_importance(
            trained[lead].model, test.x, test.y, dataset.features, balanced, seed
        ),
        "weights": linear_weights(straight, dataset.features),
    }
    return findings, proof, predicted
