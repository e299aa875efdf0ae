"""Stage: search the support vector machine's settings, and fit the best on all the training rows."""

from separatrix.core.process import keep_off_gpu
from separatrix.core.settings import Common
from separatrix.models.svm.settings import SvmSettings
from separatrix.pipeline.stage import running
from separatrix.search.settings import SearchSettings

GPU_FROM_ROWS = 30_000  # with fewer, the cores end the search before a GPU would have compiled

with running("train_svm") as params:
    settings = params.read(SvmSettings)
    search, common = params.read(SearchSettings), params.read(Common)

    from separatrix.records import store
    from separatrix.records.dataset import TableFacts

    if store.load(store.PREPARED, TableFacts, "facts").train_rows < GPU_FROM_ROWS:
        keep_off_gpu()

    from separatrix.models.svm.family import SvmFamily
    from separatrix.pipeline.train import train_and_save

    train_and_save(SvmFamily(settings, common), search, common.seed)
