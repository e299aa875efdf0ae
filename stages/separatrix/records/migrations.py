"""Files of format 1, read as today's records.

A workspace's encoding, rows, models, recommendation and novelty check carry over. What only its
report was made from does not need to: the report exists, and a new run replaces those files.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

Facts = dict[str, Any]
Arrays = Mapping[str, np.ndarray]

RARE_BELOW = 0.4  # of an average class's rows


def _dialect(stored: list[Any]) -> Facts:
    return dict(zip(("decimal", "day_first"), stored, strict=True))


def _part(side: str) -> Facts:
    named = {name: f"{side}/{name}" for name in ("x", "y", "row")}
    return named | {"groups": named["row"], "times": {}}


def _table(facts: Facts) -> Facts:
    stored = facts["recipe"]
    recipe = stored | {
        "features": facts["features"],
        "given": _dialect(stored["given"]),
        "dialects": {name: _dialect(dialect) for name, dialect in stored["dialects"].items()},
        # Blanks were not counted, and no share of them made a row unfamiliar.
        "forms": {name: {"blank_share": 1.0} for name in stored["names"]},
    }
    schema = {"recipe": recipe, "classes": facts["classes"], "fingerprint": facts["encoding"]}
    test = _part("test") if facts["test_rows"] else None
    return {"schema": schema, "train": _part("train"), "test": test}


def _kernel_machine(degree: int, arrays: Arrays) -> Facts:
    named = {name: f"model/{name}" for name in ("support", "coef", "owner", "bias", "centre")}
    numbers = {name: float(arrays[f"model/{name}"]) for name in ("gamma", "coef0")}
    return {"kind": "KernelMachine", "degree": degree} | named | numbers


def _scorer(form: Facts, arrays: Arrays) -> Facts:
    if form["kernel_degree"] is not None:
        return _kernel_machine(form["kernel_degree"], arrays)
    depth = sum(name.startswith("model/w") for name in arrays)
    if depth > 1:
        layers = [(f"model/w{i}", f"model/b{i}") for i in range(depth)]
        return {"kind": "Network", "layers": layers, "activation": form["activation"]}
    planes = {"weights": "model/w0", "bias": "model/b0"}
    if form["duels"]:
        return planes | {"kind": "PairPlanes", "classes": form["classes"]}
    return planes | {"kind": "Planes", "products": form["products"]}


def _model(facts: Facts, arrays: Arrays) -> Facts:
    classes = facts["form"]["classes"]
    model = {
        "kind": "Classifier",
        "scorer": _scorer(facts["form"], arrays),
        "order": facts["order"],
        "calibration": {"scale": facts["sharpness"], "intercepts": [0.0] * classes},
        "decision": {"weights": [1.0] * classes},
    }
    return {
        "fingerprint": facts["encoding"],
        "stamp": "",
        "model": model,
        "overstates_rare": facts["weighted"],
    }


def _findings(facts: Facts) -> Facts:
    counts = facts["class_rows"]
    advice = {
        "fingerprint": facts["encoding"],
        "recommended": facts["verdict"]["recommended"],
        "best": facts["verdict"]["best"],
        "costs": None,
        "stamps": {},
        "decisions": {},
        "params": {},
        "table_path": "",
        "table": None,
        "overstates_rare": min(counts) < RARE_BELOW * sum(counts) / len(counts),
    }
    return {"advice": advice}


def from_format_1(facts: Facts, arrays: Arrays) -> Facts:
    """The facts as format 2 has them. The arrays keep their names."""
    if "recipe" in facts:
        return _table(facts)
    if "form" in facts:
        return _model(facts, arrays)
    if "verdict" in facts:
        return _findings(facts)
    return {
        "machine": _kernel_machine(0, arrays),
        "low": "low",
        "high": "high",
        "made_of_rows": True,
    }
