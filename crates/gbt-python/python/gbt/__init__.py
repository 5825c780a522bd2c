"""Fast gradient-boosted trees."""

from gbt._adaboost import AdaBoostClassifier, AdaBoostRegressor
from gbt._custom import Loss, Metric
from gbt._cv import CrossValidation, cv
from gbt._diagnostics import Diagnostics
from gbt._estimators import Classifier, Ranker, Regressor
from gbt._files import File
from gbt._model import Model, PartialDependence, PermutationImportance, load
from gbt._native import version as __version__
from gbt._plots import (
    plot_importance,
    plot_learning_curves,
    plot_partial_dependence,
    plot_shap,
    plot_tree,
)
from gbt._report import Report, report
from gbt._sklearn import NotFittedError
from gbt._sources import train

__all__ = [
    "AdaBoostClassifier",
    "AdaBoostRegressor",
    "Classifier",
    "CrossValidation",
    "Diagnostics",
    "File",
    "Loss",
    "Metric",
    "Model",
    "NotFittedError",
    "PartialDependence",
    "PermutationImportance",
    "Ranker",
    "Regressor",
    "Report",
    "__version__",
    "cv",
    "load",
    "plot_importance",
    "plot_learning_curves",
    "plot_partial_dependence",
    "plot_shap",
    "plot_tree",
    "report",
    "train",
]
