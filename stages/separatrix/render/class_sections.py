"""The report's sections on a classifier's scores and errors."""

from collections.abc import Iterator

import numpy as np

from separatrix.core.errors import isolated
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import PairedTest, ScoreSheet
from separatrix.records.summary import ClassSummary
from separatrix.render.document import (
    Block,
    Bullets,
    Grid,
    Heading,
    PageOnly,
    Paragraph,
    Pictures,
)
from separatrix.render.quality import confused_pairs
from separatrix.render.wording import (
    UNDEFINED,
    by_model,
    interval,
    metric_name,
    model_title,
    scored_on,
    shown,
)

SCORE_HEADER = (
    "Model",
    "Cross-validated",
    "Accuracy",
    "95% interval",
    "Balanced accuracy",
    "Macro F1",
    "ROC AUC",
    "Log loss",
)
MISTAKES_LISTED = 12
SCORE_TERMS = (
    "Accuracy is the share of rows that are right, and balanced accuracy that share within each "
    "class, averaged.",
    "Macro F1 blends, for each class, how many of its rows are found with how many of its alarms are "
    "true; 1 is perfect.",
    "ROC AUC is the chance that a row of a class is ranked above a row that is not; 0.5 is a coin toss.",
    "Log loss punishes confident mistakes; 0 is perfect.",
)
WRONG_ROWS = "[report.html](report.html) lists the wrong rows, each with a link to the map."


def _titles(summary: ClassSummary) -> list[str]:
    return [MODELS[name].title for name in summary.findings.scores]


def _score_row(title: str, cross_validated: float, sheet: ScoreSheet) -> list[str]:
    return [
        title,
        shown(cross_validated),
        shown(sheet.accuracy),
        interval(sheet.interval),
        shown(sheet.balanced_accuracy),
        shown(sheet.macro_f1, ".3f"),
        shown(sheet.roc_auc, ".3f"),
        shown(sheet.log_loss, ".3f"),
    ]


def _score_table(summary: ClassSummary) -> Grid:
    findings, guess = summary.findings, summary.findings.guessing
    rows = [
        _score_row(model_title(findings, name), findings.cross_validation[name].score, sheet)
        for name, sheet in findings.scores.items()
    ]
    if findings.reference and findings.tree_scores:
        rows.append(_score_row("Boosted trees", findings.reference.score, findings.tree_scores))
    guessed = [
        "Cheapest answer" if findings.costs else "Largest class",
        shown(findings.verdict.guessing),
        shown(guess.accuracy),
        interval(guess.interval),
        shown(guess.balanced_accuracy),
    ]
    return Grid(SCORE_HEADER, [*rows, guessed + [""] * (len(SCORE_HEADER) - len(guessed))])


def _paired_row(test: PairedTest) -> list[str]:
    return [
        f"{MODELS[test.first].title} and {MODELS[test.second].title}",
        str(test.only_first_right),
        str(test.only_second_right),
        "< 0.001" if test.p < 0.001 else f"{test.p:.3f}",
    ]


def scores_section(summary: ClassSummary) -> Iterator[Block]:
    findings = summary.findings
    yield Heading("Scores")
    yield _score_table(summary)
    text = (
        f"The first column is {metric_name(findings.metric)} on the training rows' folds, and alone "
        f"decides the recommendation. The others are on the {scored_on(summary.table)}."
    )
    if findings.scores[findings.verdict.lead].roc_auc is None:
        text += " ROC AUC is undefined, because those rows are all of one class."
    if findings.test_groups < np.sum(findings.scores[findings.verdict.lead].confusion):
        text += (
            f" Those rows come in {findings.test_groups:,} groups, and the intervals and the "
            "comparisons of pairs count groups, not rows."
        )
    yield Paragraph(text)
    yield Bullets(SCORE_TERMS)
    yield Pictures(
        {
            "accuracy": "Accuracy with intervals",
            "reliability": "Stated probability against real frequency",
        }
    )
    yield Paragraph(
        "Probabilities are honest where their line follows the dashed one: of the rows given 70%, "
        "70% really are. Below, each pair of models is compared on the rows that only one gets right; "
        "p is how often luck alone would give so uneven a split, and under 0.05 is rarely luck."
    )
    yield Grid(
        ["Pair", "Only the first is right", "Only the second is right", "p (exact McNemar, Holm)"],
        [_paired_row(test) for test in findings.paired_tests],
    )


def _mistakes(summary: ClassSummary) -> Iterator[Block]:
    names = [isolated(name) for name in summary.classes]
    counts = np.array([sheet.confusion for sheet in summary.findings.scores.values()])
    mistakes = counts.sum(axis=0) * ~np.eye(len(names), dtype=bool)
    listed = min(np.count_nonzero(mistakes), MISTAKES_LISTED)
    commonest = np.argsort(-mistakes, axis=None, kind="stable")[:listed]
    rows = [
        [f"{names[actual]} taken for {names[called]}", *map(str, counts[:, actual, called])]
        for actual, called in zip(*np.unravel_index(commonest, mistakes.shape), strict=True)
    ]
    if rows:
        yield Grid(["Mistake", *_titles(summary)], rows, "The commonest mistakes")


def errors_section(summary: ClassSummary) -> Iterator[Block]:
    sheets, classes = list(summary.findings.scores.values()), summary.classes
    yield Heading("Errors")
    lead = summary.findings.verdict.lead
    text = "Each square counts the rows of one true class that get one prediction."
    if len(classes) > 2 and (pairs := confused_pairs(summary.findings.scores[lead], classes, 3)):
        text += f" The pairs that {MODELS[lead].phrase} confuses most: {pairs}."
    yield Paragraph(text)
    yield from by_model(summary, "confusion", "confusion counts")
    actual = np.sum(sheets[0].confusion, axis=1)
    cells = [
        [f"{shown(sheet.precision[c])} / {shown(sheet.recall[c])}" for sheet in sheets]
        for c in range(len(classes))
    ]
    yield Grid(
        ["Class", "Rows", *_titles(summary)],
        [[name, f"{actual[c]:,}", *cells[c]] for c, name in enumerate(classes)],
        folded="Precision and recall by class" if len(classes) > 10 else "",
    )
    text = (
        "By class, each cell is precision / recall: the share of its alarms that are true, and the "
        "share of its rows that are found."
    )
    if any(UNDEFINED in cell for row in cells for cell in row):
        text += f" A {UNDEFINED} is undefined: the model never predicts that class, or no scored row has it."
    yield Paragraph(text)
    yield from _mistakes(summary)
    yield PageOnly("wrong_rows", WRONG_ROWS)
