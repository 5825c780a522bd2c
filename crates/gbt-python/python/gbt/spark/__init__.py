"""Spark ML estimators that train one model on many workers. They need the `spark` extra."""

from gbt.spark._estimators import Classifier, Ranker, Regressor
from gbt.spark._models import ClassifierModel, RankerModel, RegressorModel

__all__ = ["Classifier", "ClassifierModel", "Ranker", "RankerModel", "Regressor", "RegressorModel"]
