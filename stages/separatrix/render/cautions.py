"""Reasons not to take the verdict's scores at their word."""

from collections.abc import Iterator

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.notes import CopiesOfTraining, Giveaway
from separatrix.records.summary import Summary
from separatrix.render.notes import COLUMNS_NAMED, sentence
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


def _shifts(summary: Summary) -> Iterator[str]:
    findings = summary.findings
    if shift := findings.class_shift:
        yield (
            f"The classes have shifted: {quoted(summary.classes[shift.index])} is {shift.before:.1%} "
            f"of the training rows and {shift.after:.1%} of the test rows."
        )
    if findings.moved_columns:
        names = listing(findings.moved_columns, COLUMNS_NAMED)
        yield f"The test rows are unlike the training rows. Columns that moved, most first: {names}."


def cautions_on(summary: Summary) -> Iterator[str]:
    yield from (sentence(note) for note in summary.table.notes if isinstance(note, Giveaway))
    for note in summary.table.notes:
        if isinstance(note, CopiesOfTraining) and note.rows >= 0.05 * summary.table.test_rows:
            yield sentence(note)
    yield from _later_rows(summary)
    yield from _shifts(summary)
    for name, search in summary.searches.items():
        if search.fell_short:
            yield f"The fit of {MODELS[name].phrase} did not converge ({search.status})."
