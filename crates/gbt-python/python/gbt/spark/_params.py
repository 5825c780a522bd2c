"""Spark ML's `Param`s: the columns, and one for each of gbt's parameters."""

import os
import re
from typing import Any, TypeVar

from pyspark.ml.param import Param, Params

from gbt import _files, _params

Self = TypeVar("Self", bound="Columns")


def param(name: str, doc: str) -> Any:
    return Param(Params._dummy(), name, doc, _plain)


def _plain(value: Any) -> Any:
    """Spark saves parameters as JSON, which has no paths and none of NumPy's types."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


class Columns(Params):
    """What an estimator and its model share."""

    features_col = param("features_col", "a column of vectors, or a list of ordinary columns")
    offset_col = param("offset_col", "the column, or columns, added to the raw score")
    prediction_col = param("prediction_col", "the column of predictions that transform adds")

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(features_col="features", prediction_col="prediction")

    def setParams(self: Self, **params: Any) -> Self:
        """Set parameters by name. None puts one back to its default."""
        for name, value in params.items():
            if not self.hasParam(name):
                raise TypeError(f"{type(self).__name__} has no parameter `{name}`")
            if value is None:
                self.clear(self.getParam(name))
            else:
                self._set(**{name: value})
        return self

    def _get(self, name: str) -> Any:
        return self.getOrDefault(name) if self.hasParam(name) and self.isDefined(name) else None

    def _names(self, name: str) -> list[str]:
        return _files.listed(self._get(name))


class ClassColumns(Columns):
    probability_col = param("probability_col", "the column of each class's probability")
    raw_prediction_col = param("raw_prediction_col", "the column of each class's raw score")

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(probability_col="probability", raw_prediction_col="rawPrediction")


class Boosting(Params):
    """The parameters of `gbt.Classifier`, with their descriptions."""


for _name in _params.NAMES:
    _entry = re.search(
        rf"(?m)^( *){_name} : .*((?:\n\1 +.+)+)", _params.Parameters.__init__.__doc__ or ""
    )
    setattr(Boosting, _name, param(_name, " ".join(_entry[2].split()) if _entry else ""))
