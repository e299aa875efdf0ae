"""The report's sections that are particular to a number: its maps, errors and scores."""

from collections.abc import Iterator

from separatrix.core.errors import quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import ErrorSheet
from separatrix.records.summary import NumberSummary
from separatrix.render.amounts import amount_of
from separatrix.render.document import Block, Bullets, Grid, Heading, PageOnly, Paragraph, Pictures
from separatrix.render.map_regions import SURFACES
from separatrix.render.map_section import HELD_STILL, plane_directions, slice_section
from separatrix.render.wording import UNDEFINED, by_model, model_title, scored_on, shown
from separatrix.tasks.spread import COVERAGE

SCORE_HEADER = (
    "Model",
    "Cross-validated",
    "MAE",
    "95% interval",
    "RMSE",
    "R²",
    "Coverage",
    "Width",
)
SCORE_TERMS = (
    "MAE is the average size of an error, in the label's own unit. Its interval takes rows, or "
    "groups of rows, to be independent.",
    "RMSE is the root of the average squared error, which counts large errors for more.",
    "R² is the share of the label's variation that is explained: 100% is perfect, and 0 is no "
    "better than these rows' own mean.",
    f"Coverage is the share of rows inside their range, which aims at {COVERAGE:.0%}; width is the "
    "median range's.",
)
LEARNED = (
    "A learned surface lays the rows out so that the colour under each is close to its prediction. "
    "It has no axes to read, and its distances and areas mean nothing. Rows are placed by their "
    "values and their predictions, never by their labels."
)
MISSED_ROWS = "[report.html](report.html) lists rows that lie outside their range."


def value_overview(summary: NumberSummary) -> list[Block]:
    """The first screen's picture."""
    lead = summary.findings.verdict.lead
    phrase = MODELS[lead].phrase
    if summary.traced:
        text = f"Dots are rows, the line is what {phrase} predicts, and the band is its range."
    else:
        text = (
            f"Dots are rows, coloured by their {quoted(summary.label)}. The colour behind them is "
            f"what {phrase} predicts there{f' when {HELD_STILL}' * bool(summary.maps.slice)}."
        )
    return [Pictures({"overview": f"What {phrase} predicts, over the rows"}), Paragraph(text)]


def _curves(summary: NumberSummary) -> Iterator[Block]:
    yield Paragraph(
        f"The line is each model's prediction, and the band its {COVERAGE:.0%} range. The SVM's "
        "tube is dashed: errors inside it cost nothing in training, so only the rows on or outside "
        "it, the support vectors, shape the curve."
    )
    yield from by_model(summary, "map", "the fitted curve, and the rows")


def _surfaces(summary: NumberSummary) -> Iterator[Block]:
    maps = summary.maps
    kinds = {view.kind for view in maps.map.values()}
    yield Paragraph(
        "Every pixel is the scored model's prediction at a real input, and every dot has the colour "
        "of its row's true value, so a dot that stands out is an error. The colour turns grey where "
        "inputs are unlike the training rows."
    )
    if maps.slice:
        yield from slice_section(summary)
        yield Heading("All the columns at once", 3)
    if "learned" in kinds:
        yield Paragraph(LEARNED)
    yield from by_model(summary, "map", "predicted values and rows")
    if "plane" in kinds:
        directions = " ".join(plane_directions(maps.map))
        yield Paragraph(f"A flat plane is a tilted cut through all the columns. {directions}")
    yield Paragraph(
        "Map error checks the maps, not the models: it is the average gap between a drawn row's "
        "prediction and the value at its pixel."
    )
    rows = [
        [MODELS[name].title, SURFACES[view.kind], amount_of(summary.map_errors[name])]
        for name, view in maps.map.items()
    ]
    yield Grid(["Map", "Surface", "Map error"], rows)


def surfaces_section(summary: NumberSummary) -> Iterator[Block]:
    yield Heading("What each model predicts")
    yield from (_curves if summary.traced else _surfaces)(summary)
    if summary.maps.drawn_rows < summary.total_rows:
        drawn, total = summary.maps.drawn_rows, summary.total_rows
        yield Paragraph(f"A sample of {drawn:,} of the {total:,} rows is drawn.")


def residuals_section(summary: NumberSummary) -> Iterator[Block]:
    yield Heading("Errors")
    yield Paragraph(
        f"Each dot is one of the {scored_on(summary.table)}. A perfect model would put them all on "
        "the dashed line."
    )
    yield from by_model(summary, "predicted", "predicted against actual")
    yield Paragraph(
        "A residual is the true value less the prediction. A bend among them is a pattern that the "
        "model missed; a funnel means that some predictions are less sure than others."
    )
    yield from by_model(summary, "residuals", "residuals against the prediction")
    yield PageOnly("wrong_rows", MISSED_ROWS)


def _score_row(title: str, cross_validated: float | None, sheet: ErrorSheet) -> list[str]:
    return [
        title,
        shown(cross_validated),
        amount_of(sheet.mae),
        " to ".join(amount_of(end, sheet.mae) for end in sheet.interval),
        amount_of(sheet.rmse),
        shown(sheet.r2),
        shown(sheet.coverage),
        UNDEFINED if sheet.width is None else amount_of(sheet.width),
    ]


def error_scores_section(summary: NumberSummary) -> Iterator[Block]:
    findings = summary.findings
    rows = [
        _score_row(model_title(findings, name), findings.cross_validation[name].score, sheet)
        for name, sheet in findings.scores.items()
    ]
    if findings.reference and findings.tree_scores:
        rows.append(_score_row("Boosted trees", findings.reference.score, findings.tree_scores))
    rows.append(_score_row("The mean", findings.verdict.guessing, findings.guessing))
    if findings.last_value:
        rows.append(_score_row("The last value", None, findings.last_value))
    yield Heading("Scores")
    yield Grid(SCORE_HEADER, rows)
    yield Paragraph(
        "The first column is R² on the training rows' folds, and alone decides the recommendation. "
        f"The others are on the {scored_on(summary.table)}."
    )
    yield Bullets(SCORE_TERMS)
