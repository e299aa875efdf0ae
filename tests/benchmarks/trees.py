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
    """Prints the table's row, and gives its ratios to each peer."""
    frame, path = distinct_rows(name), Path(folder) / f"distinct_{name}.csv"
    frame.to_csv(path, index=False)
    root = project(folder, path.stem, path, "label")
    seconds = sum(usage.seconds for usage in stages(root))
    dataset = store.load(root / store.PREPARED, Dataset)
    recommended = metrics(root)["verdict"]["recommended"]
    ours = Outcome.of(load(root).model().probabilities(dataset.test.x), dataset.test.y)
    peers = [peer_outcome(peer, frame, dataset) for peer in PEERS]
    ratios = [ours.ratios(peer) for peer in peers]
    errors = " / ".join(str(each.wrong.sum()) for each in (ours, *peers))
    shown = (f"{ratio:.2f}" for ratio in np.ravel(ratios))
    row(name, len(dataset.test.y), recommended, errors, *shown, seconds)
    return ratios


def _print_means(what, ratios):
    means = np.exp(np.log(ratios).mean(axis=0))
    against = (
        f"{errors:.3f} of {peer}'s errors and {loss:.3f} of its log loss"
        for peer, (errors, loss) in zip(PEERS, means, strict=True)
    )
    print(f"{what}, geometric means: {'; '.join(against)}. The target is 0.95 of CatBoost's.")


def compare(folder, tables=()):
    everything = []
    for half, names in ({"Chosen": tables} if tables else HALVES).items():
        columns = (f"{what} to {peer}'s" for peer in PEERS for what in ("Errors", "Log loss"))
        header(half, "Test rows", "Recommended", "Errors: ours / peers'", *columns, "Our seconds")
        ratios = [_compare(folder, name) for name in names]
        _print_means(half, ratios)
        everything += ratios
    _print_means("All", everything)
