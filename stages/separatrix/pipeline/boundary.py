"""The boundary stage: judge the trained models, and map them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from separatrix.assess.familiarity import Familiarity
from separatrix.assess.findings import judge_models
from separatrix.assess.one_class import fit_familiarity
from separatrix.assess.settings import VerdictSettings
from separatrix.boundary.maps import make_maps
from separatrix.boundary.settings import BoundarySettings
from separatrix.core.progress import progress
from separatrix.core.settings import Common, Params
from separatrix.models.catalogue import MODELS
from separatrix.models.common.classifier import Trained
from separatrix.models.saved import load_model
from separatrix.records import store
from separatrix.records.dataset import Dataset
from separatrix.records.findings import Advice, Assessment
from separatrix.records.maps import Maps


class Mapped(NamedTuple):
    assessment: Assessment
    familiarity: Familiarity
    maps: Maps


def judge_and_map(
    dataset: Dataset,
    trained: Mapping[str, Trained[Any]],
    params: Params,
) -> Mapped:
    verdict, boundary = params.read(VerdictSettings), params.read(BoundarySettings)
    seed = params.read(Common).seed
    with progress("scoring"):
        judged = judge_models(dataset, trained, verdict, seed)
        familiarity = fit_familiarity(dataset.train.x, dataset.features, seed)
    with progress("mapping"):
        maps = make_maps(dataset, trained, judged, familiarity, boundary, seed)
    advice = Advice(
        dataset.schema.fingerprint,
        judged.findings.verdict.recommended,
        stamps={name: each.stamp for name, each in trained.items()},
        params={key: value for key, value in params.given.items() if key != boundary.KEY},
        table=dataset.facts.file,
    )
    return Mapped(Assessment(advice, judged.findings, judged.proof), familiarity, maps)


def map_and_save(params: Params) -> None:
    dataset = store.load(store.PREPARED, Dataset)
    fingerprint = dataset.schema.fingerprint
    trained = {name: load_model(Path(), name, Trained, fingerprint) for name in MODELS}
    mapped = judge_and_map(dataset, trained, params)
    store.save(store.FAMILIARITY, mapped.familiarity)
    store.save(store.MAPS, mapped.maps)
    store.save(store.FINDINGS, mapped.assessment, unprefixed="proof")
