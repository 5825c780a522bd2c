"""Fast gradient-boosted trees."""

from gbt._adaboost import AdaBoostClassifier, AdaBoostRegressor
from gbt._custom import Loss, Metric
from gbt._cv import CrossValidation, cv
from gbt._diagnostics import Diagnostics
from gbt._estimators import Classifier, NotFittedError, Ranker, Regressor
from gbt._model import Model, PartialDependence, PermutationImportance, load
from gbt._native import version as __version__
from gbt._training import train

__all__ = [
    "AdaBoostClassifier",
    "AdaBoostRegressor",
    "Classifier",
    "CrossValidation",
    "Diagnostics",
    "Loss",
    "Metric",
    "Model",
    "NotFittedError",
    "PartialDependence",
    "PermutationImportance",
    "Ranker",
    "Regressor",
    "__version__",
    "cv",
    "load",
    "train",
]
