"""The small JSON files behind `dvc metrics` and `dvc plots`."""

from typing import Any

import numpy as np

from separatrix.core.files import to_json
from separatrix.render.results import Results


def metrics(results: Results) -> str:
    findings = results.findings
    sizes = {
        "rows": results.total_rows,
        "features": len(results.features),
        "classes": len(results.classes),
    }
    content: dict[str, Any] = {"data": sizes}
    for name, facts in results.searches.items():
        content[name] = {
            "cv_score": round(facts["cv_score"], 5),
            "test_accuracy": round(findings["scores"][name]["accuracy"], 5),
            "test_balanced_accuracy": round(findings["scores"][name]["balanced_accuracy"], 5),
            "map_agreement": round(results.maps["map"]["agreement"][name], 5),
            "converged": facts["status"] == "converged",
            "stop_reason": facts["status"],
        }
    content["verdict"] = {
        "recommended": findings["verdict"]["recommended"],
        "linearly_separable": findings["separability"]["separable"],
    }
    return to_json(content, indent=2) + "\n"


def _records(records: list[dict[str, Any]]) -> str:
    """One record a line, which keeps a git diff readable."""
    return "[\n" + ",\n".join(map(to_json, records)) + "\n]\n"


def plot_data(results: Results) -> dict[str, str]:
    """JSON and not CSV, so that no class name can be taken for a formula."""
    content, classes = {}, results.classes
    for name, sheet in results.findings["scores"].items():
        counts = np.array(sheet["confusion"])
        cells = zip(*np.nonzero(counts + (len(classes) <= 12)), strict=True)
        content[f"confusion_{name}"] = _records(
            [
                {"actual": classes[a], "predicted": classes[b], "rows": counts[a, b]}
                for a, b in cells
            ]
        )
        curve = results.curves[name]
        if "loss" in curve:
            series = zip(curve["step"], curve["loss"], curve["accuracy"], strict=True)
            content[f"curve_{name}"] = _records(
                [
                    {"step": s, "loss": round(float(v), 5), "accuracy": round(float(a), 5)}
                    for s, v, a in series
                ]
            )
    return content
