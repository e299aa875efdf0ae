"""Can a line separate these classes, which classifier should I use, and where is its boundary?"""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a stage imports, and depends on, only what it needs.
_HOMES = {
    "Perceptron": "api.classifiers",
    "MLP": "api.classifiers",
    "SVM": "api.classifiers",
    "PerceptronRegressor": "api.regressors",
    "MLPRegressor": "api.regressors",
    "SVR": "api.regressors",
    "OneClassSVM": "api.unlabelled",
    "SupportVectorClustering": "api.unlabelled",
    "plot_boundary": "api.plotting",
    "analyze": "api.analysis",
    "load": "api.predictor",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'separatrix' has no attribute {name!r}")
    return getattr(import_module(f"separatrix.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
