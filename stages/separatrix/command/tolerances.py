"""How far a rebuilt report may differ from the committed one.

Another processor rounds differently, and a network's training magnifies that. Where the rebuilt
models are identical to the recorded ones there is no such excuse, and every fact must be equal.
"""

import json
import math
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import msgspec

from separatrix.command.difference import Difference
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import ErrorSheet, ScoreSheet
from separatrix.records.summary import AnySummary, NumberSummary

SCORE = 0.02  # or this many scored rows, whichever is more
SCORE_ROWS = 2.5
WANDERING_ERRORS = 2  # standard errors, for a fit that elsewhere takes another path altogether
FIGURE = 0.05  # mean change in a thumbnail's colours, out of 1
LEARNED_FIGURE = 0.15
ABSENT = "absent"


class Allowance(NamedTuple):
    times: float  # a score's tolerance
    at_least: float = 0.0
    in_unit: bool = False  # for a number: in deviations of the target


EQUAL = Allowance(0)
# Outside these fields, every fact must be equal.
FROM_THE_FITS = ("searches", "losses", "findings", "meeting_rows", "maps", "map_errors")
# Within them, only these are compared. Which candidate was dropped, which column comes ninth, or
# which of two level models is on top, can turn on a single row.
COMPARED = {
    "searches.*.status": EQUAL,
    "findings.metric": EQUAL,
    "findings.class_rows.*": EQUAL,
    "findings.guessing.*": EQUAL,
    "findings.separability.*": EQUAL,
    "findings.verdict.recommended": EQUAL,
    "findings.verdict.curve.comparison.gain": Allowance(2),
    "findings.cross_validation.*.score": Allowance(1),
    "findings.scores.*accuracy": Allowance(1),
    "findings.scores.*.interval.*": Allowance(1.5, in_unit=True),
    "findings.scores.*.mae": Allowance(1, in_unit=True),
    "findings.scores.*.rmse": Allowance(1.5, in_unit=True),
    "findings.scores.*.r2": Allowance(2),
    "findings.scores.*.coverage": Allowance(2),
    "findings.scores.*.roc_auc": Allowance(2),
    "maps.map.*.fidelity.*": Allowance(1, at_least=0.06),
}


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        yield path, value
        return
    for key, item in value.items():
        yield from _leaves(item, f"{path}.{key}" if path else key)


def facts(summary: AnySummary) -> dict[str, Any]:
    """Each number, text and flag, by a path such as findings.scores.svm.accuracy."""
    return dict(_leaves(msgspec.to_builtins(summary), ""))


def _share_right(sheet: ScoreSheet | ErrorSheet) -> float:
    return sheet.accuracy if isinstance(sheet, ScoreSheet) else max(sheet.r2 or 0, 0)


def _score_tolerance(summary: AnySummary, path: str) -> float:
    """For the model that the path names, or else for the least steady of them."""
    scores = summary.findings.scores
    tolerance = 0.0
    for name in [part for part in path.split(".") if part in scores] or scores:
        rows, right = sum(map(sum, scores[name].confusion)), _share_right(scores[name])
        tolerance = max(tolerance, SCORE, SCORE_ROWS / rows)
        if not (name in MODELS and MODELS[name].convex):
            tolerance = max(tolerance, WANDERING_ERRORS * math.sqrt(right * (1 - right) / rows))
    return tolerance


def _excused(path: str, old: Any, new: Any, rebuilt: AnySummary) -> bool:
    if path.split(".")[0] not in FROM_THE_FITS:
        return False
    allowance = next((COMPARED[p] for p in COMPARED if fnmatchcase(path, p)), None)
    if allowance is None:
        return True
    if not (isinstance(old, float) and isinstance(new, float)):
        return False
    allowed = max(allowance.times * _score_tolerance(rebuilt, path), allowance.at_least)
    if allowance.in_unit and isinstance(rebuilt, NumberSummary):
        allowed *= rebuilt.findings.deviation
    return math.isclose(old, new, abs_tol=allowed)


def compare_summaries(
    committed: AnySummary, rebuilt: AnySummary, exact: bool
) -> Iterator[Difference]:
    before, after = facts(committed), facts(rebuilt)
    for path in before | after:
        old, new = before.get(path, ABSENT), after.get(path, ABSENT)
        if old != new and (exact or not _excused(path, old, new, rebuilt)):
            yield Difference(path, json.dumps(old), json.dumps(new))


def figure_tolerance(name: str, committed: AnySummary, rebuilt: AnySummary, exact: bool) -> float:
    if exact:
        return FIGURE / 10
    views = [*committed.maps.map.values(), *rebuilt.maps.map.values()]
    learned = any(view.kind == "learned" for view in views)
    is_map = name.startswith(("map_", "slice_", "disagreement", "overview"))
    return LEARNED_FIGURE if learned and is_map else FIGURE
