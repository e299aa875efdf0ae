"""Stage: judge the models, and map where each draws its boundary."""

from separatrix.assess.settings import DecisionSettings, VerdictSettings
from separatrix.boundary.settings import BoundarySettings
from separatrix.core.process import keep_off_gpu
from separatrix.core.settings import Common
from separatrix.pipeline.stage import running

with running("boundary") as params:
    for section in Common, DecisionSettings, VerdictSettings, BoundarySettings:
        params.read(section)
    keep_off_gpu()

    from separatrix.pipeline.boundary import map_and_save

    map_and_save(params)
