"""A view, with the rows to draw on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.records.maps import View


class Sheet(NamedTuple):
    view: View
    classes: Sequence[str]
    y: np.ndarray  # of the rows to draw, which are the first of `view.points`
    held: np.ndarray  # which of them are test rows

    @property
    def points(self) -> np.ndarray:
        return self.view.points[: len(self.y)]

    @property
    def centres(self) -> np.ndarray:
        """The pixels' coordinates, across and up."""
        return np.linspace(self.view.low, self.view.high, len(self.view.familiar)).T

    @property
    def extent(self) -> tuple[float, ...]:
        return tuple(
            end
            for c in self.centres
            for end in (1.5 * c[0] - 0.5 * c[1], 1.5 * c[-1] - 0.5 * c[-2])
        )

    @property
    def places(self) -> np.ndarray:
        """The points, from 0 to 1 across and up the picture."""
        low, high = np.reshape(self.extent, (2, 2)).T
        return np.asarray((self.points - low) / (high - low))
