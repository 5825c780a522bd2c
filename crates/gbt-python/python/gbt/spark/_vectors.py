"""A column of Spark's vectors, or of arrays of numbers, as a table."""

from typing import Any

import numpy as np
import pyarrow as pa

from gbt import _columns, _data

# Rows that store a smaller share of their cells than this are best kept sparse.
SPARSE_SHARE = 0.25


class Vectors:
    """A batch of them. Each row is dense or sparse, and an entry that is not stored is 0."""

    def __init__(self, column: Any, name: str) -> None:
        if column.null_count:
            raise ValueError(f"column `{name}` has a null in place of a row's features")
        is_vector = pa.types.is_struct(column.type)
        values = column.field("values") if is_vector else column
        self._name, self._lengths = name, _numbers(values.value_lengths())
        self._values = _columns.readable(_numbers(values.flatten()))
        self._is_dense = (
            _numbers(column.field("type")) == 1 if is_vector else np.ones(len(column), bool)
        )
        self._widths, self._indices = self._lengths, np.empty(0, np.int32)
        if not self._is_dense.all():
            sizes = _numbers(column.field("size").fill_null(0))
            self._widths = np.where(self._is_dense, self._lengths, sizes)
            self._indices = _numbers(column.field("indices").flatten())

    @property
    def width(self) -> int:
        return int(self._widths.max(initial=0))

    @property
    def is_sparse(self) -> bool:
        return len(self._values) < SPARSE_SHARE * self.width * len(self._lengths)

    def table(self, width: int, is_sparse: bool) -> _data.Table:
        if (others := self._widths[self._widths != width]).size:
            raise ValueError(
                f"column `{self._name}` has a row of {others[0]} features, but must have {width}"
            )
        rows = len(self._lengths)
        if not is_sparse and self._is_dense.all():
            return self._values.reshape(rows, width)
        positions = np.empty(len(self._values), np.uint32)
        is_dense = np.repeat(self._is_dense, self._lengths)
        positions[is_dense] = np.arange(is_dense.sum()) % width
        positions[~is_dense] = self._indices
        if is_sparse:
            starts = np.concatenate([[0], self._lengths.cumsum(dtype=np.int64)]).astype(np.uintp)
            return width, starts, positions, self._values
        matrix = np.zeros((rows, width))
        matrix[np.repeat(np.arange(rows), self._lengths), positions] = self._values
        return matrix


def _numbers(array: Any) -> _columns.Array:
    return np.asarray(array.to_numpy(zero_copy_only=False))
