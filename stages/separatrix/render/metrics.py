"""The content of `metrics.json`."""

from typing import Any

from separatrix.records.findings import ErrorSheet, Overlapping, ScoreSheet, Separable
from separatrix.records.summary import AnySummary, ClassSummary, NumberSummary

Figures = dict[str, float | None]


def _rounded(figures: Figures) -> Figures:
    return {key: None if value is None else round(value, 5) for key, value in figures.items()}


def _in_unit(value: float) -> float:
    """By significant digits, since the unit may be of any size."""
    return float(f"{value:.6g}")


def _on_test_rows(sheet: ScoreSheet | ErrorSheet, summary: AnySummary) -> Figures:
    if isinstance(sheet, ErrorSheet):
        errors: Figures = {"test_rmse": _in_unit(sheet.rmse), "test_mae": _in_unit(sheet.mae)}
        return errors | _rounded({"test_r2": sheet.r2, "test_coverage": sheet.coverage})
    scores = {
        "test_accuracy": sheet.accuracy,
        "test_balanced_accuracy": sheet.balanced_accuracy,
        "test_roc_auc": sheet.roc_auc,
        "test_log_loss": sheet.log_loss,
    }
    if isinstance(summary, ClassSummary) and summary.findings.costs:
        scores["test_cost"] = sheet.cost(summary.findings.costs)
    return _rounded(scores)


def _of_map(summary: AnySummary, model: str) -> Figures:
    if isinstance(summary, NumberSummary):
        return {"map_error": _in_unit(summary.map_errors[model])}
    fidelity = summary.maps.map[model].fidelity
    return _rounded({"map_agreement": fidelity.agreement, "map_error": fidelity.error})


def metrics(summary: AnySummary) -> dict[str, dict[str, Any]]:
    findings = summary.findings
    content: dict[str, dict[str, Any]] = {
        "data": {"rows": summary.total_rows, "features": summary.features}
    }
    for name, search in summary.searches.items():
        asked = search.metric in ("log_loss", "roc_auc")
        cv_score = search.score if asked else findings.cross_validation[name].score
        content[name] = {
            **_rounded({"cv_score": cv_score}),
            **_on_test_rows(findings.scores[name], summary),
            **_of_map(summary, name),
            "converged": search.status == "converged",
            "stop_reason": search.status,
        }
    if findings.reference and findings.tree_scores:
        content["reference"] = _rounded({"cv_score": findings.reference.score})
        content["reference"] |= _on_test_rows(findings.tree_scores, summary)
    content["verdict"] = {"recommended": findings.verdict.recommended}
    if isinstance(summary, ClassSummary):
        content["data"]["classes"] = len(summary.classes)
        answers = {Separable: True, Overlapping: False}
        content["verdict"]["linearly_separable"] = answers.get(type(summary.findings.separability))
    return content
