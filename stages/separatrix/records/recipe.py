"""All that is needed to read another file as the training table was read."""

from separatrix.records.features import Feature
from separatrix.records.record import Record


class Dialect(Record, frozen=True):
    """How to read what could be read two ways; None where nothing says."""

    decimal: str | None = None  # point or comma
    day_first: bool | None = None

    def otherwise(self, other: "Dialect") -> "Dialect":
        """What this one says, and where it is silent, what `other` does."""
        return Dialect(
            self.decimal or other.decimal,
            other.day_first if self.day_first is None else self.day_first,
        )


class Recipe(Record, frozen=True):
    features: list[Feature]
    names: list[str]  # every column of the training table
    named: bool  # whether it had a header
    label: str
    given: Dialect  # from the settings
    dialects: dict[str, Dialect]  # as found in training, by column

    @property
    def width(self) -> int:
        """How many inputs the models get."""
        return sum(feature.width for feature in self.features)
