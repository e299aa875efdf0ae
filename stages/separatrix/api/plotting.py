"""The report's map for a fitted model, in one line."""

from typing import Any, NamedTuple

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.sparse import issparse

from separatrix.api.classifiers import SVM
from separatrix.api.foreign import as_model, inputs_of
from separatrix.api.predictor import Predictor
from separatrix.api.sparse import dense
from separatrix.assess.one_class import fit_familiarity
from separatrix.boundary.choice import choose_surfaces
from separatrix.boundary.settings import BoundarySettings
from separatrix.boundary.view import MAX_JUDGED, Scene, Subject, views
from separatrix.core.errors import InputError, listing
from separatrix.core.sampling import sample
from separatrix.encoding.labels import match_classes
from separatrix.models.common.classifier import Classifier
from separatrix.reading.read import from_frame
from separatrix.reading.typed import as_text
from separatrix.records.features import Feature
from separatrix.render import map_frame, map_regions, map_rows
from separatrix.render.settings import ReportSettings
from separatrix.render.sheet import Sheet
from separatrix.render.style import literal_text


class Mappable(NamedTuple):
    model: Classifier[Any]
    x: np.ndarray  # its inputs
    features: list[Feature]
    classes: list[str]


def _is_ours(model: Any) -> bool:
    """A subclass with another `predict` is not."""
    return getattr(type(model), "predict", None) is SVM.predict


def _frame_for(model: Any, X: Any) -> pd.DataFrame:
    frame = pd.DataFrame(dense(X) if issparse(X) else X).infer_objects()
    names = getattr(model, "feature_names_in_", None)
    if names is not None and hasattr(X, "columns"):
        if absent := [name for name in names if name not in frame.columns]:
            raise InputError(f"X lacks {listing(absent)}, which the model was fitted on.")
        frame = frame[names]
    if frame.shape[1] != getattr(model, "n_features_in_", frame.shape[1]):
        raise InputError(
            f"X has {frame.shape[1]} columns, but the model was fitted on {model.n_features_in_}."
        )
    return frame


def _numbers(frame: pd.DataFrame) -> tuple[np.ndarray, list[Feature]]:
    if texts := [name for name, kind in frame.dtypes.items() if kind.kind not in "iufb"]:
        raise InputError(
            f"Column {listing(texts)} is not numeric. Encode it, or pass load(workspace) as the model."
        )
    x = frame.to_numpy(float)
    names = [name if isinstance(name, str) else f"x{name}" for name in frame.columns]
    filled = np.where(np.isnan(x), np.nanmedian(x, axis=0), x)
    return filled, [Feature(name, name, "number") for name in names]


def _mappable(model: Any, X: Any, seed: int) -> Mappable:
    if isinstance(model, Predictor) and model.classes:
        x = np.concatenate([part.x for part in model.encode([from_frame(pd.DataFrame(X))])])
        return Mappable(model.model().as_classifier, x, model.recipe.features, model.classes)
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "classes_"):
        raise InputError(
            "The model is not a fitted classifier. Give one whose fit has been called."
        )
    frame, classes = _frame_for(model, X), [as_text(c) for c in np.asarray(model.classes_).tolist()]
    if _is_ours(model):
        return Mappable(model.model_, *_numbers(frame), classes)
    inputs = inputs_of(frame, model)
    return Mappable(as_model(model, inputs, seed), inputs.x, inputs.features, classes)


def plot_boundary(
    model: Any,
    X: Any,
    y: Any,
    *,
    ax: Any = None,
    resolution: int = 201,
    surface: str = "auto",
    seed: int = 0,
) -> Any:
    """Draw where a fitted model puts its boundary among the rows `X` with labels `y`; returns the Axes.

    `model` is any scikit-learn classifier, pipeline or search, or `load(workspace)`.
    `surface` and `resolution` are as in `params.yaml`.
    """
    settings = BoundarySettings.read({"resolution": resolution, "surface": surface})
    inner, x, features, classes = _mappable(model, X, seed)
    labels = from_frame(pd.DataFrame({"y": np.ravel(y)})).columns["y"]
    if len(labels) != len(x):
        raise InputError(f"X has {len(x):,} rows but y has {len(labels):,}.")
    codes, rng = match_classes("y", labels, classes), np.random.default_rng(seed)
    x, codes = x[codes >= 0], codes[codes >= 0]
    shown = sample(codes, ReportSettings().max_points, rng)
    judged = x[sample(codes, MAX_JUDGED, rng)]

    ((chosen, _),) = choose_surfaces(features, x, {"model": inner}, surface, seed)
    scene = Scene(features, fit_familiarity(x, features, seed), x[shown], judged)
    subject = Subject.of(inner, scene)
    (view,) = views(chosen, scene, {"model": subject}, settings).values()
    sheet = Sheet(view, classes, codes[shown], np.zeros(len(shown), bool))
    margins = inner.scorer.margins and chosen.kind == "columns"
    predicted = subject.shown.predicted
    marks = {"wrong": predicted != sheet.y, "misplaced": map_rows.misplaced(sheet, predicted)}

    ax = ax or plt.subplots(layout="constrained")[1]
    with matplotlib.rc_context(literal_text()):
        map_regions.regions(ax, sheet, margins)
        map_rows.rows(ax, sheet, marks)
        map_frame.frame(ax, sheet)
        legends = map_rows.class_legend(sheet), map_rows.key_legend(sheet, marks, margins)
        names, handles = zip(*(entry for each in legends for entry in each.items()), strict=True)
        ax.legend(
            handles,
            names,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            ncols=len(names) // 18 + 1,
        )
        notes = map_regions.fidelity_line(sheet), map_regions.absent_line(sheet)
        ax.set_title("\n".join(filter(None, notes)), fontsize="medium")
    return ax
