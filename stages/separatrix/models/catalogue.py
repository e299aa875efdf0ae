"""The one list of models, in the order in which reports show them."""

from separatrix.models.mlp.settings import ENTRY as MLP
from separatrix.models.perceptron.settings import ENTRY as PERCEPTRON
from separatrix.models.svm.settings import ENTRY as SVM

MODELS = {entry.settings.KEY: entry for entry in (PERCEPTRON, MLP, SVM)}
