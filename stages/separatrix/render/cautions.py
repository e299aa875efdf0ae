"""Reasons not to take the verdict's scores at their word."""

from collections.abc import Iterator

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Findings
from separatrix.records.notes import CopiesOfTraining, Giveaway
from separatrix.records.summary import AnySummary, ClassSummary, Summary
from separatrix.render.notes import COLUMNS_NAMED, sentence
from separatrix.render.number_answers import last_value_caution
from separatrix.render.wording import metric_name


def _later_rows(summary: Summary) -> Iterator[str]:
    findings = summary.findings
    usual = findings.cross_validation[findings.verdict.lead].score
    for later in findings.later_rows:
        yield (
            f"The pattern moves with {quoted(later.column)}. Trained on earlier rows and scored on the "
            f"latest {later.rows:,}, its {metric_name(findings.metric)} is {later.score:.1%}, not "
            f"{usual:.1%}. Expect that on future rows, and set split.time to {quoted(later.column)}."
        )


def _class_shift(summary: ClassSummary) -> Iterator[str]:
    if shift := summary.findings.class_shift:
        yield (
            f"The classes have shifted: {quoted(summary.classes[shift.index])} is {shift.before:.1%} "
            f"of the training rows and {shift.after:.1%} of the test rows."
        )


def _moved_columns(findings: Findings) -> Iterator[str]:
    if findings.moved_columns:
        names = listing(findings.moved_columns, COLUMNS_NAMED)
        yield f"The test rows are unlike the training rows. Columns that moved, most first: {names}."


def cautions_on(summary: AnySummary) -> Iterator[str]:
    yield from (sentence(note) for note in summary.table.notes if isinstance(note, Giveaway))
    for note in summary.table.notes:
        if isinstance(note, CopiesOfTraining) and note.rows >= 0.05 * summary.table.test_rows:
            yield sentence(note)
    yield from _later_rows(summary)
    if isinstance(summary, ClassSummary):
        yield from _class_shift(summary)
    else:
        yield from last_value_caution(summary.findings)
    yield from _moved_columns(summary.findings)
    for name, search in summary.searches.items():
        if search.fell_short:
            yield f"The fit of {MODELS[name].phrase} did not converge ({search.status})."
