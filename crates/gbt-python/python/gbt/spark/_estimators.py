"""The estimators."""

import numbers
from typing import Any, ClassVar, Generic, TypeVar

from pyspark.ml import Estimator
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

import gbt
from gbt import _base, _native, _params, _training, _xgboost
from gbt._files import Names, Roles
from gbt.spark import _cluster, _worker
from gbt.spark._layout import Layout
from gbt.spark._models import ClassifierModel, Fitted, RankerModel, RegressorModel
from gbt.spark._params import Boosting, ClassColumns, Columns, param

M = TypeVar("M", bound=Fitted)
Self = TypeVar("Self", bound="Distributed[Any]")


class Distributed(
    Estimator[M], Columns, Boosting, DefaultParamsReadable[Any], DefaultParamsWritable, Generic[M]
):
    _local: ClassVar[type[_base.Estimator]]
    _fitted: type[M]

    label_col = param("label_col", "the column of labels, or a list of them")
    weight_col = param("weight_col", "the column of the rows' weights")
    validation_col = param("validation_col", "a boolean column, true for rows to validate on")
    num_workers = param("num_workers", "the number of tasks; by default, one for each slot")
    timeout = param("timeout", "the seconds of silence after which a worker counts as lost")
    init_model = param("init_model", "a model to add rounds to, or its path on the driver")
    aliases = param("aliases", "the parameters that were given under other names, such as eta")

    def __init__(
        self,
        features_col: Names | None = None,
        label_col: Names | None = None,
        num_workers: int | None = None,
        **params: Any,
    ) -> None:
        """
        Parameters
        ----------
        features_col
            A column of vectors or arrays, or a list of ordinary columns, in which strings are
            categories. Default: "features".
        label_col
            The column of labels, or a list of them. Default: "label".
        num_workers
            The number of tasks that train together. Default: one for each slot of the cluster.
        params
            Those of `gbt.Classifier`, and `weight_col`, `offset_col`, `validation_col`,
            `prediction_col`, `timeout` and `init_model`. `explainParams` describes them all.
        """
        super().__init__()
        self._setDefault(label_col="label", timeout=600)
        self.setParams(
            features_col=features_col, label_col=label_col, num_workers=num_workers, **params
        )

    def setParams(self: Self, **params: Any) -> Self:
        """Set parameters by name. None puts one back to its default."""
        others = {name: params.pop(name) for name in list(params) if not self.hasParam(name)}
        if others:
            _native.check_names(list(_xgboost.without_keywords(dict(others))))
            params["aliases"] = (self._get("aliases") or {}) | others
        return super().setParams(**params)

    def _fit(self, dataset: DataFrame) -> M:
        wanted, timeout = self._get("num_workers"), self._get("timeout")
        if wanted is not None and not (isinstance(wanted, numbers.Integral) and int(wanted) > 0):
            raise ValueError(f"`num_workers` is {wanted!r}, but must be a whole number above 0")
        if not (isinstance(timeout, numbers.Real) and 0 < float(timeout) <= 1e6):
            raise ValueError(
                f"`timeout` is {timeout!r}, but must be seconds, above 0 and up to 1e6"
            )
        layout = Layout.of(
            dataset, self._names("features_col"), self._roles(), self._get("validation_col")
        )
        given = {name: self._get(name) for name in _params.NAMES} | (self._get("aliases") or {})
        params = {name: value for name, value in given.items() if value is not None}
        initial = self._get("init_model")
        if initial is not None:
            initial = initial.model_ if isinstance(initial, Fitted) else _training.model_of(initial)

        rows = dataset.select(layout.columns(dataset))
        workers = _cluster.count_workers(dataset.sparkSession, int(wanted) if wanted else None)
        schema = to_arrow_schema(rows.schema, timezone="UTC")
        task = _worker.Task(self._local, params, initial, layout, schema, float(timeout))
        outcomes = _cluster.run(_cluster.spread(rows, workers, layout.roles.group), task)
        model, curves = _worker.settled(outcomes)
        _training.warn(list(dict.fromkeys(note for each in outcomes for note in each.notes)))

        fitted = self._copyValues(self._fitted(model, features_col=self._get("features_col")))
        fitted.evals_result_, fitted.bytes_sent_ = curves, [each.bytes_sent for each in outcomes]
        return fitted

    def _roles(self) -> Roles:
        labels, offsets = self._names("label_col"), self._names("offset_col")
        return Roles(labels, self._get("weight_col"), offsets, self._get("qid_col"))


class Classifier(Distributed[ClassifierModel], ClassColumns):
    """Gradient-boosted trees for two or more classes of any type, or several yes-or-no labels."""

    _local, _fitted = gbt.Classifier, ClassifierModel


class Regressor(Distributed[RegressorModel]):
    """Gradient-boosted trees for quantities, counts, quantiles or survival times."""

    _local, _fitted = gbt.Regressor, RegressorModel


class Ranker(Distributed[RankerModel]):
    """Gradient-boosted trees that order the rows of each query. It needs `qid_col`."""

    _local, _fitted = gbt.Ranker, RankerModel

    qid_col = param("qid_col", "the column of each row's query")

    def _roles(self) -> Roles:
        if self._get("qid_col") is None:
            raise ValueError("a Ranker needs `qid_col`, the column of each row's query")
        return super()._roles()
