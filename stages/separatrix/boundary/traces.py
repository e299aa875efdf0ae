"""A model of a number, traced along a table's only column."""

from typing import Any

import numpy as np

from separatrix.boundary.grid import Window
from separatrix.boundary.surfaces import Surface
from separatrix.models.common.regressor import Regressor
from separatrix.records.maps import Trace


def trace(model: Regressor[Any], tube: float | None, surface: Surface, window: Window) -> Trace:
    """`tube` is the half-width that the fit was given, in deviations of the target."""
    x = surface.inputs(window.centres(np.arange(window.resolution)))
    scores = model.scores(x)
    predicted = model.answers(scores)
    # The tube lies around the machine's own function, which calibration then shifts a little.
    walls = [] if tube is None else [scores[:, 1] - tube, scores[:, 1] + tube]
    return Trace(predicted, *model.spread.around(x, predicted), [*map(model.task.values, walls)])
