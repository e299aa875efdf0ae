"""Phrases that several parts of the report share."""

from separatrix.records.dataset import TableFacts
from separatrix.records.findings import Comparison, Interval

UNDEFINED = "–"


def scored_on(table: TableFacts) -> str:
    return "test rows" if table.test_rows else "training rows"


def metric_name(metric: str) -> str:
    if metric == "roc_auc":
        return "ROC AUC"
    return metric.replace("_weighted", "-weighted").replace("_", " ")


def shown(value: float | None, layout: str = ".1%") -> str:
    return UNDEFINED if value is None else format(value, layout)


def interval(ends: Interval) -> str:
    return f"{ends.low:.1%} to {ends.high:.1%}"


def points(comparison: Comparison) -> str:
    # Adding zero turns −0.0 into 0.0.
    gain, low, high = (round(100 * v, 1) + 0.0 for v in (comparison.gain, *comparison.interval))
    return f"{gain:.1f} points (95% interval {low:.1f} to {high:.1f})"
