"""The commands that use trained models: predict, evaluate and export."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from separatrix.api.last_run import Run
from separatrix.api.predictor import Predictor, load
from separatrix.command.workspace import find
from separatrix.core.errors import InputError
from separatrix.models.catalogue import MODELS


def remark(command: str, notes: Iterable[str]) -> None:
    for note in notes:
        print(f"separatrix {command}: {note}", file=sys.stderr)


@contextmanager
def held_back_output() -> Iterator[IO[bytes]]:
    """Printed only once it is complete, so that an error leaves nothing to mistake for a result."""
    with tempfile.SpooledTemporaryFile(2**24) as spool:
        yield spool
        spool.seek(0)
        try:
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.flush()
        except BrokenPipeError:
            os._exit(0)  # the reader, `head` for one, has all it wants


def predict(
    workspace: Path | None, file: Path, model: str | None, keep: list[str], explain: bool
) -> None:
    """An exported file may stand for the workspace, or for the model."""
    if model and model not in MODELS:
        if not Path(model).is_file():
            raise InputError(
                f"--model is {model!r}; allowed: {', '.join(MODELS)} or an exported file."
            )
        workspace, model = Path(model), None
    predictor = load(workspace if workspace and workspace.is_file() else find(workspace))
    with held_back_output() as out:
        remark("predict", predictor.write_csv(file, out, model, keep, explain))


def evaluate(workspace: Path | None, file: Path, model: str | None, as_json: bool) -> None:
    from separatrix.api import evaluation
    from separatrix.render import evaluation as words
    from separatrix.render.notes import sentence

    run = Run(find(workspace))
    found = evaluation.evaluate(run, file, model or run.recommended or run.advice.best)
    remark("evaluate", map(sentence, found.notes))
    text = words.as_json(found) if as_json else words.as_text(found)
    with held_back_output() as out:
        out.write(f"{text}\n".encode())


def export(workspace: Path | None, file: Path, model: str | None) -> None:
    predictor = Predictor(Run(find(workspace)))
    notes = predictor.save(file, model)
    print(f"Wrote {MODELS[predictor.name_of(model)].phrase} to {file}.")
    remark("export", notes)
