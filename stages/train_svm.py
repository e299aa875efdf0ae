"""Stage: search the support vector machine's settings, and fit the best on all the training rows."""

from separatrix.core.settings import Common
from separatrix.models.svm.settings import SvmSettings
from separatrix.pipeline.stage import running
from separatrix.search.settings import SearchSettings

with running("train_svm") as params:
    settings = params.read(SvmSettings)
    search, common = params.read(SearchSettings), params.read(Common)

    from separatrix.models.svm.family import SvmFamily
    from separatrix.pipeline.train import train_and_save

    train_and_save(SvmFamily(settings, common), search, common.seed)
