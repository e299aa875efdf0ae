"""All that is needed to read another file as the training table was read."""

from msgspec import field

from separatrix.records.features import Feature
from separatrix.records.record import Record
from separatrix.records.text import TextScorer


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


class Form(Record, frozen=True):
    """What a training column's cells were like. The defaults stand for "not recorded"."""

    blank_share: float = 0.0
    # Of numbers:
    unit: str | None = None  # empty for bare numbers
    currency: str = ""
    typical: float = 0.0  # the median size of those that are not zero
    smallest: float = 0.0
    largest: float = 0.0
    whole: bool = False
    binary: bool = False  # only 0 and 1
    sentinels: list[float] = field(default_factory=list)  # values that mean missing
    # Of dates:
    zoned: bool | None = None
    offset: float = 0.0  # of the clock that they are put on, in minutes ahead of UTC
    middle_year: float = 2025.0
    # Of categories:
    pooled: list[str] | None = None  # the values that share the input for all others


class Recipe(Record, frozen=True):
    features: list[Feature]
    names: list[str]  # every column of the training table
    named: bool  # whether it had a header
    label: str
    given: Dialect  # from the settings
    dialects: dict[str, Dialect]  # as found in training, by column
    forms: dict[str, Form] = field(default_factory=dict)
    texts: list[TextScorer] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # `data.missing`
    code_page: str | None = None  # the training file's encoding, unless that was Unicode
    sheet: str | None = None  # `data.sheet`
    tying: list[str] = field(default_factory=list)  # columns whose values tie rows into groups

    def form(self, column: str) -> Form:
        return self.forms.get(column, Form())

    @property
    def width(self) -> int:
        """How many inputs the models get."""
        return sum(feature.width for feature in self.features)
