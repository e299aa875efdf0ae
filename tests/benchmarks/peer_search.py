"""The scikit-learn search that ours is measured against: `peer_search.py ROWS.npz`."""

import json
import os
import sys

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold

os.environ["PYTHONWARNINGS"] = "ignore"


def search(name, x, y):
    # The same metric and weighting as separatrix chooses; MLPClassifier takes the weights by row.
    balanced = np.bincount(y).max() >= 0.85 * len(y)
    weights = {"sample_weight": len(y) / (y.max() + 1) / np.bincount(y)[y]} if balanced else {}
    if name == "perceptron":
        from sklearn.linear_model import LogisticRegression

        model, grid = LogisticRegression(max_iter=1000), {"C": [0.01, 0.1, 1, 10, 100]}
    elif name == "mlp":
        from sklearn.neural_network import MLPClassifier

        model, grid = (
            MLPClassifier(random_state=0),
            {"hidden_layer_sizes": [(100,), (64, 64)], "alpha": [1e-4, 1e-2, 1]},
        )
    else:
        from sklearn.svm import SVC

        model, grid = SVC(), {"C": [0.1, 1, 10, 100], "gamma": np.array([0.1, 1, 10]) / x.shape[1]}
    folds, metric = (
        StratifiedKFold(5, shuffle=True, random_state=0),
        "balanced_accuracy" if balanced else "accuracy",
    )
    return GridSearchCV(model, grid, scoring=metric, cv=folds, n_jobs=2).fit(
        x, y, **weights
    ), get_scorer(metric)


if __name__ == "__main__":
    x, y, new, truth = np.load(sys.argv[1]).values()
    fits = {name: search(name, x, y) for name in ("perceptron", "mlp", "svm")}
    print(json.dumps({name: scorer(fit, new, truth) for name, (fit, scorer) in fits.items()}))
