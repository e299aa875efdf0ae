"""Predictions for new rows from a workspace's saved encoding and models."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from separatrix.api.last_run import Run
from separatrix.core.errors import InputError
from separatrix.encoding.encode import Encoded
from separatrix.encoding.new_rows import NewRows, reading_like
from separatrix.models.catalogue import MODELS
from separatrix.models.common.classifier import Classifier
from separatrix.reading.read import about, from_frame, table_batches
from separatrix.reading.table import Table
from separatrix.records.notes import Note
from separatrix.render import predictions as csv
from separatrix.render.notes import sentence
from separatrix.tasks.probability import softmax


class Answers(NamedTuple):
    predicted: np.ndarray
    probabilities: np.ndarray
    unfamiliar: np.ndarray


class Predictor:
    """A trained workspace: its `classes`, its `recommended` model (or None), and `predict`."""

    def __init__(self, workspace: str | Path = ".") -> None:
        self._run = Run(Path(workspace))
        self.classes = self._run.schema.classes
        self.recipe = self._run.schema.recipe
        self.recommended = self._run.advice.recommended
        self.familiarity = self._run.familiarity

    def _name(self, name: str | None) -> str:
        name = name or self.recommended
        remedy = f"Name one with --model (or model=): {', '.join(MODELS)}."
        if name is None:
            raise InputError(f"No model beat guessing, so none is recommended. {remedy}")
        if name not in MODELS:
            raise InputError(f"There is no model {name!r}. {remedy}")
        return name

    def model(self, name: str | None = None) -> Classifier[Any]:
        return self._run.model(self._name(name))

    def encode(self, tables: Iterable[Table]) -> Iterator[Encoded]:
        return NewRows(self.recipe).batches(tables)

    def _answers(
        self, tables: Iterable[Table], model: Classifier[Any], notes: list[Note]
    ) -> Iterator[Answers]:
        """A batch at a time. Doubts are added to `notes` at the end."""
        rows = NewRows(self.recipe)
        for encoded in rows.batches(tables):
            far = self.familiarity.degree(encoded.x, exact=True) < 1
            logits = model.logits(encoded.x, exact=True)
            unfamiliar = far | rows.unfamiliar(encoded)
            yield Answers(model.decision.choose(logits), softmax(logits), unfamiliar)
        notes += rows.notes()

    def _header(self) -> list[str]:
        return ["prediction", *(f"p_{name}" for name in self.classes), "unfamiliar"]

    def predict(self, frame: Any, model: str | None = None) -> Any:
        """A DataFrame with `frame`'s index: `prediction`, `p_<class>` for each class, `unfamiliar`."""
        import pandas as pd

        frame = pd.DataFrame(frame)
        notes = self._run.cautions(self._name(model))
        batches = self._answers([from_frame(frame)], self.model(model), notes)
        answers = Answers(*map(np.concatenate, zip(*batches, strict=True)))
        for note in notes:
            warnings.warn(sentence(note), stacklevel=2)
        predictions = np.array(self.classes)[answers.predicted]
        columns = [predictions, *answers.probabilities.T, answers.unfamiliar]
        return pd.DataFrame(dict(zip(self._header(), columns, strict=True)), index=frame.index)

    def write_csv(self, path: Path, out: IO[bytes], model: str | None = None) -> list[str]:
        """Stream predictions for a file of any length; returns notes on rows in doubt."""
        chosen = self.model(model)
        notes = self._run.cautions(self._name(model))
        names = csv.text_cells(self.classes)
        out.write(csv.header_line(self._header()))
        with about(path):
            tables = table_batches(path, reading_like(self.recipe, limited=False))
            for answers in self._answers(tables, chosen, notes):
                numbers = map(csv.number_cells, answers.probabilities.T.round(6))
                flags = csv.number_cells(answers.unfamiliar)
                out.write(csv.lines([names.take(answers.predicted), *numbers, flags]))
        return [sentence(note) for note in notes]


def load(workspace: str | Path = ".") -> Predictor:
    """The trained models of a workspace, for raw tables like the one that it was built from."""
    return Predictor(workspace)
