"""The six stages on circles, written plainly with scikit-learn and matplotlib: `peer_stages.py STAGE`."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

MODELS = "perceptron", "mlp", "svm"
stage = sys.argv[1]


def saved(name):
    return pickle.loads(Path(f"{name}.pickle").read_bytes())


if stage == "prepare":
    import pandas as pd
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import StandardScaler

    table = pd.read_csv("circles.txt", sep=r"\s+").to_numpy()
    x, new, y, truth = train_test_split(
        table[:, :2], table[:, 2].astype(int), test_size=0.2, stratify=table[:, 2], random_state=0
    )
    scaler = StandardScaler().fit(x)
    result = scaler.transform(x), y, scaler.transform(new), truth
elif stage in MODELS:
    from peer_search import search

    result = search(stage, *saved("prepare")[:2])[0]
elif stage == "boundary":
    grid = np.stack(np.meshgrid(*np.linspace([-2, -2], [2, 2], 201).T), axis=-1).reshape(-1, 2)
    result = {name: saved(name).predict(grid).reshape(201, 201) for name in MODELS}
else:
    import matplotlib.pyplot as plt
    from sklearn.metrics import ConfusionMatrixDisplay

    (x, y, new, truth), result = saved("prepare"), {}
    for name in MODELS:
        model = saved(name)
        ax = plt.subplots()[1]
        ax.contourf(saved("boundary")[name], extent=(-2, 2, -2, 2), alpha=0.3)
        ax.scatter(*x.T, c=y)
        ax.figure.savefig(f"map_{name}.png")
        ConfusionMatrixDisplay.from_estimator(model, new, truth).figure_.savefig(
            f"confusion_{name}.png"
        )
        ax = plt.subplots()[1]
        ax.plot(getattr(model.best_estimator_, "loss_curve_", model.cv_results_["mean_test_score"]))
        ax.figure.savefig(f"curve_{name}.png")
        result[name] = model.score(new, truth)
    Path("metrics.json").write_text(json.dumps(result))
Path(f"{stage}.pickle").write_bytes(pickle.dumps(result))
