"""The report's maps, and what each kind can and cannot show."""

from collections.abc import Iterator

from separatrix.core.errors import isolated, listing, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Rule, Separable
from separatrix.records.maps import Axis, ViewFacts
from separatrix.records.summary import ClassSummary, Summary
from separatrix.render.document import Block, Grid, Heading, PageOnly, Paragraph, Pictures
from separatrix.render.map_regions import SURFACES
from separatrix.render.wording import by_model, scored_on, share_of_rows

VERBS = {True: "rises", False: "falls", None: "changes"}
HELD_STILL = "the other columns are held at typical values"
PLANE = (
    "A flat plane is a tilted cut through all the columns. On it a straight boundary stays straight, "
    "apart from steps where a category changes."
)
LEARNED = (
    "A learned surface shows how sure its model is of each row and which classes it mixes up; it has "
    "no axes to read, its distances and areas mean nothing, and it bends straight boundaries. Rows are "
    "placed by their values and by the model's probabilities, never by their labels."
)
REPLAY = "In [report.html](report.html), each model's training can be replayed, and points show their rows."


def overview(summary: ClassSummary) -> list[Block]:
    """The first screen's picture."""
    lead = summary.findings.verdict.lead
    phrase = MODELS[lead].phrase
    text = f"Dots are rows, and the colour behind them is what {phrase} answers there"
    if summary.maps.slice_tells(lead):
        text += f" when {HELD_STILL}"
    elif summary.maps.slice:
        text += ". No two columns are enough to show that, so this map blends them all"
    text += ". Faint colour is doubt; × is a row that it gets wrong."
    if summary.maps.drawn_rows < summary.total_rows:
        text += " This sample of the rows favours wrong ones."
    return [Pictures({"overview": f"What {phrase} answers, over the rows"}), Paragraph(text)]


def _how_to_read(summary: ClassSummary) -> str:
    maps = summary.maps
    text = (
        "Every pixel is the scored model's answer at a real input. The colour is strong where the "
        "model is sure and faint near its boundary, and it turns grey where inputs are unlike the "
        "training rows. Rows at the very same place make a larger dot, with their count beside it; "
        "along a category, rows are strewn at random so that each can be seen."
    )
    if maps.drawn_rows < summary.total_rows:
        text += (
            f" A sample of {maps.drawn_rows:,} of the {summary.total_rows:,} rows is drawn. It takes "
            f"wrong {scored_on(summary.table)} first, so errors look commoner than they are."
        )
    if maps.outside_rows:
        text += f" Rows that lie too far out to be drawn: {maps.outside_rows:,}."
    return text


def slice_section(summary: Summary) -> Iterator[Block]:
    facts = summary.maps.slice[summary.findings.verdict.lead]
    across, up = (isolated(axis.name or "") for axis in facts.axes)
    yield Heading(f"A slice through {across} and {up}", 3)
    yield from by_model(summary, "slice", "a slice through two columns")
    yield Paragraph(
        f"These two columns vary, in their own units, while {HELD_STILL}: the median, or the "
        "commonest. Real rows differ in those too, so they need not match the colour beneath them."
    )


def _directions(view: ViewFacts) -> str:
    def changes(axis: Axis) -> str:
        return ", ".join(f"{quoted(change.name)} {VERBS[change.rises]}" for change in axis.changes)

    across, up = view.axes
    return f"left to right, {changes(across)}; bottom to top, {changes(up)}."


def plane_directions(views: dict[str, ViewFacts]) -> Iterator[str]:
    """What the axes stand for: once if the models share them, or else for each."""
    directions = {name: _directions(view) for name, view in views.items() if view.kind == "plane"}
    if len(directions) == len(views) and len(set(directions.values())) == 1:
        yield f"From {directions.popitem()[1]}"
    else:
        yield from (f"For {MODELS[name].phrase}, from {text}" for name, text in directions.items())


def _fidelity(summary: ClassSummary) -> Iterator[Block]:
    rows = [
        [
            MODELS[name].title,
            SURFACES[view.kind],
            f"{view.fidelity.agreement:.1%}",
            f"{view.fidelity.error:.3f}",
        ]
        for name, view in summary.maps.map.items()
    ]
    yield Paragraph(
        f"Two figures check the maps, not the models, on {summary.maps.judged_rows:,} "
        f"{scored_on(summary.table)}. Map agreement is the share whose pixel shows the class that the "
        "model predicts for the row itself; the others are marked as misplaced. Map error is the "
        "average gap between the model's probability for that class at the row and at its pixel."
    )
    yield Grid(["Map", "Surface", "Map agreement", "Map error"], rows)


def _whole(summary: ClassSummary) -> Iterator[Block]:
    views = summary.maps.map
    kinds = {view.kind for view in views.values()}
    if summary.maps.slice:
        yield Heading("All the columns at once", 3)
    if "columns" in kinds:
        yield Paragraph("The axes are the table's own columns, in their own units.")
    if "learned" in kinds:
        yield Paragraph(LEARNED)
    yield from by_model(summary, "map", "class regions and rows")
    if "plane" in kinds:
        yield Paragraph(" ".join([PLANE, *plane_directions(views)]))
    yield from _fidelity(summary)


def _rule(rule: Rule) -> str:
    def in_full(number: float) -> str:
        return repr(number).removesuffix(".0")

    terms = (
        f"{'−' if w < 0 else '+'} {in_full(abs(w))} × {isolated(name)}"
        for name, w in rule.weights.items()
    )
    return f"{' '.join(terms).removeprefix('+ ')} > {in_full(rule.level)}"


def _proof(summary: ClassSummary) -> str:
    found, classes = summary.findings.separability, summary.classes
    if summary.meeting_rows:
        first, second = (
            f"{quoted(classes[c])} rows " + listing(rows, 12).replace("'", "")
            for c, rows in summary.meeting_rows.items()
        )
        return (
            f"The proof that no line will do: a weighted average of {first} "
            f"equals a weighted average of {second}, and no line has one point on both its sides."
        )
    if isinstance(found, Separable) and found.rule:
        answer = quoted(classes[found.rule.answer])
        return f"The proof: a training row is {answer} exactly when {_rule(found.rule)}."
    if isinstance(found, Separable):
        return "The separating hyperplanes are kept in data/boundary/findings.npz."
    return "No proof was found."


def maps_section(summary: ClassSummary) -> Iterator[Block]:
    yield Heading("Where each model draws the boundary")
    yield Paragraph(_how_to_read(summary))
    if summary.maps.slice:
        yield from slice_section(summary)
    yield from _whole(summary)
    yield Heading("Where they disagree, and whether a line will do", 3)
    disputed = share_of_rows(summary.maps.disputed_rows, summary.table)
    yield Paragraph(f"The models disagree on {disputed}.")
    extras = {
        "disagreement": "Where the models disagree",
        "proof": "The proof of separability or overlap",
    }
    yield Pictures({name: text for name, text in extras.items() if name in summary.figures})
    yield Paragraph(_proof(summary))
    yield PageOnly("replay", REPLAY)
