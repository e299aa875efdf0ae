"""The first screen's answers that are particular to a number."""

from collections.abc import Iterator

import numpy as np

from separatrix.core.errors import quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import NumberFindings
from separatrix.records.summary import NumberSummary
from separatrix.render.amounts import amount_of
from separatrix.render.document import Paragraph
from separatrix.render.wording import NOT_HELD_OUT, scored_on
from separatrix.tasks.spread import COVERAGE

LESS_ERROR = 0.1  # a curve that removes this share of a line's squared error helps


def error_answer(summary: NumberSummary) -> Paragraph:
    findings, table = summary.findings, summary.table
    sheet, phrase = findings.scores[findings.verdict.lead], MODELS[findings.verdict.lead].phrase
    text = (
        f"On {table.test_rows or table.train_rows:,} {scored_on(table)}, {phrase} misses "
        f"{quoted(summary.label)} by {amount_of(sheet.mae)} on average; always guessing the mean, "
        f"{amount_of(findings.mean, findings.deviation)}, misses by {amount_of(findings.guessing.mae)}"
    )
    if findings.last_value:
        text += f", and repeating the last value by {amount_of(findings.last_value.mae)}"
    text += (
        f". Each prediction comes with a range, typically {amount_of(sheet.width or 0)} wide, that "
        f"should hold {COVERAGE:.0%} of the true values. It holds {sheet.coverage:.0%} of these."
    )
    return Paragraph(text if table.test_rows else f"{text} {NOT_HELD_OUT}", "How far off is it?")


def last_value_caution(findings: NumberFindings) -> Iterator[str]:
    lead = findings.verdict.lead
    if findings.last_value and findings.last_value.rmse < findings.scores[lead].rmse:
        yield (
            f"Repeating the last value beats {MODELS[lead].phrase}. If that value is known when you "
            "predict, use it, or add it to the table as a column."
        )


def _explained(by_fold: list[float] | None) -> float:
    return float(np.mean(by_fold or 0))


def line_answer(summary: NumberSummary) -> Paragraph:
    findings, question = summary.findings, "Does a straight line fit?"
    curve = findings.verdict.curve
    if curve is None:
        text = "These settings do not make both a straight and a curved fit to compare."
        return Paragraph(text, question)
    straight = _explained(findings.cross_validation[curve.straight].straight)
    curved = _explained(findings.cross_validation[curve.curved].curved)
    # Near a perfect fit, a small gain can be most of the error that is left.
    worth_it = min(findings.verdict.margin, LESS_ERROR * (1 - straight))
    gain, doubt = curve.comparison, ""
    if findings.verdict.recommended is None or (gain.interval.low > 0 and gain.gain > worth_it):
        answer = "No."
    elif gain.interval.high <= findings.verdict.margin or gain.gain <= 0:
        answer = "Yes, as well as a curve."
    else:
        answer, doubt = "Cannot tell.", ", but these rows are too few to be sure of that gap"
    text = (
        f"The best straight fit explains {max(straight, 0):.1%} of the variation in "
        f"{quoted(summary.label)}, and the best curved one {max(curved, 0):.1%}{doubt}."
    )
    return Paragraph(text, f"{question} {answer}")
