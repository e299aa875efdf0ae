"""Phrases that several parts of the report share."""

from collections.abc import Iterator

from separatrix.models.catalogue import MODELS
from separatrix.records.dataset import TableFacts
from separatrix.records.findings import Comparison, Findings, Interval
from separatrix.records.summary import Summary
from separatrix.render.document import Pictures

UNDEFINED = "–"
NOT_HELD_OUT = (
    "No rows were held out: these are the rows it trained on, so expect less on new ones."
)
METRIC_NAMES = {"roc_auc": "ROC AUC", "r2": "R²"}
# For a model that readers take to be straight, what bends it.
BENT_BY = {"perceptron": "squares and products of the columns"}


def scored_on(table: TableFacts) -> str:
    return "test rows" if table.test_rows else "training rows"


def share_of_rows(count: int, table: TableFacts) -> str:
    total = table.test_rows or table.train_rows
    return f"{count:,} of {total:,} {scored_on(table)} ({count / total:.1%})"


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric.replace("_weighted", "-weighted").replace("_", " "))


def shown(value: float | None, layout: str = ".1%") -> str:
    return UNDEFINED if value is None else format(value, f"z{layout}")


def interval(ends: Interval) -> str:
    return f"{ends.low:.1%} to {ends.high:.1%}"


def signed_points(share: float) -> str:
    # Adding zero turns −0.0 into 0.0.
    return f"{round(100 * share, 1) + 0.0:.1f}"


def points(comparison: Comparison) -> str:
    gain, low, high = map(signed_points, (comparison.gain, *comparison.interval))
    return f"{gain} points (95% interval {low} to {high})"


def bent_by(findings: Findings, name: str) -> str | None:
    return None if findings.straight[name] else BENT_BY.get(name)


def model_phrase(findings: Findings, name: str) -> str:
    bend = bent_by(findings, name)
    return MODELS[name].phrase + (f" with {bend}" if bend else "")


def model_title(findings: Findings, name: str) -> str:
    return MODELS[name].title + (", curved" if bent_by(findings, name) else "")


def by_model(summary: Summary, prefix: str, what: str) -> Iterator[Pictures]:
    """Each model's figure of one kind, side by side."""
    described = {f"{prefix}_{name}": f"{entry.title}: {what}" for name, entry in MODELS.items()}
    if drawn := {name: text for name, text in described.items() if name in summary.figures}:
        yield Pictures(drawn)
