"""Saved models: versioned plain arrays, whatever the family."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from separatrix.core import files
from separatrix.core.errors import InputError
from separatrix.models.model import Arrays, Form, Model


class Trained(NamedTuple):
    model: Model
    facts: dict[str, Any]  # the chosen setting, the search, and how the final fit ended
    curve: Mapping[str, Any]
    frames: Mapping[int, Arrays]
    support: np.ndarray


def save_trained(path: Path, trained: Trained) -> None:
    model = trained.model
    arrays = files.nested("model", model.arrays) | files.nested("curve", trained.curve)
    for step, frame in trained.frames.items():
        arrays |= files.nested(f"frame/{step}", frame)
    described = {"form": model.form._asdict(), "sharpness": model.sharpness, "order": model.order}
    facts = trained.facts | described | {"frames": list(trained.frames)}
    files.save(path, facts, arrays | {"support": trained.support})


def load_trained(path: Path, encoding: str) -> Trained:
    """`encoding` is that of the prepared table which the model is about to be used with."""
    facts, arrays = files.load(path)
    if facts["encoding"] != encoding:
        raise InputError(
            f"{path} was trained on another table. Run `separatrix run` or `dvc repro`."
        )
    form, order = Form(**facts.pop("form")), facts.pop("order")
    model = Model(
        form, files.under("model", arrays), facts.pop("sharpness"), order and tuple(order)
    )
    frames = {step: files.under(f"frame/{step}", arrays) for step in facts.pop("frames")}
    return Trained(model, facts, files.under("curve", arrays), frames, arrays["support"])
