"""The recommended model beside default CatBoost and LightGBM, on the same training and test rows."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from harness import header, row
from pipelines import project, stages
from sources import table
from support import metrics, prepared

from separatrix import load
from separatrix.records import store
from separatrix.records.dataset import Dataset
from separatrix.records.features import spans

# In pairs of like kind. Defaults may be tuned on the first of each, and never on the second.
PAIRS = (
    ("adult.data", "coil2000"),
    ("covtype", "satimage"),
    ("credit-g", "emp_attrition"),
    ("magic04", "svmguide1.csv"),
    ("mammography", "Default"),
    ("segmentation", "winequality-red"),
    ("splice", "letter"),
    ("titanic.csv", "tokyo1"),
)
HALVES = dict(zip(("Tuned on", "Held back"), zip(*PAIRS, strict=True), strict=True))
PEERS = "CatBoost", "LightGBM"
MATCHES = ("Recommended", "CatBoost"), ("Recommended", "LightGBM"), ("Network", "CatBoost")
LEAST_PROBABILITY = 1e-15


class Outcome(NamedTuple):
    """For each test row."""

    wrong: np.ndarray  # by the most probable class
    loss: np.ndarray

    @classmethod
    def of(cls, probabilities, y):
        given = np.maximum(probabilities[np.arange(len(y)), y], LEAST_PROBABILITY)
        return cls(probabilities.argmax(axis=1) != y, -np.log(given))

    def ratios(self, peer):
        return np.array([self.wrong.sum() / peer.wrong.sum(), self.loss.sum() / peer.loss.sum()])


def distinct_rows(name):
    """The table's usable columns and its `label`, with only the first of rows that are alike."""
    dataset = prepared(*table(name), split={"test_fraction": 0})
    columns = {}
    for feature, span in zip(dataset.features, spans(dataset.features), strict=True):
        values = feature.decode(dataset.train.x[:, span])
        if feature.numeric:
            columns[feature.name] = values.round(8)  # less what scaling and unscaling left
        else:
            columns[feature.name] = np.take(feature.levels, values)
    frame = pd.DataFrame(columns)
    labelled = frame.assign(label=np.take(dataset.classes, dataset.train.y))
    return labelled[~frame.duplicated()].reset_index(drop=True)


def peer_outcome(peer, frame, dataset):
    """One line of the library, which is told no more than which columns are categories."""
    x = frame.drop(columns="label")
    x = x.set_axis([f"x{i}" for i in range(x.shape[1])], axis=1)
    categories = list(x.select_dtypes(exclude="number"))
    x = x.astype(dict.fromkeys(categories, "category"))
    if peer == "CatBoost":
        from catboost import CatBoostClassifier

        model = CatBoostClassifier(cat_features=categories, verbose=0, allow_writing_files=False)
    else:
        from lightgbm import LGBMClassifier

        model = LGBMClassifier(verbose=-1)
    model.fit(x.iloc[dataset.train.row - 1], dataset.train.y)
    return Outcome.of(model.predict_proba(x.iloc[dataset.test.row - 1]), dataset.test.y)


def _compare(folder, name):
    """Prints the table's row, and gives its ratios for each of the `MATCHES`."""
    frame, path = distinct_rows(name), Path(folder) / f"distinct_{name}.csv"
    frame.to_csv(path, index=False)
    root = project(folder, path.stem, path, "label")
    seconds = sum(usage.seconds for usage in stages(root))
    dataset = store.load(root / store.PREPARED, Dataset)
    workspace, test = load(root), dataset.test
    outcomes = {peer: peer_outcome(peer, frame, dataset) for peer in PEERS}
    for side, model in ("Recommended", None), ("Network", "mlp"):
        outcomes[side] = Outcome.of(workspace.model(model).probabilities(test.x), test.y)
    ratios = [outcomes[side].ratios(outcomes[peer]) for side, peer in MATCHES]
    errors = " / ".join(str(outcomes[side].wrong.sum()) for side in ("Recommended", *PEERS))
    recommended = metrics(root)["verdict"]["recommended"]
    row(name, len(test.y), recommended, errors, *map(_shown, ratios), seconds)
    return ratios


def _shown(ratios):
    return " / ".join(f"{ratio:.3f}" for ratio in ratios)


def _mean_row(what, ratios):
    row(
        f"{what}: geometric mean", "", "", "", *map(_shown, np.exp(np.log(ratios).mean(axis=0))), ""
    )


def compare(folder, tables=()):
    print("Ratios are of errors / of log loss. The target is 0.95 to CatBoost.")
    matches = (f"{side} to {peer}" for side, peer in MATCHES)
    header("Table", "Test rows", "Recommended", "Errors: it / the peers", *matches, "Our seconds")
    everything = []
    for half, names in ({"Chosen": tables} if tables else HALVES).items():
        ratios = [_compare(folder, name) for name in names]
        _mean_row(half, ratios)
        everything += ratios
    _mean_row("All", everything)
