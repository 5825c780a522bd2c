"""Which columns of a DataFrame go to the workers, and what their Arrow batches become there."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame, functions, types

from gbt import _data, _native
from gbt._files import Roles
from gbt.spark._vectors import Vectors

# Sparse vectors are made dense about this many cells at a time.
MOST_CELLS = 1 << 22


def column(name: str) -> Column:
    """The column of just this name, which may have dots in it."""
    return functions.col("`" + name.replace("`", "``") + "`")


@dataclass
class Layout:
    features: list[str]
    is_vector: bool
    roles: Roles
    validation: str | None

    @classmethod
    def of(
        cls, frame: DataFrame, features: list[str], roles: Roles, validation: str | None = None
    ) -> "Layout":
        layout = cls(features, False, roles, validation)
        if not features:
            raise ValueError("`features_col` names no column")
        _native.require_columns(frame.columns, layout.names())
        for name, count in Counter(layout.names()).items():
            if count > 1:
                raise ValueError(f"column `{name}` is named twice, or is given two roles")
        kinds = {field.name: field.dataType for field in frame.schema}
        vectors = [name for name in features if _is_vector(kinds[name])]
        if vectors and len(features) > 1:
            raise TypeError(f"column `{vectors[0]}` has vectors, so it must be the only feature")
        if validation and not isinstance(kinds[validation], types.BooleanType):
            kind = kinds[validation].simpleString()
            raise TypeError(f"`validation_col` must be boolean, but `{validation}` is {kind}")
        layout.is_vector = bool(vectors)
        return layout

    def names(self) -> list[str]:
        roles = self.roles
        others = [*roles.target, roles.weight, *roles.offset, roles.group, self.validation]
        return self.features + [name for name in others if name is not None]

    def columns(self, frame: DataFrame) -> list[Column]:
        """What to select. Vectors go as they are stored, so that sparse ones stay sparse."""
        wrapped = {each.name for each in frame.schema if isinstance(each.dataType, VectorUDT)}
        return [
            _unwrapped(column(name)).alias(name) if name in wrapped else column(name)
            for name in self.names()
        ]

    def vectors(self, batch: Any) -> Vectors:
        return Vectors(batch.column(self.features[0]), self.features[0])

    def pieces(self, batch: Any, width: int, is_sparse: bool) -> Iterator[Any]:
        """The batch in slices, if it would take much memory as a dense table."""
        rows = max(batch.num_rows, 1)
        step = max(MOST_CELLS // max(width, 1), 1) if self.is_vector and not is_sparse else rows
        return (batch.slice(start, step) for start in range(0, rows, step))

    def table(self, batch: Any, width: int, is_sparse: bool) -> _data.Table:
        if self.is_vector:
            return self.vectors(batch).table(width, is_sparse)
        return _data.table(batch.select(self.features))

    def datasets(self, batch: Any, width: int, is_sparse: bool) -> list[_data.Dataset]:
        """The rows to train on and, if there is a validation column, the others."""
        if self.validation is None:
            return [self._dataset(batch, width, is_sparse)]
        flags = batch.column(self.validation)
        if flags.null_count:
            raise ValueError(f"column `{self.validation}` must be true or false, but has a null")
        is_held = flags.to_numpy(zero_copy_only=False)
        return [self._dataset(batch.filter(rows), width, is_sparse) for rows in (~is_held, is_held)]

    def _dataset(self, batch: Any, width: int, is_sparse: bool) -> _data.Dataset:
        def read(name: str) -> _native.ArrowColumn:
            return _native.ArrowColumn(pa.chunked_array([batch.column(name)]), f"column `{name}`")

        roles = self.roles
        return _data.Dataset(
            table=self.table(batch, width, is_sparse),
            labels=list(map(read, roles.target)),
            weights=read(roles.weight) if roles.weight else None,
            offsets=list(map(read, roles.offset)),
            groups=read(roles.group) if roles.group else None,
            time=None,
            names=roles,
        )


def _unwrapped(vectors: Column) -> Column:
    # Spark takes quadratic time to put a run of null lists in a batch, and a dense vector has one.
    parts, none = functions.unwrap_udt(vectors), functions.array().cast("array<int>")
    return parts.withField("indices", functions.coalesce(parts["indices"], none))


def _is_vector(kind: types.DataType) -> bool:
    numbers = types.IntegralType | types.FloatType | types.DoubleType
    is_array = isinstance(kind, types.ArrayType) and isinstance(kind.elementType, numbers)
    return is_array or isinstance(kind, VectorUDT)
