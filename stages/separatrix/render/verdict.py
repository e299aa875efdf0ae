"""The report's opening answer, in plain sentences. `comparison` gives the evidence."""

import numpy as np

from separatrix.core.errors import quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Comparison, Findings, Separable, Undecided
from separatrix.records.summary import Summary
from separatrix.render.cautions import cautions_on
from separatrix.render.costs import cost_answer
from separatrix.render.document import Paragraph
from separatrix.render.drivers import drivers_answer
from separatrix.render.quality import quality_answer
from separatrix.render.wording import bent_by, model_phrase, signed_points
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


def _line(summary: Summary) -> Paragraph:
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


def _curve(summary: Summary) -> Paragraph:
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


def _beside_trees(findings: Findings) -> str:
    if findings.reference is None:
        return ""
    lead = findings.reference.lead
    outcome = ("worse" if lead.gain > 0 else "better") if lead.sure else "about as well"
    return f" Boosted trees, a common rival, do {outcome}."


def _choice(summary: Summary) -> Paragraph:
    findings, verdict = summary.findings, summary.findings.verdict
    chosen = verdict.recommended
    if chosen is None:
        guess = "the cheapest answer" if findings.costs else "the largest class"
        text = f"Nothing reliably beats always guessing {guess}."
        return Paragraph(text + _beside_trees(findings), "Which model? None.")
    if chosen == verdict.best:
        text = "It did best of the models tried, on rows that it had not seen."
    else:
        text = f"It did almost as well as {MODELS[verdict.best].phrase}, and it is simpler."
    if bent_by(findings, chosen):
        text = f"Those make its boundary a curve, not a straight line. {text}"
    lead = f"Which model? Use {model_phrase(findings, chosen)}."
    return Paragraph(text + _beside_trees(findings), lead)


def _decision(summary: Summary) -> str:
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


def verdict(summary: Summary) -> list[Paragraph]:
    blocks = [_choice(summary), quality_answer(summary)]
    if cautions := list(cautions_on(summary)):
        blocks.append(Paragraph(" ".join(cautions), "Take care.", warns=True))
    if rule := _decision(summary):
        blocks.append(Paragraph(rule, "How does it decide?"))
    blocks += [*cost_answer(summary), *drivers_answer(summary)]
    return [*blocks, _line(summary), _curve(summary)]
