"""Stage: search the neural network's settings, and fit the best on all the training rows."""

from separatrix.core.process import keep_off_gpu
from separatrix.core.settings import Common
from separatrix.models.mlp.settings import MlpSettings
from separatrix.pipeline.stage import running
from separatrix.search.settings import SearchSettings

with running("train_mlp") as params:
    settings = params.read(MlpSettings)
    search, common = params.read(SearchSettings), params.read(Common)
    if settings.hidden == "auto":
        keep_off_gpu()

    from separatrix.models.mlp.family import MlpFamily
    from separatrix.pipeline.train import train_and_save

    train_and_save(MlpFamily(settings, common), search, common.seed)
