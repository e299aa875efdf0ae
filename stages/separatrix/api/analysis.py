"""The whole pipeline on a DataFrame, in this process, with no git and no files."""

import hashlib
import html
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from separatrix.api.bundle import Bundle
from separatrix.api.predictor import Predictor
from separatrix.core import files
from separatrix.core.errors import InputError
from separatrix.core.settings import Common, Params
from separatrix.encoding.settings import DataSettings, SplitSettings
from separatrix.models.catalogue import MODELS
from separatrix.models.families import family_of
from separatrix.pipeline.boundary import judge_and_map
from separatrix.pipeline.params import all_values
from separatrix.pipeline.prepare import prepare_table
from separatrix.pipeline.reference import reference
from separatrix.pipeline.report import make_report
from separatrix.pipeline.train import train
from separatrix.reading.read import from_frame
from separatrix.records.dataset import Dataset, FileStamp
from separatrix.records.training import History
from separatrix.render.metrics import metrics
from separatrix.render.report import Report
from separatrix.render.verdict import verdict
from separatrix.search.settings import SearchSettings

NAME = "DataFrame"
FRAME_HEIGHT = 900  # pixels


class Analysis:
    """Shows the report when it is a notebook cell's result."""

    def __init__(self, report: Report, predictor: Predictor, labels: pd.Series | None) -> None:
        self._report, self._predictor, self._labels = report, predictor, labels
        self.metrics = metrics(report.summary)
        self.recommended = predictor.recommended

    def predict(self, frame: Any, model: str | None = None, **options: Any) -> pd.DataFrame:
        """As `load(workspace).predict`, with a predicted class in the label's own dtype."""
        answers = self._predictor.predict(frame, model, **options)
        if self._labels is None:
            return answers
        return answers.assign(prediction=self._labels.loc[answers["prediction"]].array)

    def save(self, path: str | Path, model: str | None = None) -> None:
        """The model, as `separatrix export` writes it; or the page, if `path` ends in .html."""
        if Path(path).suffix.lower() == ".html":
            files.write(Path(path), self._report.files["report.html"])
            return
        for note in self._predictor.save(path, model):
            warnings.warn(note, stacklevel=2)

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's script and styles cannot touch the notebook's.
        page = html.escape(str(self._report.files["report.html"]))
        style = f"width:100%;height:{FRAME_HEIGHT}px;border:0"
        return f'<iframe title="Report" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return "\n".join(f"{each.lead} {each.text}" for each in verdict(self._report.summary))


def _params(label: Any, overrides: Mapping[str, Any]) -> Params:
    given: dict[str, Any] = {"data": {"label": label, "path": NAME}}
    for key, value in overrides.items():
        section, _, name = key.replace("__", ".").partition(".")
        if name or isinstance(value, Mapping):
            given[section] = given.get(section, {}) | ({name: value} if name else dict(value))
        else:
            given[section] = value
    params = Params(given)
    all_values(params)
    return params


def _stamp(frame: pd.DataFrame) -> FileStamp:
    # Cells such as lists have no hash, but their text has.
    hashable = frame.apply(lambda column: column.astype(str) if column.dtype == object else column)
    rows = pd.util.hash_pandas_object(hashable, index=False).to_numpy()
    return FileStamp(NAME, hashlib.sha256(rows).hexdigest(), rows.nbytes)


def _labels_as_given(frame: pd.DataFrame, dataset: Dataset) -> pd.Series:
    """For each class, by its name, the value that the frame has in one of its rows."""
    recipe, parts = dataset.schema.recipe, (dataset.train, dataset.scored)
    rows = np.concatenate([part.row for part in parts]) - 1
    first = np.unique(np.concatenate([part.y for part in parts]), return_index=True)[1]
    return frame.iloc[rows[first], recipe.names.index(recipe.label)].set_axis(dataset.classes)


def analyze(frame: Any, label: str | int | None = None, **overrides: Any) -> Analysis:
    """Tune the models on `frame`, judge them, and make the report.

    Any param can be given: `seed=2`, `svm={"C": 10}`, `svm__C=10` or `**{"svm.C": 10}`.
    """
    params, frame = _params(label, overrides), pd.DataFrame(frame)
    if frame.empty:
        raise InputError("The frame has no rows. Give a table with a label and feature columns.")
    common, search = params.read(Common), params.read(SearchSettings)
    data, split = params.read(DataSettings), params.read(SplitSettings)
    dataset = prepare_table(from_frame(frame), _stamp(frame), data, split, common)
    # As in the stages: the cores are shared out by task, and BLAS threads would only spin.
    with threadpool_limits(1, "blas"):
        trained = {
            name: train(family_of(name, params), dataset, search, common.seed) for name in MODELS
        }
        mapped = judge_and_map(dataset, trained, reference(dataset, params), params)
    histories = {name: History(each.search, each.curve) for name, each in trained.items()}
    report = make_report(dataset, histories, mapped.assessment, mapped.maps, params)
    bundle = Bundle(
        mapped.assessment.advice.recommended,
        dataset.schema,
        mapped.judged.models,
        mapped.familiarity,
        dataset.train.x.mean(axis=0, dtype=float),
        notes=[],
    )
    labels = _labels_as_given(frame, dataset) if dataset.classes else None
    return Analysis(report, Predictor(bundle), labels)
