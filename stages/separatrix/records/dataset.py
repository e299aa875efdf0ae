"""The prepared table that the later stages read: plain arrays, and facts about them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from separatrix.core import files
from separatrix.records.features import Feature


class Part(NamedTuple):
    x: np.ndarray  # rows × inputs
    y: np.ndarray  # places in `Dataset.classes`
    row: np.ndarray  # 1-based numbers among the file's data rows


@dataclass(frozen=True)
class Dataset:
    train: Part
    test: Part  # the training rows again when `facts["test_rows"]` is 0
    keys: np.ndarray  # each training row's group or time, for the search's folds
    features: list[Feature]
    classes: list[str]
    facts: dict[str, Any]

    def save(self, path: Path) -> None:
        arrays = files.nested("train", self.train._asdict()) | {"train/keys": self.keys}
        if self.facts["test_rows"]:
            arrays |= files.nested("test", self.test._asdict())
        described = {"features": [asdict(f) for f in self.features], "classes": self.classes}
        files.save(path, self.facts | described, arrays)


def load_dataset(path: Path, with_test: bool = True) -> Dataset:
    """The training stages leave the test rows unread."""
    facts, arrays = files.load(path, "" if with_test else "train/")
    keys = arrays.pop("train/keys")
    train, test = Part(**files.under("train", arrays)), files.under("test", arrays)
    features = [Feature(**feature) for feature in facts.pop("features")]
    return Dataset(
        train, Part(**test) if test else train, keys, features, facts.pop("classes"), facts
    )
