"""Predictions for new rows from a workspace's saved encoding and models."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from separatrix.assess.familiarity import load_familiarity
from separatrix.core import files
from separatrix.core.errors import InputError
from separatrix.encoding.encode import Encoded, Recipe, doubts
from separatrix.models.model import Model
from separatrix.models.store import load_trained
from separatrix.pipeline.params import MODELS
from separatrix.reading.cells import Dialect
from separatrix.reading.read import Table, about, from_frame, table_batches
from separatrix.records.features import Feature

BATCH_CELLS = 2**21


def csv_cell(text: str) -> str:
    """Quoted if need be, and with an apostrophe before what a spreadsheet would run as a formula."""
    if re.match(r"[=+\-@\t\r]", text) and not re.fullmatch(r"[-+]\d*\.?\d+", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


class Predictor:
    """A trained workspace: its `classes`, its `recommended` model (or None), and `predict`."""

    def __init__(self, workspace: str | Path = ".") -> None:
        self._root = Path(workspace)
        data, findings = (
            files.load(self._root / path, ())[0] for path in (files.PREPARED, files.FINDINGS)
        )
        if findings["encoding"] != data["encoding"]:
            raise InputError(
                "The last run did not finish. Complete it with `separatrix run` or `dvc repro`."
            )
        self.classes: list[str] = data["classes"]
        self.recommended: str | None = findings["verdict"]["recommended"]
        self.familiarity = load_familiarity(self._root / files.FAMILIARITY)
        self._encoding, saved = data["encoding"], data["recipe"]
        dialects = {name: Dialect(*dialect) for name, dialect in saved["dialects"].items()}
        features = [Feature(**feature) for feature in data["features"]]
        self.recipe = Recipe(
            features, **saved | {"given": Dialect(*saved["given"]), "dialects": dialects}
        )

    def model(self, name: str | None = None) -> Model:
        name = name or self.recommended
        if name not in MODELS:
            why = (
                f"There is no model {name!r}"
                if name
                else "No model beat guessing, so none is recommended"
            )
            raise InputError(f"{why}. Name one with --model (or model=): {', '.join(MODELS)}.")
        return load_trained(self._root / files.model_path(name), self._encoding).model

    def encode(self, tables: Iterator[Table]) -> Iterator[Encoded]:
        size, dialect = (
            max(BATCH_CELLS // max(len(self.familiarity.low), len(self.classes)), 1),
            None,
        )
        for table in map(self.recipe.aligned, tables):
            dialect = dialect or self.recipe.dialect_of(table)
            for start in range(0, max(table.rows, 1), size):
                columns = {
                    name: column[start : start + size] for name, column in table.columns.items()
                }
                yield self.recipe.encode(
                    table._replace(columns=columns, first_row=table.first_row + start), dialect
                )

    def _answers(
        self, tables: Iterator[Table], model: Model, notes: list[str]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Probabilities and unfamiliarity, a batch at a time. Doubts are added to `notes` at the end."""
        stray, unseen = Counter[str](), Counter[str]()
        for encoded in self.encode(tables):
            odd = [
                *encoded.stray.values(),
                *encoded.unseen.values(),
                self.familiarity.degree(encoded.x, exact=True) < 1,
            ]
            stray.update({name: int(mask.sum()) for name, mask in encoded.stray.items()})
            unseen.update({name: int(mask.sum()) for name, mask in encoded.unseen.items()})
            yield model.probabilities(encoded.x, exact=True), np.any(odd, axis=0)
        notes += doubts(stray, unseen)

    def _columns(self) -> list[str]:
        return ["prediction", *(f"p_{name}" for name in self.classes), "unfamiliar"]

    def predict(self, frame: Any, model: str | None = None) -> Any:
        """A DataFrame with `frame`'s index: `prediction`, `p_<class>` for each class, `unfamiliar`."""
        import pandas as pd

        frame, notes = pd.DataFrame(frame), list[str]()
        answers = self._answers(iter([from_frame(frame)]), self.model(model), notes)
        probabilities, unfamiliar = map(np.concatenate, zip(*answers, strict=True))
        for note in notes:
            warnings.warn(note, stacklevel=2)
        columns = [
            np.array(self.classes)[probabilities.argmax(axis=1)],
            *probabilities.T,
            unfamiliar,
        ]
        return pd.DataFrame(dict(zip(self._columns(), columns, strict=True)), index=frame.index)

    def write_csv(self, path: Path, out: IO[bytes], model: str | None = None) -> list[str]:
        """Stream predictions for a file of any length; returns notes on rows in doubt."""
        chosen, notes = self.model(model), list[str]()
        names = pa.array(map(csv_cell, self.classes))
        out.write((",".join(map(csv_cell, self._columns())) + "\n").encode())
        with about(path):
            tables = table_batches(path, self.recipe.reading(limited=False))
            for probabilities, unfamiliar in self._answers(tables, chosen, notes):
                numbers = (
                    pa.array(column).cast(pa.string()) for column in probabilities.T.round(6)
                )
                ends = pc.if_else(unfamiliar, "true\n", "false\n")
                lines = pc.binary_join_element_wise(
                    names.take(probabilities.argmax(axis=1)), *numbers, ends, ","
                )
                out.write("".join(lines.to_pylist()).encode())
        return notes


def load(workspace: str | Path = ".") -> Predictor:
    """The trained models of a workspace, for raw tables like the one that it was built from."""
    return Predictor(workspace)
