"""The reference stage: what boosted trees score on the same folds and test rows."""

import numpy as np

from separatrix.assess.settings import ReferenceSettings
from separatrix.core.progress import progress
from separatrix.core.settings import Common, Params
from separatrix.records import store
from separatrix.records.dataset import Dataset
from separatrix.records.training import Reference
from separatrix.search.folds import make_folds
from separatrix.search.settings import SearchSettings


def reference(dataset: Dataset, params: Params) -> Reference:
    if not params.read(ReferenceSettings).enabled:
        return Reference(None)
    from separatrix.assess.trees import score_trees

    rng = np.random.default_rng([params.read(Common).seed, 1])
    folds = make_folds(dataset.train, dataset.facts.split_by, params.read(SearchSettings), rng)
    with progress("boosted trees"):
        return Reference(score_trees(dataset, folds))


def reference_and_save(params: Params) -> None:
    store.save(store.REFERENCE, reference(store.load(store.PREPARED, Dataset), params))
