"""The report's opening answer, in plain sentences. `comparison` gives the evidence."""

from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Findings
from separatrix.records.summary import AnySummary, NumberSummary
from separatrix.render.cautions import cautions_on
from separatrix.render.class_answers import curve_answer, decision_answer, separability_answer
from separatrix.render.costs import cost_answer
from separatrix.render.document import Paragraph
from separatrix.render.drivers import drivers_answer
from separatrix.render.number_answers import error_answer, line_answer
from separatrix.render.quality import quality_answer
from separatrix.render.terms import terms
from separatrix.render.wording import bent_by, model_phrase


def _beside_trees(findings: Findings) -> str:
    if findings.reference is None:
        return ""
    lead = findings.reference.lead
    outcome = ("worse" if lead.gain > 0 else "better") if lead.sure else "about as well"
    return f" Boosted trees, a common rival, do {outcome}."


def _choice(summary: AnySummary) -> Paragraph:
    findings, verdict = summary.findings, summary.findings.verdict
    chosen = verdict.recommended
    if chosen is None:
        text = f"Nothing reliably beats always guessing {terms(summary).guess}."
        return Paragraph(text + _beside_trees(findings), "Which model? None.")
    if chosen == verdict.best:
        text = "It did best of the models tried, on rows that it had not seen."
    else:
        text = f"It did almost as well as {MODELS[verdict.best].phrase}, and it is simpler."
    if bent_by(findings, chosen):
        text = f"Those make its {terms(summary).shape} a curve, not a straight line. {text}"
    lead = f"Which model? Use {model_phrase(findings, chosen)}."
    return Paragraph(text + _beside_trees(findings), lead)


def verdict(summary: AnySummary) -> list[Paragraph]:
    choice, drivers = _choice(summary), list(drivers_answer(summary))
    cautions = " ".join(cautions_on(summary))
    care = [Paragraph(cautions, "Take care.", warns=True)] if cautions else []
    if isinstance(summary, NumberSummary):
        return [choice, error_answer(summary), *care, *drivers, line_answer(summary)]
    return [
        choice,
        quality_answer(summary),
        *care,
        *decision_answer(summary),
        *cost_answer(summary),
        *drivers,
        separability_answer(summary),
        curve_answer(summary),
    ]
