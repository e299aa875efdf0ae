"""Stage: search the perceptron's settings, and fit the best on all the training rows."""

from separatrix.core.process import keep_off_gpu
from separatrix.core.settings import Common
from separatrix.models.perceptron.settings import PerceptronSettings
from separatrix.pipeline.stage import running
from separatrix.search.settings import SearchSettings

with running("train_perceptron") as params:
    settings = params.read(PerceptronSettings)
    search, common = params.read(SearchSettings), params.read(Common)
    keep_off_gpu()

    from separatrix.models.perceptron.family import PerceptronFamily
    from separatrix.pipeline.train import train_and_save

    train_and_save(PerceptronFamily(settings, common), search, common.seed)
