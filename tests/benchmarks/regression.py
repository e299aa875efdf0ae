"""Regression: the recommended model beside default CatBoost, and `SVR` beside its peers."""

from importlib import import_module

import numpy as np
from harness import fastest, header, row, summary
from pipelines import project, stages
from sources import table
from support import metrics, prepared, set_params

from separatrix import SVR
from separatrix.records import store
from separatrix.records.dataset import Dataset

TABLES = "usedcars", "Sacramento", "concrete", "insurance", "wind", "puma8NH", "pol", "house_8L"
TIMED = "concrete", "wind", "puma8NH", "pol"


def accuracy(folder, tables=TABLES):
    from catboost import CatBoostRegressor

    header("Table", "Recommended", "R²", "Squared error to CatBoost's", "Coverage", "Our seconds")
    ratios = []
    for name in tables:
        path, label = table(name)
        root = project(folder, name, path, label)
        set_params(root, {"data.path": path, "data.label": label, "data.task": "regression"})
        seconds = sum(usage.seconds for usage in stages(root))
        dataset, found = store.load(root / store.PREPARED, Dataset), metrics(root)
        recommended = found["verdict"]["recommended"]
        ours = found[recommended]
        peer = CatBoostRegressor(verbose=0, allow_writing_files=False)
        errors = peer.fit(dataset.train.x, dataset.train.y).predict(dataset.test.x) - dataset.test.y
        ratios.append(ours["test_rmse"] ** 2 / np.mean(errors**2))
        row(name, recommended, ours["test_r2"], ratios[-1], ours["test_coverage"], seconds)
    print(f"Geometric mean {np.exp(np.log(ratios).mean()):.3f}. The target is 0.95.")


def svr_speed(folder, tables=TIMED):
    """Warm fits on a standardised target, with the R² of each on the test rows."""
    makers = {"separatrix": SVR} | {
        name: import_module(f"{name}.svm").SVR for name in ("sklearn", "sklearnex")
    }
    header("Table", "C", *(f"{name} s (R²)" for name in makers), "Ratio")
    ratios = []
    for name in tables:
        dataset = prepared(*table(name), task="regression")
        train, test = dataset.train, dataset.test
        y, truth = ((part.y - train.y.mean()) / train.y.std() for part in (train, test))
        for C in (1, 10):
            seconds, cells = [], []
            for make in makers.values():
                model = make(C=C, gamma=1 / train.x.shape[1]).fit(train.x, y)
                seconds.append(fastest(lambda: model.fit(train.x, y)))  # noqa: B023
                cells.append(f"{seconds[-1]:.3g} ({model.score(test.x, truth):.4f})")
            ratios.append(min(seconds[1:]) / seconds[0])
            row(name, C, *cells, ratios[-1])
    summary("SVR against the faster peer", ratios, 2)
