"""The report's opening answer, in plain sentences."""

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Comparison, Separable, Undecided, Yardstick
from separatrix.records.notes import Unscaled
from separatrix.records.summary import Summary
from separatrix.render.cautions import cautions_on
from separatrix.render.costs import cost_answer
from separatrix.render.document import Paragraph
from separatrix.render.wording import interval, metric_name, points, scored_on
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
    text = (
        f"No {shape} separates {first} from {second} in the training rows without error: "
        "one point lies in both classes' convex hulls."
    )
    return Paragraph(text, "Can a line do it? No.")


def curve_helps(gain: Comparison, margin: float) -> str:
    if gain.outcome == "better":
        return "Yes."
    # The question is one-sided: how much a curve might lose does not matter.
    return "No." if gain.interval.high <= margin else "Cannot tell."


def _curve(summary: Summary) -> Paragraph:
    verdict = summary.findings.verdict
    if verdict.curve is None:
        text = "These settings fit no straight boundary to compare with."
        return Paragraph(text, "Does a curve help?")
    gain = verdict.curve.comparison
    text = (
        f"In cross-validated {metric_name(summary.findings.metric)}, the best curved boundary gains "
        f"{points(gain)} over the best straight one."
    )
    return Paragraph(text, f"Does a curve help? {curve_helps(gain, verdict.margin)}")


def _no_choice(summary: Summary) -> Paragraph:
    findings, best = summary.findings, summary.findings.verdict.best
    guess = "the cheapest answer" if findings.costs else "the largest class"
    text = (
        f"Nothing reliably beats always guessing {guess}. Guessing has a "
        f"cross-validated {metric_name(findings.metric)} of {findings.verdict.guessing:.1%}; "
        f"the best model has {findings.cross_validation[best].score:.1%}, which on "
        f"{summary.searches[best].rows:,} rows is too small a lead or could be luck."
    )
    return Paragraph(text, "Which model? None.")


def _gap(higher: float, lower: float) -> str:
    return f"{100 * (higher - lower):.1f} points"


def _simpler(summary: Summary, chosen: str, simpler: str) -> str:
    results, verdict = summary.findings.cross_validation, summary.findings.verdict
    own, other = results[chosen].score, results[simpler].score
    text = f" The simpler alternative is {MODELS[simpler].phrase}, at {other:.1%}"
    if other >= own:
        return f"{text}, but its lead over guessing could be luck."
    price = points(verdict.against[simpler]) if chosen == verdict.best else _gap(own, other)
    text += f": it gives up {price}"
    if own < 1:
        what = "cost" if summary.findings.costs else "errors"
        text += f", which adds {(own - other) / (1 - own):,.0%} to the {what}"
    return f"{text}."


def _choice(summary: Summary) -> Paragraph:
    verdict, results = summary.findings.verdict, summary.findings.cross_validation
    chosen = verdict.recommended
    if chosen is None:
        return _no_choice(summary)
    text = (
        f"Its cross-validated {metric_name(summary.findings.metric)} is {results[chosen].score:.1%}"
    )
    if chosen == verdict.best:
        text += ", the highest."
    else:
        top = results[verdict.best].score
        text += (
            f". That is only {_gap(top, results[chosen].score)} under "
            f"{MODELS[verdict.best].phrase}'s, and it is simpler."
        )
    if verdict.simpler:
        text += _simpler(summary, chosen, verdict.simpler)
    return Paragraph(text, f"Which model? Use {MODELS[chosen].phrase}.")


def _against_trees(summary: Summary, trees: Yardstick) -> Paragraph:
    lead = summary.findings.verdict.lead
    own, phrase = summary.findings.cross_validation[lead].score, MODELS[lead].phrase
    sure = trees.lead.interval.low > 0 or trees.lead.interval.high < 0
    if f"{own:.1%}" == f"{trees.score:.1%}":
        text = f"Boosted trees do as well as {phrase} on the same folds: {own:.1%}."
    else:
        text = (
            f"Boosted trees do {'better' if trees.score > own else 'worse'} than {phrase} on the same "
            f"folds, {trees.score:.1%} against {own:.1%}"
            + ("." if sure else ", though a gap that small could be luck.")
        )
    return Paragraph(text, "And a forest?")


def _quality(summary: Summary) -> Paragraph:
    findings, classes = summary.findings, summary.classes
    lead, guess = findings.verdict.lead, findings.guessing
    sheet = findings.scores[lead]
    text = (
        f"On {int(np.sum(sheet.confusion)):,} {scored_on(summary.table)}, {MODELS[lead].phrase} is "
        f"right for {sheet.accuracy:.1%} (95% interval {interval(sheet.interval)}); always guessing "
        f"{quoted(classes[guess.answer])} gets {guess.accuracy:.1%}."
    )
    absent = [name for name, recall in zip(classes, sheet.recall, strict=True) if recall is None]
    if len(absent) == len(classes) - 1:
        text += f" None of those rows is {listing(absent)}, so they say little."
    elif findings.metric == "balanced_accuracy":
        text += (
            f" The search aimed at balanced accuracy, in which each class counts equally: "
            f"{sheet.balanced_accuracy:.1%} here, against {guess.balanced_accuracy:.1%} for guessing."
        )
    if not summary.table.test_rows:
        text += (
            " No rows were held out: these are the rows it trained on, so expect less on new ones."
        )
    if Unscaled() in summary.table.notes:
        text += " The columns were not scaled."
    if missed := [name for name, recall in zip(classes, sheet.recall, strict=True) if recall == 0]:
        text += f" It finds none of: {listing(missed)}."
    return Paragraph(text, "How good is it?")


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
    blocks = [_line(summary), _curve(summary), _choice(summary), _quality(summary)]
    if rule := _decision(summary):
        blocks.append(Paragraph(rule, "How does it decide?"))
    blocks += cost_answer(summary)
    if summary.findings.reference:
        blocks.append(_against_trees(summary, summary.findings.reference))
    if cautions := list(cautions_on(summary)):
        blocks.append(Paragraph(" ".join(cautions), "Take care."))
    return blocks
