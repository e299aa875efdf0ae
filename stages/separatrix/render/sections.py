"""The report's content, section by section."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import InputWeights, PairedTest, Rule, ScoreSheet, Separable
from separatrix.records.maps import Axis
from separatrix.records.summary import Summary
from separatrix.records.training import Tried
from separatrix.render.costs import threshold_section
from separatrix.render.document import Block, Bullets, Grid, Heading, Paragraph, Pictures, Replay
from separatrix.render.notes import sentence
from separatrix.render.verdict import verdict
from separatrix.render.wording import UNDEFINED, interval, metric_name, scored_on, shown

SURFACES = {
    "columns": "The axes are the table's own columns, in their own units.",
    "plane": "The table has more than two columns, so the maps show a flat plane through them, fitted to "
    "the training rows. On a flat plane a straight boundary stays straight, apart from steps where a "
    "category changes.",
    "learned": "The table has more than two columns, so the maps show a curved surface through them, "
    "learned from the training rows. A learned surface bends straight boundaries, even the "
    "perceptron's. Rows are placed by their values and the models' outputs, never by their labels.",
}
VERBS = {True: "rises", False: "falls", None: "changes"}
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


def _values(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{k} {v:g}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items()
    )


def _titles(summary: Summary) -> list[str]:
    return [MODELS[name].title for name in summary.findings.scores]


def _pictures(summary: Summary, prefix: str, what: str) -> Iterator[Block]:
    """Each model's figure of one kind, side by side."""
    described = {f"{prefix}_{name}": f"{entry.title}: {what}" for name, entry in MODELS.items()}
    if drawn := {name: text for name, text in described.items() if name in summary.figures}:
        yield Pictures(drawn)


def _direction(way: str, axis: Axis) -> str:
    changes = ", ".join(f"{quoted(change.name)} {VERBS[change.rises]}" for change in axis.changes)
    return f" {way}: {changes}." if changes else ""


def _map_caption(summary: Summary) -> str:
    maps = summary.maps
    across, up = maps.map.axes
    text = SURFACES[maps.map.kind] + _direction("Left to right", across)
    text += _direction("Bottom to top", up) + (
        " Every pixel is the scored model's answer at a real input. Stronger colour means more "
        "confidence, and the colour fades where inputs are unlike the training rows. Map agreement is "
        f"the share of {maps.judged_rows:,} {scored_on(summary.table)} whose pixel shows the class that "
        "the model predicts for the row itself; where it does not, the row is marked as misplaced."
    )
    if maps.drawn_rows < summary.total_rows:
        text += f" A sample of {maps.drawn_rows:,} of the {summary.total_rows:,} rows is drawn."
    if maps.outside_rows:
        text += f" Rows that lie too far out to be drawn: {maps.outside_rows:,}."
    return text


def _rule(rule: Rule) -> str:
    def in_full(number: float) -> str:
        return repr(number).removesuffix(".0")

    terms = (
        f"{'−' if w < 0 else '+'} {in_full(abs(w))} × {name}" for name, w in rule.weights.items()
    )
    return f"{' '.join(terms).removeprefix('+ ')} > {in_full(rule.level)}"


def _proof(summary: Summary) -> str:
    found, classes = summary.findings.separability, summary.classes
    if summary.meeting_rows:
        first, second = (
            f"{quoted(classes[c])} rows " + listing(rows, 12).replace("'", "")
            for c, rows in summary.meeting_rows.items()
        )
        return (
            f"The proof that no line will do: a weighted average of {first} "
            f"equals a weighted average of {second}."
        )
    if isinstance(found, Separable) and found.rule:
        answer = quoted(classes[found.rule.answer])
        return f"The proof: a training row is {answer} exactly when {_rule(found.rule)}."
    if isinstance(found, Separable):
        return "The separating hyperplanes are kept in data/boundary/findings.npz."
    return "No proof was found."


def _maps(summary: Summary) -> Iterator[Block]:
    yield Heading("Where each model draws the boundary")
    yield from _pictures(summary, "map", "class regions and rows")
    yield Paragraph(_map_caption(summary))
    extras = {
        "disagreement": "Where the models disagree",
        "proof": "The proof of separability or overlap",
    }
    yield Pictures({name: text for name, text in extras.items() if name in summary.figures})
    yield Paragraph(_proof(summary))
    if summary.maps.slice:
        across, up = summary.maps.slice.axes
        yield Heading(f"A slice through {across.name} and {up.name}", 3)
        yield from _pictures(summary, "slice", "a slice through two columns")
        yield Paragraph(
            "These two columns vary, in their own units, while every other is held at its median or "
            "commonest value. Real rows differ in those too, so they need not match the colour beneath them."
        )
    yield Replay()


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
        _score_row(MODELS[name].title, findings.cross_validation[name].score, sheet)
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
        f"decides the recommendation: a simpler model is preferred if it gives up less than "
        f"{findings.verdict.margin:.1%} and adds less than a tenth to the errors. "
        f"The others are on the {scored_on(summary.table)}."
    )
    if findings.scores[findings.verdict.lead].roc_auc is None:
        text += " ROC AUC is undefined, because those rows are all of one class."
    if findings.test_groups < np.sum(findings.scores[findings.verdict.lead].confusion):
        text += (
            f" Those rows come in {findings.test_groups:,} groups, and the intervals and the "
            "comparisons of pairs count groups, not rows."
        )
    yield Paragraph(text)
    yield Pictures(
        {
            "accuracy": "Accuracy with intervals",
            "reliability": "Stated probability against real frequency",
        }
    )
    yield Grid(
        ["Pair", "Only the first is right", "Only the second is right", "p (exact McNemar, Holm)"],
        [_paired_row(test) for test in findings.paired_tests],
    )


def _mistakes(summary: Summary) -> Iterator[Block]:
    classes = summary.classes
    counts = np.array([sheet.confusion for sheet in summary.findings.scores.values()])
    mistakes = counts.sum(axis=0) * ~np.eye(len(classes), dtype=bool)
    listed = min(np.count_nonzero(mistakes), MISTAKES_LISTED)
    commonest = np.argsort(-mistakes, axis=None, kind="stable")[:listed]
    rows = [
        [f"{classes[actual]} taken for {classes[called]}", *map(str, counts[:, actual, called])]
        for actual, called in zip(*np.unravel_index(commonest, mistakes.shape), strict=True)
    ]
    if rows:
        yield Grid(["Mistake", *_titles(summary)], rows, "The commonest mistakes")


def _errors(summary: Summary) -> Iterator[Block]:
    sheets, classes = list(summary.findings.scores.values()), summary.classes
    yield Heading("Errors")
    yield from _pictures(summary, "confusion", "confusion counts")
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
    text = "By class, each cell is precision / recall."
    if any(UNDEFINED in cell for row in cells for cell in row):
        text += f" A {UNDEFINED} is undefined: the model never predicts that class, or no scored row has it."
    yield Paragraph(text)
    yield from _mistakes(summary)


def _weight_row(entry: InputWeights, classes: list[str]) -> list[str]:
    weights = entry.by_class
    if len(classes) == 2:
        return [entry.input, f"{weights[1] - weights[0]:.3f}"]
    ends = np.argmax(weights), np.argmin(weights)
    return [entry.input, *(f"{classes[c]} ({weights[c]:.2f})" for c in ends)]


def _columns(summary: Summary) -> Iterator[Block]:
    findings, classes = summary.findings, summary.classes
    yield Heading("Which columns matter")
    yield Pictures({"importance": "Permutation importance by column"})
    yield Paragraph(
        f"Measured for {MODELS[findings.verdict.lead].phrase} on the {scored_on(summary.table)}. "
        "Columns that carry the same information can each look unimportant."
    )
    header = (
        [f"Weight toward {classes[1]}"] if len(classes) == 2 else ["Most toward", "Most against"]
    )
    yield Grid(
        ["Input", *header],
        [_weight_row(entry, classes) for entry in findings.weights],
        "The perceptron's largest weights, per unit of scaled input",
    )


def _tried_row(name: str, tried: Tried, measure: str) -> list[str]:
    fate = tried.fate if tried.converged else f"{tried.fate}, unconverged"
    folds = str(tried.folds or "sample")
    score = shown(tried.score, ".1%" if measure.endswith("accuracy") else ".4f")
    return [MODELS[name].title, _values(tried.choice), score, folds, fate]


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
    yield from _pictures(summary, "curve", "progress of training")
    yield from _pictures(summary, "search", "scores of the candidate settings")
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
    title = summary.title or f"{summary.table.file.name}: predicting {summary.label}"
    size = f"{summary.total_rows:,} rows, {summary.features:,} features, {len(summary.classes)} classes."
    return [
        Heading(title, 1),
        Paragraph(size),
        Heading("Verdict"),
        *verdict(summary),
        *_maps(summary),
        *_scores(summary),
        *_errors(summary),
        *threshold_section(summary),
        *_columns(summary),
        *_training(summary),
        *_notes(summary),
        *_settings(summary),
    ]
