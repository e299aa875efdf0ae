"""Stage: score boosted trees on the same folds, as a yardstick for the models."""

from separatrix.assess.settings import ReferenceSettings
from separatrix.core.settings import Common
from separatrix.pipeline.stage import running
from separatrix.search.settings import SearchSettings

with running("reference") as params:
    for section in Common, SearchSettings, ReferenceSettings:
        params.read(section)

    from separatrix.pipeline.reference import reference_and_save

    reference_and_save(params)
