"""Fitted models: they add their predictions to a DataFrame, and are saved where Spark can write."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from pyspark import TaskContext, ml
from pyspark.ml import util
from pyspark.ml.functions import array_to_vector
from pyspark.sql import Column, DataFrame, functions

import gbt
from gbt import _model, _native
from gbt._columns import Array
from gbt._files import Roles
from gbt.spark._layout import Layout
from gbt.spark._params import ClassColumns, Columns

# From "value" or "margin" to a column of each row's numbers, as an array.
Scores: TypeAlias = Callable[[str], Column]


class Fitted(ml.Model, Columns, util.MLReadable[Any], util.MLWritable):
    model_: gbt.Model
    """The ordinary model, which also predicts, explains and exports without Spark."""
    evals_result_: dict[str, dict[str, list[float]]]
    """The metrics of the validation rows after each round."""
    bytes_sent_: list[int]
    """The bytes that each worker sent to the others in training."""

    def __init__(self, model: gbt.Model, **columns: Any) -> None:
        """Any gbt model can be given, wherever it was trained, with the names of the columns."""
        super().__init__()
        self.model_, self.evals_result_, self.bytes_sent_ = model, {}, []
        self.setParams(**{"features_col": model.feature_names} | columns)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        roles = Roles(offset=self._names("offset_col"))
        layout = Layout.of(dataset, self._names("features_col"), roles)
        inputs = functions.struct(*layout.columns(dataset))
        shared = dataset.sparkSession.sparkContext.broadcast(self.model_)
        may_be_sparse = layout.is_vector and self.model_._native.suits_sparse

        def scores(output: str) -> Column:
            def predict(rows: pa.Array) -> pa.Array:
                model, batch = shared.value, pa.RecordBatch.from_struct_array(rows)
                is_sparse = may_be_sparse and layout.vectors(batch).is_sparse
                pieces = layout.pieces(batch, model.n_features, is_sparse)
                return pa.concat_arrays(
                    [_predict(model, layout, piece, is_sparse, output) for piece in pieces]
                )

            column: Column = functions.arrow_udf(predict, "array<double>")(inputs)  # type: ignore
            return column

        added = {self._get(name): each for name, each in self._outputs(scores).items()}
        added.pop("", None)
        if taken := {name.lower() for name in added} & set(map(str.lower, dataset.columns)):
            raise ValueError(f"the DataFrame has a column `{taken.pop()}` already")
        return dataset.withColumns(added)

    def _outputs(self, scores: Scores) -> dict[str, Column]:
        """The columns to add, by the parameters that name them."""
        values = scores("value")
        return {"prediction_col": values[0] if self.model_._native.outputs == 1 else values}

    def write(self) -> util.MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> util.MLReader[Any]:
        return _Reader(cls)


def _predict(model: gbt.Model, layout: Layout, batch: Any, is_sparse: bool, output: str) -> Any:
    table = layout.table(batch, model.n_features, is_sparse)
    offsets = [batch.column(name).cast("float64") for name in layout.roles.offset]
    context = TaskContext.get()
    threads = context.cpus() if context else None
    options = _model._options(np.column_stack(offsets) if offsets else None, None, threads)
    values: Array = model._native.predict(table, output, options)
    starts = np.arange(batch.num_rows + 1, dtype=np.int32) * model._native.outputs
    return pa.ListArray.from_arrays(starts, values.ravel())


class RegressorModel(Fitted):
    """It adds each row's predicted value, or an array of one for each target or quantile."""


class RankerModel(Fitted):
    """It adds each row's score. Within a query, a higher one ranks first."""


class ClassifierModel(Fitted, ClassColumns):
    """It adds each row's likeliest label, and vectors of probabilities and raw scores in the order
    of `model_.classes`."""

    def _outputs(self, scores: Scores) -> dict[str, Column]:
        chances, margins, classes = scores("value"), scores("margin"), self.model_.classes
        if classes is None and not self.model_._native.has_chances:
            raise ValueError(f"{self.model_} is not a classifier")
        labels = [0, 1] if classes is None else classes.tolist()
        # Spark's evaluators take only doubles, which hold whole numbers up to 2**53.
        if all(type(label) is int and abs(label) <= 2**53 for label in labels):
            labels = list(map(float, labels))
        named = functions.array(*map(functions.lit, labels))
        if self.model_._native.outputs == 1:
            label = named[(chances[0] > 0.5).cast("int")]
            chances = functions.array(1 - chances[0], chances[0])
            margins = functions.array(-margins[0], margins[0])
        elif classes is None:
            label = functions.transform(chances, lambda each: (each > 0.5).cast("double"))
        else:
            label = named[functions.array_position(chances, functions.array_max(chances)) - 1]
        return {
            "raw_prediction_col": array_to_vector(margins),
            "probability_col": array_to_vector(chances),
            "prediction_col": label,
        }


class _Writer(util.MLWriter):
    def __init__(self, fitted: Fitted) -> None:
        super().__init__()
        self.fitted = fitted

    def saveImpl(self, path: str) -> None:
        fitted, session = self.fitted, self.sparkSession
        extra = {"evalsResult": fitted.evals_result_, "bytesSent": fitted.bytes_sent_}
        util.DefaultParamsWriter.saveMetadata(fitted, path, session, extra)
        row = pa.table({"model": [fitted.model_._native.to_bytes()]})
        session.createDataFrame(row).coalesce(1).write.parquet(os.path.join(path, "data"))


class _Reader(util.MLReader[Any]):
    def __init__(self, kind: type[Fitted]) -> None:
        super().__init__()
        self.kind = kind

    def load(self, path: str) -> Fitted:
        metadata = util.DefaultParamsReader.loadMetadata(path, self.sparkSession)
        if (found := metadata["class"].rpartition(".")[2]) != self.kind.__name__:
            raise ValueError(f"{path} has a {found}, not a {self.kind.__name__}")
        (row,) = self.sparkSession.read.parquet(os.path.join(path, "data")).collect()
        fitted = self.kind(gbt.Model(_native.Model.from_bytes(bytes(row.model))))
        fitted._resetUid(metadata["uid"])
        util.DefaultParamsReader.getAndSetParams(fitted, metadata)
        fitted.evals_result_, fitted.bytes_sent_ = metadata["evalsResult"], metadata["bytesSent"]
        return fitted
