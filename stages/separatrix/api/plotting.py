"""The report's map for a fitted model, in one line."""

from dataclasses import dataclass
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from separatrix.api.predictor import Predictor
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


@dataclass(frozen=True)
class Opaque:
    """Any other classifier. It can be asked for scores, but no surface can be learned through it."""

    estimator: Any
    names: Any
    margins = False

    def scores(self, x: np.ndarray, exact: bool = False) -> np.ndarray:
        table = x if self.names is None else pd.DataFrame(x, columns=self.names)
        if not hasattr(self.estimator, "decision_function"):
            return np.log(np.maximum(self.estimator.predict_proba(table), 1e-6))
        scores = np.asarray(self.estimator.decision_function(table))
        return np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores


def _numbers(X: Any) -> tuple[np.ndarray, list[Feature]]:
    frame = pd.DataFrame(X).infer_objects()
    if texts := [name for name, kind in frame.dtypes.items() if kind.kind not in "iufb"]:
        raise InputError(
            f"Column {listing(texts)} is not numeric. Encode it, or pass load(workspace) as the model."
        )
    x = frame.to_numpy(float)
    names = [name if isinstance(name, str) else f"x{name}" for name in frame.columns]
    return np.where(np.isnan(x), np.nanmedian(x, axis=0), x), [
        Feature(n, n, "number") for n in names
    ]


def _unwrap(model: Any, X: Any) -> tuple[Classifier[Any], np.ndarray, list[Feature], list[str]]:
    """A model of plain inputs, those inputs, what they stand for, and the classes."""
    if isinstance(model, Predictor) and model.classes:
        x = np.concatenate([part.x for part in model.encode([from_frame(pd.DataFrame(X))])])
        return model.model().as_classifier, x, model.recipe.features, model.classes
    model = getattr(model, "best_estimator_", model)
    if not hasattr(model, "classes_"):
        raise InputError("The model is not a fitted classifier. Call its fit method first.")
    if (
        hasattr(model, "steps")
        and hasattr(model[-1], "model_")
        and np.shape(X)[1] > 2
        and len(model) > 1
    ):
        # Past two columns the axes have no units to keep, so the map is made after the transforms.
        inputs = np.asarray(model[:-1].transform(X))
        named = all(hasattr(step, "get_feature_names_out") for _, step in model.steps[:-1])
        model, X = (
            model[-1],
            pd.DataFrame(inputs, columns=model[:-1].get_feature_names_out() if named else None),
        )
    names, classes = (
        getattr(model, "feature_names_in_", None),
        [as_text(c) for c in model.classes_.tolist()],
    )
    x, features = _numbers(X[names] if names is not None and hasattr(X, "columns") else X)
    if x.shape[1] != getattr(model, "n_features_in_", x.shape[1]):
        raise InputError(
            f"X has {x.shape[1]} columns, but the model was fitted on {model.n_features_in_}."
        )
    inner = getattr(model, "model_", None)
    if not isinstance(inner, Classifier):
        opaque: Any = Opaque(model, names)
        inner = Classifier.plain(opaque, len(classes))
    return inner, x, features, classes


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

    `model` is a separatrix estimator, a pipeline or search around one, another scikit-learn
    classifier, or `load(workspace)`. `surface` and `resolution` are as in `params.yaml`.
    """
    settings = BoundarySettings.read({"resolution": resolution, "surface": surface})
    inner, x, features, classes = _unwrap(model, X)
    labels = from_frame(pd.DataFrame({"y": np.ravel(y)})).columns["y"]
    if len(labels) != len(x):
        raise InputError(f"X has {len(x):,} rows but y has {len(labels):,}.")
    codes, rng = match_classes("y", labels, classes), np.random.default_rng(seed)
    x, codes = x[codes >= 0], codes[codes >= 0]
    shown = sample(codes, ReportSettings().max_points, rng)
    judged = x[sample(codes, MAX_JUDGED, rng)]

    wanted = "plane" if isinstance(inner.scorer, Opaque) else surface
    ((chosen, _),) = choose_surfaces(features, x, {"model": inner}, wanted, seed)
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
