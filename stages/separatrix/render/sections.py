"""The report's content, section by section."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from separatrix.core.errors import isolated, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import PairedTest, ScoreSheet
from separatrix.records.summary import Summary
from separatrix.records.training import FitFacts, Tried
from separatrix.render.comparison import comparison_section
from separatrix.render.costs import threshold_section
from separatrix.render.document import (
    Block,
    Bullets,
    Grid,
    Heading,
    PageOnly,
    Paragraph,
    Pictures,
    SideBySide,
)
from separatrix.render.drivers import columns_section
from separatrix.render.map_section import maps_section, overview
from separatrix.render.notes import sentence
from separatrix.render.quality import confused_pairs
from separatrix.render.verdict import verdict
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


def _values(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{k} {v:g}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items()
    )


def _titles(summary: Summary) -> list[str]:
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


def _score_table(summary: Summary) -> Grid:
    findings, guess = summary.findings, summary.findings.guessing
    rows = [
        _score_row(model_title(findings, name), findings.cross_validation[name].score, sheet)
        for name, sheet in findings.scores.items()
    ]
    if trees := findings.reference:
        rows.append(_score_row("Boosted trees", trees.score, trees.sheet))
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


def _scores(summary: Summary) -> Iterator[Block]:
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


def _mistakes(summary: Summary) -> Iterator[Block]:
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


def _errors(summary: Summary) -> Iterator[Block]:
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


def _tried_row(name: str, tried: Tried, measure: str) -> list[str]:
    fate = tried.fate if tried.converged else f"{tried.fate}, unconverged"
    folds = str(tried.folds or "sample")
    score = shown(tried.score, ".1%" if measure.endswith("accuracy") else ".4f")
    return [MODELS[name].title, _values(tried.choice), score, folds, fate]


def _halting(fit: FitFacts) -> str:
    rule = "Rosenblatt's rule moves the boundary after each mistake"
    if not fit.mistakes:
        return (
            f"{rule}. It halted at epoch {fit.steps:,}, its first pass over the rows without one."
        )
    return (
        f"{rule}, and halts only if a straight boundary separates the rows. It had not halted after "
        f"{fit.steps:,} epochs, or passes over the rows; mistakes in the last: {fit.mistakes:,}."
    )


def _final_fits(summary: Summary) -> Iterator[Block]:
    rows = [
        [
            MODELS[name].title,
            _values(search.choice) or f"the {search.solver} method",
            search.status,
            _values({key.replace("_", " "): value for key, value in search.fit.given().items()}),
        ]
        for name, search in summary.searches.items()
    ]
    yield Grid(["Model", "Setting", "Stopped", "Final fit"], rows, numbers=False)
    for name, search in summary.searches.items():
        if search.fit.mistakes is not None:
            yield Paragraph(_halting(search.fit))
        if search.fit.rank:
            key = f"{name}.max_exact_rows"
            yield Paragraph(
                f"With more than {summary.settings[key].value:,} training rows ({key}), "
                f"{MODELS[name].phrase}'s kernel is a low-rank approximation (rank {search.fit.rank}), "
                "built from an exact fit on a sample and refitted on all the rows by the linear solver."
            )


def _training(summary: Summary) -> Iterator[Block]:
    yield Heading("Training and search")
    yield from _final_fits(summary)
    yield Paragraph(
        "Training lowers the loss, a measure of how wrong a model's probabilities are, and has "
        "converged when further steps would gain nothing. The search tries settings: a higher C or a "
        "lower weight decay fits the rows more closely, and a higher gamma (γ) bends more."
    )
    yield from by_model(summary, "curve", "progress of training")
    yield from by_model(summary, "search", "scores of the candidate settings")
    lead = summary.searches[summary.findings.verdict.lead]
    text = f"All three models met the same {len(summary.findings.folds.guessing)} folds"
    if lead.rows < summary.table.train_rows:
        text += (
            f" of a sample of {lead.rows:,} training rows, and were then refitted on all of them"
        )
    yield Paragraph(
        f"{text}. The chosen setting is ringed; near-ties go to the simpler one. Hollow points were "
        "dropped early, so their scores rest on fewer folds or on a smaller sample."
    )
    rows = [
        _tried_row(name, tried, search.measure)
        for name, search in summary.searches.items()
        for tried in search.tried
    ]
    header = ["Model", "Setting", f"Score ({metric_name(lead.measure)})", "Folds", "Fate"]
    yield Grid(header, rows, "Every candidate", numbers=False)


def _split(summary: Summary) -> str:
    table = summary.table
    text = f"Training rows: {table.train_rows:,}. Test rows: {table.test_rows:,}"
    if not table.test_rows:
        return f"{text}."
    if table.test_file:
        return f"{text}, from {table.test_file.name}."
    how = {
        None: "at random within each class",
        "group": f"by whole groups of {quoted(table.split_column)}",
        "time": f"as the latest by {quoted(table.split_column)}",
    }
    return f"{text}, held out {how[table.split_by]}."


def _notes(summary: Summary) -> Iterator[Block]:
    counts = zip(summary.classes, summary.findings.class_rows, strict=True)
    sizes = ", ".join(f"{quoted(name)} {count:,}" for name, count in counts)
    yield Heading("Notes on the data")
    notes = map(sentence, summary.table.notes)
    yield Bullets([_split(summary), f"Training rows by class: {sizes}.", *notes])


def _settings(summary: Summary) -> Iterator[Block]:
    texts = {
        key: value
        if isinstance(value := setting.value, str)
        else json.dumps(value, ensure_ascii=False)
        for key, setting in summary.settings.items()
    }
    changed = [f"{key} = {texts[key]}" for key in texts if summary.settings[key].changed]
    files = filter(None, (summary.table.file, summary.table.test_file))
    hashes = [f"SHA-256 of {file.name}: {file.sha256}" for file in files]
    yield Heading("How this report was made")
    yield Bullets([*hashes, f"Settings changed from the defaults: {'; '.join(changed) or 'none'}."])
    yield Grid(["Setting", "Value"], list(texts.items()), "All settings", numbers=False)


def document(summary: Summary) -> list[Block]:
    title = (
        summary.title
        or f"{isolated(summary.table.file.name)}: predicting {isolated(summary.label)}"
    )
    size = f"{summary.total_rows:,} rows, {summary.features:,} features, {len(summary.classes)} classes."
    return [
        Heading(title, 1),
        Paragraph(size),
        Heading("Verdict"),
        SideBySide(verdict(summary), overview(summary)),
        *maps_section(summary),
        *columns_section(summary),
        *_errors(summary),
        *threshold_section(summary),
        *comparison_section(summary),
        *_scores(summary),
        *_training(summary),
        *_notes(summary),
        *_settings(summary),
    ]
