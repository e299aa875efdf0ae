"""The first screen's answers that are particular to classes."""

import numpy as np

from separatrix.core.errors import quoted
from separatrix.records.findings import Comparison, Separable, Undecided
from separatrix.records.summary import ClassSummary
from separatrix.render.document import Paragraph
from separatrix.render.wording import signed_points
from separatrix.tasks.decision import Decision

REAL_FREQUENCIES = "The probabilities themselves are real frequencies."


def _too_easy(found: Separable) -> str:
    rows, columns = found.pair_rows, found.dimensions
    if rows <= columns + 1:
        return (
            f" That is an accident of having more columns ({columns:,}, once encoded) than rows "
            f"({rows:,} in a pair of classes): almost any labels would be separable."
        )
    if rows <= 2 * (columns + 1):
        return f" With {rows:,} rows to {columns:,} columns, most random labels would be separable too."
    return ""


def separability_answer(summary: ClassSummary) -> Paragraph:
    found, classes = summary.findings.separability, summary.classes
    shape = "straight line" if summary.features == 2 else "straight boundary"
    if isinstance(found, Separable):
        which = "the two classes" if len(classes) == 2 else "every pair of classes"
        text = f"A {shape} separates {which} in the training rows, checked row by row."
        return Paragraph(text + _too_easy(found), "Can a line do it? Yes.")
    first, second = (quoted(classes[c]) for c in found.pair)
    if isinstance(found, Undecided):
        text = (
            f"No proof either way was found for {first} and {second}: "
            "they all but touch, or the table is too wide."
        )
        return Paragraph(text, "Can a line do it? Undecided.")
    text = f"No {shape} separates {first} from {second} in the training rows without error."
    return Paragraph(text, "Can a line do it? No.")


def curve_helps(gain: Comparison, margin: float) -> str:
    if gain.outcome == "better":
        return "Yes."
    # The question is one-sided: how much a curve might lose does not matter.
    return "No." if gain.interval.high <= margin else "Cannot tell."


def curve_answer(summary: ClassSummary) -> Paragraph:
    findings = summary.findings
    if findings.verdict.curve is None:
        text = "These settings do not fit both a straight and a curved boundary to compare."
        return Paragraph(text, "Does a curve help?")
    gain = findings.verdict.curve.comparison
    answer, size = curve_helps(gain, findings.verdict.margin), signed_points(abs(gain.gain))
    if gain.gain <= 0 or not float(size):
        text = "The best curved boundary does no better than the best straight one"
    elif findings.metric == "accuracy":
        text = f"The best curved boundary gets {size} more rows in 100 right than the best straight one"
    else:
        text = f"The best curved boundary scores {size} in 100 more than the best straight one"
    doubt = ", but these rows are too few to be sure" if answer == "Cannot tell." else ""
    return Paragraph(f"{text}{doubt}.", f"Does a curve help? {answer}")


def _rule(summary: ClassSummary) -> str:
    """Empty when the prediction is simply the most probable class."""
    findings = summary.findings
    decision = Decision(findings.decisions[findings.verdict.lead])
    if len(set(decision.weights)) == 1:
        return ""
    if findings.watched is not None:
        threshold = decision.threshold(findings.watched)
        name = quoted(summary.classes[findings.watched])
        return f"It says {name} above {100 * threshold:.2g}% probability. {REAL_FREQUENCIES}"
    weights = np.array(decision.weights) / min(decision.weights)
    factors = ", ".join(
        f"{quoted(n)} {w:,.1f}" for n, w in zip(summary.classes, weights, strict=True)
    )
    return (
        f"It multiplies each class's probability by a factor, and predicts the highest: {factors}. "
        f"{REAL_FREQUENCIES}"
    )


def decision_answer(summary: ClassSummary) -> list[Paragraph]:
    return [Paragraph(rule, "How does it decide?")] if (rule := _rule(summary)) else []
