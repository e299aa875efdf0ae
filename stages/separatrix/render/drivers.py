"""The report on which columns a model relies on, and which way they push it."""

from collections.abc import Iterator, Sequence

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Importance, InputWeights, Levels, Peak, Slope
from separatrix.records.summary import AnySummary
from separatrix.render.amounts import amount_of
from separatrix.render.document import Block, Grid, Heading, Paragraph, Pictures
from separatrix.render.terms import terms
from separatrix.render.wording import UNDEFINED, metric_name, scored_on, signed_points

NAMED = 3  # on the first screen
CHARTED = 12
MINOR = 0.1  # of the first column's importance


def _push(entry: Importance, names: Sequence[str]) -> str:
    """Empty for a column with no one direction."""
    high, low = ("later dates", "earlier") if entry.kind == "date" else ("higher values", "lower")
    match entry.direction:
        case Slope(toward, away):
            return f"{high} point to {names[toward]}, {low} to {names[away]}"
        case Peak(middle, ends):
            return f"middling values point to {names[middle]}, either extreme to {names[ends]}"
        case Levels(toward):
            (first, its), (second, other) = toward.items()
            return f"{quoted(first)} points to {names[its]}, {quoted(second)} to {names[other]}"
    return "by its words" if entry.kind == "text" else ""


def drivers_answer(summary: AnySummary) -> Iterator[Paragraph]:
    """Nothing if no model is any use: what it relies on would be noise."""
    findings, lead = summary.findings, "What drives it?"
    if findings.verdict.recommended is None:
        return
    entries = findings.importance
    clear = [e for e in entries if e.score_fall > max(MINOR * entries[0].score_fall, e.spread)]
    if not clear:
        leading = sorted(entries, key=lambda entry: -entry.loss_rise)[:NAMED]
        names = listing(entry.column for entry in leading)
        yield Paragraph(f"No single column is needed. It leans most on {names}.", lead)
        return
    sentences = [
        f"{opening} {quoted(entry.column)}: "
        f"{_push(entry, terms(summary).outcomes) or 'which way depends on the other columns'}."
        for opening, entry in zip(("Most of all", "Then", "Then"), clear[:NAMED], strict=False)
    ]
    yield Paragraph(" ".join(sentences), lead)


def _weight_row(entry: InputWeights, outcomes: list[str]) -> list[str]:
    weights = entry.by_class
    if len(outcomes) == 2:
        return [entry.input, amount_of(weights[1] - weights[0])]
    ends = np.argmax(weights), np.argmin(weights)
    return [entry.input, *(f"{outcomes[c]} ({weights[c]:.2f})" for c in ends)]


def _importance_row(entry: Importance, outcomes: Sequence[str]) -> list[str]:
    return [
        entry.column,
        signed_points(entry.score_fall),
        f"{signed_points(min(entry.falls))} to {signed_points(max(entry.falls))}",
        _push(entry, outcomes) or UNDEFINED,
    ]


def columns_section(summary: AnySummary) -> Iterator[Block]:
    findings, outcomes = summary.findings, terms(summary).outcomes
    yield Heading("Which columns matter")
    yield Paragraph(
        f"Shuffling a column among the {scored_on(summary.table)} takes away what it knows. The bars "
        f"show how many points of {metric_name(findings.metric)} "
        f"{MODELS[findings.verdict.lead].phrase} then loses, on average over "
        f"{len(findings.importance[0].falls)} shuffles; the lines run from the least to the most. "
        "Columns that carry the same information can each look unimportant. The directions say how "
        "the model answers, on average, and not what causes what."
    )
    yield Pictures({"importance": "The score lost when each column is shuffled"})
    yield Grid(
        ["Column", "Points lost", "Over the shuffles", "Direction"],
        [_importance_row(entry, outcomes) for entry in findings.importance[:CHARTED]],
        numbers=False,
    )
    two = len(outcomes) == 2
    header = [f"Weight toward {outcomes[1]}"] if two else ["Most toward", "Most against"]
    yield Grid(
        ["Input", *header],
        [_weight_row(entry, outcomes) for entry in findings.weights],
        "The perceptron's largest weights, per unit of scaled input",
    )
