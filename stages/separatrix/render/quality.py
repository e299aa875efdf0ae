"""How good the leading classifier is, in counts of rows."""

from collections.abc import Iterator
from math import ceil, floor

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import ScoreSheet
from separatrix.records.notes import Unscaled
from separatrix.records.summary import ClassSummary
from separatrix.render.document import Paragraph
from separatrix.render.wording import NOT_HELD_OUT, scored_on


def confused_pairs(sheet: ScoreSheet, classes: list[str], limit: int) -> str:
    """The pairs of classes most often taken for each other. Empty if there are no errors."""
    counts = np.array(sheet.confusion)
    either_way = np.triu(counts + counts.T, 1)
    worst = np.argsort(-either_way, axis=None, kind="stable")[:limit]
    return "; ".join(
        f"{quoted(classes[a])} and {quoted(classes[b])} ({_rows(either_way[a, b])})"
        for a, b in zip(*np.unravel_index(worst, counts.shape), strict=True)
        if either_way[a, b]
    )


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _right(summary: ClassSummary, counts: np.ndarray, sheet: ScoreSheet) -> str:
    findings = summary.findings
    text = (
        f"On {counts.sum():,} {scored_on(summary.table)}, {MODELS[findings.verdict.lead].phrase} is "
        f"right for {counts.trace():,}, or {sheet.accuracy:.1%}"
    )
    guess = findings.guessing
    # A model that was tuned to find rare classes is not meant to beat that guess.
    if findings.metric == "accuracy" or sheet.accuracy > guess.accuracy:
        text += (
            f"; always guessing {quoted(summary.classes[guess.answer])} gets {guess.accuracy:.1%}"
        )
    if summary.table.test_rows:
        low, high = floor(100 * sheet.interval.low), ceil(100 * sheet.interval.high)
        text += f". On more rows like these, expect {low}% to {high}%"
    return f"{text}."


def _catches(counts: np.ndarray, c: int) -> str:
    caught, alarms = counts[c, c], counts[:, c].sum()
    text = f"catches {caught:,} of {counts[c].sum():,}"
    if not alarms:
        return f"{text}, and raises no alarm"
    false = alarms - caught
    if alarms == 1:
        return f"{text}; its one alarm is {'false' if false else 'true'}"
    how_many = f"{false:,}" if false else "none"
    return f"{text}; {how_many} of its {alarms:,} alarms {'are' if false > 1 else 'is'} false"


def _hunting(summary: ClassSummary, counts: np.ndarray, c: int) -> str:
    """For two classes, when the aim was not the most right answers but to find one of them."""
    name, phrase = quoted(summary.classes[c]), MODELS[summary.findings.verdict.lead].phrase
    by_chance = counts[c].sum() * counts[:, c].sum() / counts.sum()
    return (
        f"Looking for {name} among {counts.sum():,} {scored_on(summary.table)}, {phrase} "
        f"{_catches(counts, c)}. As many alarms raised at random would catch about {by_chance:,.0f}."
    )


def _counted(summary: ClassSummary, sheet: ScoreSheet) -> Iterator[str]:
    findings, classes, counts = summary.findings, summary.classes, np.array(sheet.confusion)
    actual, watched = counts.sum(axis=1), findings.watched
    if np.count_nonzero(actual) == 1:
        absent = [name for name, rows in zip(classes, actual, strict=True) if not rows]
        yield _right(summary, counts, sheet)
        yield f"None of those rows is {listing(absent)}, so they say little."
    elif watched is not None and findings.metric != "accuracy":
        yield _hunting(summary, counts, watched)
    elif watched is not None:
        yield _right(summary, counts, sheet)
        yield f"Of {quoted(classes[watched])}, it {_catches(counts, watched)}."
    else:
        yield _right(summary, counts, sheet)
        if findings.metric != "accuracy":
            rarest = int(np.where(actual > 0, actual, np.inf).argmin())
            yield (
                f"It was tuned to find rare classes too, and finds {sheet.balanced_accuracy:.0%} of a "
                f"class on average, where guessing finds {findings.guessing.balanced_accuracy:.0%}. "
                f"Of the rarest, {quoted(classes[rarest])}, it {_catches(counts, rarest)}."
            )
        if pair := confused_pairs(sheet, classes, 1):
            yield f"It most often confuses {pair}."


def quality_answer(summary: ClassSummary) -> Paragraph:
    sheet, classes = summary.findings.scores[summary.findings.verdict.lead], summary.classes
    sentences = list(_counted(summary, sheet))
    if not summary.table.test_rows:
        sentences.append(NOT_HELD_OUT)
    if Unscaled() in summary.table.notes:
        sentences.append("The columns were not scaled.")
    if missed := [name for name, recall in zip(classes, sheet.recall, strict=True) if recall == 0]:
        sentences.append(f"It finds none of: {listing(missed)}.")
    return Paragraph(" ".join(sentences), "How good is it?")
