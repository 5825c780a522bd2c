"""Fast gradient-boosted trees."""

from gbt._estimators import Classifier, NotFittedError, Regressor
from gbt._model import Model, load
from gbt._native import version as __version__
from gbt._training import train

__all__ = ["Classifier", "Model", "NotFittedError", "Regressor", "__version__", "load", "train"]
