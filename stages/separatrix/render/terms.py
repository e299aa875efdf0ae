"""The words in which the shared parts of a report differ from one task to another."""

from typing import NamedTuple

from separatrix.core.errors import quoted
from separatrix.records.summary import AnySummary, NumberSummary


class Terms(NamedTuple):
    shape: str  # what a model draws
    guess: str  # the answer that needs no model
    mistakes: str  # what a worse model adds to
    outcomes: list[str]  # what a column can point to
    answers: str  # what the loss is of


def terms(summary: AnySummary) -> Terms:
    if isinstance(summary, NumberSummary):
        sides = [f"{side} {quoted(summary.label)}" for side in ("lower", "higher")]
        return Terms("fit", "the mean", "squared error", sides, "predictions")
    costly = bool(summary.findings.costs)
    return Terms(
        shape="boundary",
        guess="the cheapest answer" if costly else "the largest class",
        mistakes="cost" if costly else "errors",
        outcomes=[quoted(name) for name in summary.classes],
        answers="probabilities",
    )
