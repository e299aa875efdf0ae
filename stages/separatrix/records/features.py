"""How each column stands in the models' inputs, and the way back to its own units."""

from collections.abc import Sequence
from itertools import accumulate

import msgspec
import numpy as np

from separatrix.records.record import Record

SQUASH_FROM = 6.0  # spreads from the centre; beyond it a value counts by its logarithm
OTHER = "(other)"
BLANK = "(blank)"


class Feature(Record, frozen=True):
    """A number (one input, and one more to mark missing values) or a one-hot category."""

    name: str
    column: str  # in the user's table; a date or a text yields several features
    kind: str  # number, category, date, text (a score, or its length), or a date's month, weekday or hour
    centre: float = 0.0
    spread: float = 1.0
    squash: bool = False
    fill: float = 0.0  # stands in for a missing number
    flagged: bool = False
    categories: list[str] = msgspec.field(default_factory=list)
    other: bool = False  # a last input for all other categories; without it they are all zeros

    @property
    def numeric(self) -> bool:
        return self.kind in ("number", "date", "text")

    @property
    def width(self) -> int:
        return 1 + self.flagged if self.numeric else len(self.categories) + self.other

    @property
    def knows_blanks(self) -> bool:
        """Whether a missing value has an input of its own."""
        return self.flagged or "" in self.categories

    @property
    def levels(self) -> list[str]:
        return [name or BLANK for name in self.categories] + [OTHER] * self.other

    def encode(self, values: np.ndarray) -> np.ndarray:
        """Inputs by rows, from numbers (NaN if missing) or category numbers (−1 if unlisted)."""
        if not self.numeric:
            codes = np.where((values < 0) & self.other, self.width - 1, values)
            return np.asarray(codes == np.arange(self.width)[:, None])
        missing = np.isnan(values)
        z = (np.where(missing, self.fill, values) if missing.any() else values) - self.centre
        z /= self.spread
        if self.squash:
            far = np.flatnonzero(np.abs(z) > SQUASH_FROM)
            z[far] = np.sign(z[far]) * (SQUASH_FROM + np.log1p(np.abs(z[far]) - SQUASH_FROM))
        return np.stack([z, missing]) if self.flagged else z[None]

    def decode(self, inputs: np.ndarray) -> np.ndarray:
        """The nearest real value to each row of `inputs`, which is rows by `width`."""
        if not self.numeric:
            return np.where(inputs.any(axis=1), inputs.argmax(axis=1), -1)
        values = self.unsquashed(inputs[:, 0].astype(float)) * self.spread + self.centre
        return np.where(inputs[:, 1] > 0.5, np.nan, values) if self.flagged else values

    def unsquashed(self, z: np.ndarray) -> np.ndarray:
        if not self.squash:
            return z
        excess = np.clip(np.abs(z) - SQUASH_FROM, 0, 600)
        return np.where(excess > 0, np.sign(z) * (SQUASH_FROM + np.expm1(excess)), z)

    def written(self, inputs: np.ndarray) -> list[str]:
        """Each row's value as text, with all the digits that it was given."""
        values = self.decode(inputs)
        if not self.numeric:
            levels = self.levels
            return [levels[code] if code >= 0 else OTHER for code in values]
        text = _moment if self.kind == "date" else self._number
        pairs = zip(values.tolist(), inputs[:, 0], strict=True)
        return [BLANK if np.isnan(value) else text(value, stored) for value, stored in pairs]

    def _number(self, value: float, stored: np.floating) -> str:
        """Unscaling leaves rounding dust, so this is the shortest number that gives the same input."""
        guesses = np.array([0.0, *(float(f"{value:.{digits}e}") for digits in range(17))])
        matches = self.encode(guesses)[0].astype(stored.dtype) == stored
        return repr(float(guesses[matches][0] if matches.any() else value)).removesuffix(".0")


def _moment(days: float, stored: np.floating) -> str:
    # Single precision does not reach to seconds.
    step = 1 if stored.dtype == np.float64 else 60
    moment = np.datetime64(round(days * 86_400 / step) * step, "s")
    return str(moment).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")


def spans(features: Sequence[Feature]) -> list[slice]:
    ends = list(accumulate(feature.width for feature in features))
    return [slice(end - feature.width, end) for feature, end in zip(features, ends, strict=True)]


def inputs_by_column(features: Sequence[Feature]) -> dict[str, list[int]]:
    """For each of the table's columns, its places among the inputs."""
    inputs: dict[str, list[int]] = {}
    for feature, span in zip(features, spans(features), strict=True):
        inputs.setdefault(feature.column, []).extend(range(span.start, span.stop))
    return inputs


def snapped(features: Sequence[Feature], x: np.ndarray) -> np.ndarray:
    """Blends of categories, and half-missing numbers, moved to inputs that a real row could have."""
    x = x.copy()
    for feature, span in zip(features, spans(features), strict=True):
        if feature.flagged or not feature.numeric:
            x[:, span] = feature.encode(feature.decode(x[:, span])).T
    return x
