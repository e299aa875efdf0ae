"""Predictions for new rows, from a workspace or an exported file."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from separatrix.api.bundle import Bundle, Source, load_bundle, save_bundle
from separatrix.api.last_run import Run
from separatrix.assess.explain import contributions
from separatrix.core.errors import InputError
from separatrix.encoding.encode import Encoded
from separatrix.encoding.new_rows import NewRows, reading_like
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.scorer import compiling
from separatrix.models.common.trained import Model
from separatrix.reading import cells
from separatrix.reading.read import about, from_frame, table_batches
from separatrix.reading.table import Table
from separatrix.records.features import inputs_by_column
from separatrix.records.notes import HoldsTrainingRows, Note, OverstatesRare
from separatrix.render import predictions as csv
from separatrix.render.notes import sentence
from separatrix.render.reasons import reasons

Columns = dict[str, Any]  # of the output, for a batch of rows
DECIMALS = 6


def _decimals(model: Model) -> int:
    """More for a target whose values are tiny."""
    unit = model.task.deviation if isinstance(model, Regressor) else 1
    return DECIMALS - min(int(np.floor(np.log10(unit))), 0)


class Predictor:
    """Trained models: their `classes` (none for a number), the `recommended` one (or None), `predict` and `save`."""

    def __init__(self, source: Source, may_compile: bool = True) -> None:
        self.source, self._may_compile = source, may_compile
        self.classes = source.schema.classes
        self.recipe = source.schema.recipe
        self.recommended = source.recommended

    def name_of(self, model: str | None) -> str:
        name = model or self.recommended
        remedy = f"Name one with --model (or model=): {', '.join(self.source.names)}."
        if name is None:
            raise InputError(f"No model beat guessing, so none is recommended. {remedy}")
        if name not in self.source.names:
            raise InputError(f"There is no model {name!r}. {remedy}")
        return name

    def model(self, name: str | None = None) -> Model:
        return self.source.model(self.name_of(name))

    def encode(self, tables: Iterable[Table]) -> Iterator[Encoded]:
        return (encoded for _, encoded in NewRows(self.recipe).batches(tables))

    def _answer(
        self, model: Model, table: Table, x: np.ndarray, odd: np.ndarray, explain: bool
    ) -> Columns:
        scores = model.scores(x, exact=True)
        predicted = model.answers(scores)
        named = pa.array(self.classes).take(predicted) if self.classes else predicted
        columns: Columns = {"prediction": named, **model.details(x, scores, self.classes)}
        columns["unfamiliar"] = odd | (self.source.familiarity.degree(x, exact=True) < 1)
        if explain:
            inputs = inputs_by_column(self.recipe.features)
            values = contributions(model, x, predicted, self.source.average, [*inputs.values()])
            worded = reasons(values, {name: cells.text(table.columns[name]) for name in inputs})
            columns |= {header: pa.array(texts, pa.string()) for header, texts in worded.items()}
        return columns

    def _answers(
        self, tables: Iterable[Table], name: str, explain: bool, notes: list[Note]
    ) -> Iterator[tuple[Table, Columns]]:
        """A batch at a time. What is in doubt is added to `notes` at the end."""
        model, rows = self.source.model(name), NewRows(self.recipe)
        for table, encoded in rows.batches(tables):
            with compiling(self._may_compile):
                columns = self._answer(model, table, encoded.x, rows.unfamiliar(encoded), explain)
            yield table, columns
        notes += [*self.source.cautions(name), *rows.notes()]

    def predict(
        self,
        frame: Any,
        model: str | None = None,
        *,
        keep: Sequence[Any] = (),
        explain: bool = False,
    ) -> Any:
        """A DataFrame with `frame`'s index, and the columns of `separatrix predict`."""
        import pandas as pd

        frame = pd.DataFrame(frame)
        kept = [keep] if isinstance(keep, str) else list(keep)
        if absent := [name for name in kept if name not in frame.columns]:
            raise InputError(f"There is no column {absent[0]!r} to keep.")
        notes: list[Note] = []
        batches = self._answers([from_frame(frame)], self.name_of(model), explain, notes)
        answers = pa.concat_tables(pa.table(columns) for _, columns in batches).to_pandas()
        for note in notes:
            warnings.warn(sentence(note), stacklevel=2)
        return pd.concat([frame[kept], answers.set_axis(frame.index)], axis=1)

    def write_csv(
        self,
        path: Path,
        out: IO[bytes],
        model: str | None = None,
        keep: Sequence[str] = (),
        explain: bool = False,
    ) -> list[str]:
        """Stream predictions for a file of any length; returns notes on rows in doubt."""
        name = self.name_of(model)
        # Loaded here, so that its faults are not laid at the file's door.
        decimals = _decimals(self.source.model(name))
        notes: list[Note] = []
        with about(path):
            tables = table_batches(path, reading_like(self.recipe, limited=False))
            for number, (table, columns) in enumerate(self._answers(tables, name, explain, notes)):
                kept = table.kept(keep)
                if not number:
                    out.write(csv.header_line([*kept, *columns]))
                out.write(
                    csv.lines([csv.cells(c, decimals) for c in (*kept.values(), *columns.values())])
                )
        return [sentence(note) for note in notes]

    def save(self, path: str | Path, model: str | None = None) -> list[str]:
        """Write one model as a file that `load` opens by itself; returns notes on what it holds."""
        name, source = self.name_of(model), self.source
        notes, chosen = source.cautions(name), source.model(name)
        lasting: list[Note] = [note for note in notes if isinstance(note, OverstatesRare)]
        bundle = Bundle(
            name, source.schema, {name: chosen}, source.familiarity, source.average, lasting
        )
        save_bundle(Path(path), bundle)
        if chosen.scorer.margins and not chosen.scorer.straight:
            notes.append(HoldsTrainingRows("support vectors"))
        if source.familiarity.made_of_rows:
            notes.append(HoldsTrainingRows("novelty check"))
        return [sentence(note) for note in notes]


def load(workspace: str | Path = ".") -> Predictor:
    """The models of a workspace or of an exported file, for raw tables like the training table."""
    path = Path(workspace)
    if path.is_file():
        return Predictor(load_bundle(path), may_compile=False)
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a workspace, or an exported model.")
    return Predictor(Run(path))
