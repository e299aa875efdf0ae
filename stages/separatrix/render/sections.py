"""The report's content, section by section."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from separatrix.core.errors import isolated, quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.summary import AnySummary, ClassSummary
from separatrix.records.training import FitFacts, Tried
from separatrix.render.class_sections import errors_section, scores_section
from separatrix.render.comparison import comparison_section
from separatrix.render.costs import threshold_section
from separatrix.render.document import (
    Block,
    Bullets,
    Grid,
    Heading,
    Paragraph,
    SideBySide,
)
from separatrix.render.drivers import columns_section
from separatrix.render.map_section import maps_section, overview
from separatrix.render.notes import sentence
from separatrix.render.number_sections import (
    error_scores_section,
    residuals_section,
    surfaces_section,
    value_overview,
)
from separatrix.render.terms import terms
from separatrix.render.verdict import verdict
from separatrix.render.wording import (
    by_model,
    metric_name,
    shown,
)


def _values(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{k} {v:g}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items()
    )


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


def _final_fits(summary: AnySummary) -> Iterator[Block]:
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
            yield Paragraph(
                f"With more training rows than {name}.max_exact_rows allows, "
                f"{MODELS[name].phrase}'s kernel is a low-rank approximation (rank {search.fit.rank}), "
                "built from an exact fit on a sample and refitted on all the rows by the linear solver."
            )


def _training(summary: AnySummary) -> Iterator[Block]:
    yield Heading("Training and search")
    yield from _final_fits(summary)
    yield Paragraph(
        f"Training lowers the loss, a measure of how wrong a model's {terms(summary).answers} are, and has "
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


def _split(summary: AnySummary) -> str:
    table = summary.table
    text = f"Training rows: {table.train_rows:,}. Test rows: {table.test_rows:,}"
    if not table.test_rows:
        return f"{text}."
    if table.test_file:
        return f"{text}, from {table.test_file.name}."
    how = {
        None: "at random" + " within each class" * isinstance(summary, ClassSummary),
        "group": f"by whole groups of {quoted(table.split_column)}",
        "time": f"as the latest by {quoted(table.split_column)}",
    }
    return f"{text}, held out {how[table.split_by]}."


def _notes(summary: AnySummary) -> Iterator[Block]:
    facts = [_split(summary)]
    if isinstance(summary, ClassSummary):
        counts = zip(summary.classes, summary.findings.class_rows, strict=True)
        sizes = ", ".join(f"{quoted(name)} {count:,}" for name, count in counts)
        facts.append(f"Training rows by class: {sizes}.")
    yield Heading("Notes on the data")
    yield Bullets([*facts, *map(sentence, summary.table.notes)])


def _settings(summary: AnySummary) -> Iterator[Block]:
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


def document(summary: AnySummary) -> list[Block]:
    title = (
        summary.title
        or f"{isolated(summary.table.file.name)}: predicting {isolated(summary.label)}"
    )
    size = f"{summary.total_rows:,} rows, {summary.features:,} features"
    if isinstance(summary, ClassSummary):
        size += f", {len(summary.classes)} classes"
        picture, maps, scores = overview(summary), maps_section(summary), scores_section(summary)
        errors = [*errors_section(summary), *threshold_section(summary)]
    else:
        picture, maps = value_overview(summary), surfaces_section(summary)
        errors, scores = list(residuals_section(summary)), error_scores_section(summary)
    return [
        Heading(title, 1),
        Paragraph(f"{size}."),
        Heading("Verdict"),
        SideBySide(verdict(summary), picture),
        *maps,
        *columns_section(summary),
        *errors,
        *comparison_section(summary),
        *scores,
        *_training(summary),
        *_notes(summary),
        *_settings(summary),
    ]
