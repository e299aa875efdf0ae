"""The boundary stage: judge the trained models, and map them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from separatrix.assess.costs import costs_by_class
from separatrix.assess.familiarity import Familiarity
from separatrix.assess.findings import Judged, judge_models
from separatrix.assess.one_class import fit_familiarity
from separatrix.assess.settings import DecisionSettings, VerdictSettings
from separatrix.boundary.maps import make_maps
from separatrix.boundary.settings import BoundarySettings
from separatrix.core.errors import InputError
from separatrix.core.files import replacing
from separatrix.core.progress import progress
from separatrix.core.settings import Common, Params
from separatrix.encoding.settings import DataSettings
from separatrix.models.catalogue import MODELS
from separatrix.models.common.trained import Trained
from separatrix.models.saved import load_model
from separatrix.records import store
from separatrix.records.dataset import Dataset
from separatrix.records.findings import Advice, Assessment, ClassFindings
from separatrix.records.maps import Maps
from separatrix.records.training import Reference
from separatrix.render import predictions
from separatrix.tasks.regression import Regression

WRITTEN_ROWS = 10_000


class Mapped(NamedTuple):
    assessment: Assessment
    familiarity: Familiarity
    maps: Maps
    judged: Judged


def _with_costs(
    trained: Trained[Any], given: Mapping[Any, float], dataset: Dataset
) -> Trained[Any]:
    if isinstance(trained.task, Regression):
        raise InputError(
            "decision.costs is for classes, but the label is a number. Set it to null."
        )
    task = trained.task.with_costs(costs_by_class(given, dataset.classes))
    model = replace(trained.model, decision=task.decision(dataset.train.y))
    return replace(trained, task=task, model=model)


def judge_and_map(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    reference: Reference,
    params: Params,
) -> Mapped:
    verdict, boundary = params.read(VerdictSettings), params.read(BoundarySettings)
    seed = params.read(Common).seed
    if given := params.read(DecisionSettings).costs:
        trained = {name: _with_costs(each, given, dataset) for name, each in trained.items()}
    with progress("scoring"):
        judged = judge_models(dataset, trained, reference.trees, verdict, seed)
        familiarity = fit_familiarity(dataset.train.x, dataset.features, seed)
    with progress("mapping"):
        maps = make_maps(dataset, trained, judged, familiarity, boundary, seed)
    of_classes = judged.findings if isinstance(judged.findings, ClassFindings) else None
    advice = Advice(
        dataset.schema.fingerprint,
        judged.findings.verdict.recommended,
        best=judged.findings.verdict.best,
        costs=of_classes.costs if of_classes else None,
        stamps={name: each.stamp for name, each in trained.items()},
        decisions=of_classes.decisions if of_classes else {},
        params={
            key: text for key, text in params.written().items() if not key.startswith("boundary.")
        },
        table_path=params.read(DataSettings).path,
        table=dataset.facts.file,
    )
    return Mapped(Assessment(advice, judged.findings, judged.proof), familiarity, maps, judged)


def _write_test_predictions(dataset: Dataset, judged: Judged) -> None:
    """Enough to recount every score, in the file's order."""
    test, classes = dataset.scored, predictions.text_cells(dataset.classes)
    header = ["row", "group", "actual"]
    for name, tested in judged.tested.items():
        header += [f"{name}_{column}" for column in ("prediction", *tested.details)]
    groups = np.unique(test.groups, return_inverse=True)[1] + 1
    answer_cells = classes.take if dataset.classes else predictions.number_cells
    with replacing(store.TEST_PREDICTIONS) as file:
        file.write(predictions.header_line(header))
        for start in range(0, len(test.y), WRITTEN_ROWS):
            rows = slice(start, start + WRITTEN_ROWS)
            columns = [*map(predictions.number_cells, (test.row[rows], groups[rows]))]
            columns.append(answer_cells(test.y[rows]))
            for tested in judged.tested.values():
                columns.append(answer_cells(tested.predicted[rows]))
                columns += (predictions.number_cells(c[rows]) for c in tested.details.values())
            file.write(predictions.lines(columns))


def map_and_save(params: Params) -> None:
    dataset = store.load(store.PREPARED, Dataset)
    fingerprint = dataset.schema.fingerprint
    trained = {name: load_model(Path(), name, Trained, fingerprint) for name in MODELS}
    mapped = judge_and_map(dataset, trained, store.load(store.REFERENCE, Reference), params)
    _write_test_predictions(dataset, mapped.judged)
    store.save(store.FAMILIARITY, mapped.familiarity)
    store.save(store.MAPS, mapped.maps)
    store.save(store.FINDINGS, mapped.assessment, unprefixed="proof")
