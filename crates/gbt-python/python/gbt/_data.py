"""Arrays, frames and sparse matrices as the tables and data sets that the native code reads."""

import sys
from collections.abc import Collection
from typing import Any, TypeAlias, TypedDict

import numpy as np

from gbt import _columns, _native
from gbt._columns import READABLE, Array, Column, is_a
from gbt._files import Roles

Frame: TypeAlias = tuple[list[Column], list[str] | None]
Sparse: TypeAlias = tuple[int, Array, Array, Column]
Table: TypeAlias = Array | Frame | Sparse

_ODD_IN_POLARS = ("Null", "Int128", "UInt128")


class Dataset(TypedDict):
    table: Table
    labels: list[Column]
    weights: "Column | None"
    offsets: list[Column]
    groups: "Column | None"
    time: "Column | None"
    names: Roles


def dataset(
    features: Table,
    y: Any,
    sample_weight: Any = None,
    offset: Any = None,
    qid: Any = None,
    groups: Any = None,
    time: Any = None,
) -> Dataset:
    def optional(values: Any, name: str) -> "Column | None":
        return None if values is None else vector(values, name)

    if y is None:
        raise ValueError("training requires y to be passed, but the target y is None")
    if qid is not None and groups is not None:
        raise ValueError("give qid or groups, not both: queries are the groups")
    if qid is not None and sample_weight is not None and len(sample_weight) != len(qid):
        sample_weight = _by_row(sample_weight, qid)
    name = getattr(y, "name", None)
    targets = list(map(str, keys(y))) or ([name] if name and isinstance(name, str) else [])
    return Dataset(
        table=features,
        labels=vectors(y, "y"),
        weights=optional(sample_weight, "sample_weight"),
        offsets=vectors(offset, "offset"),
        groups=optional(groups if qid is None else qid, "groups"),
        time=optional(time, "time"),
        names=Roles(targets),
    )


def _by_row(query_weights: Any, qid: Any) -> Array:
    """A weight for each row, from one for each query in the order that they first appear."""
    _, firsts, queries = np.unique(np.asarray(qid), return_index=True, return_inverse=True)
    if len(query_weights) != len(firsts):
        raise ValueError(
            f"there are {len(qid)} rows in {len(firsts)} queries, but {len(query_weights)} weights"
        )
    return np.asarray(np.asarray(query_weights)[np.argsort(np.argsort(firsts))[queries]])


def keys(frame: Any) -> list[Any]:
    """The names of a frame's columns. Anything else has none."""
    return list(
        frame.column_names
        if hasattr(type(frame), "column_names")
        else getattr(frame, "columns", ())
    )


def vectors(values: Any, name: str) -> list[Column]:
    """Each column of a frame or a matrix, or a vector as one. None has none."""
    if values is None:
        return []
    if is_a(values, "pandas", "Series"):
        # A categorical's labels must come back in their own type, not as the names of levels.
        if not values.dtype.name.startswith(("category", "dictionary")):
            return [_columns.from_pandas(values.array, name)]
        values = values.array
    if is_a(values, "pandas", "Categorical"):
        column = _columns.from_objects(values.codes, values.categories.tolist(), name)
        if isinstance(column, tuple) and type(texts := column[1]) is list:
            return [(column[0], tuple(texts))]
        return [column]
    if is_a(values, "pandas", "DataFrame"):
        return [vector(column, name) for _, column in values.items()]
    if found := keys(values):
        return [vector(values[key], name) for key in found]
    if _is_sparse(values):
        raise TypeError(f"{name} is sparse, but must be dense; pass {name}.toarray()")
    array = _columns.array(values)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must have a value for each row, but its shape is {array.shape}")
    return [_columns.from_numpy(each, name) for each in (array.T if array.ndim == 2 else [array])]


def vector(values: Any, name: str) -> Column:
    if len(columns := vectors(values, name)) != 1:
        raise ValueError(f"{name} must have one value a row, but has {len(columns)}")
    return columns[0]


def names(features: Table) -> list[str] | None:
    return features[1] if isinstance(features, tuple) and len(features) == 2 else None


def table(x: Any, wanted: Collection[str] | None = None, by_value: bool = False) -> Table:
    """Of a frame's columns, only those that are `wanted` are read, if that is given. The others
    stay as blanks, so that an error can offer their names. `by_value` is for `from_pandas`."""
    if hasattr(type(x), "__arrow_c_stream__") or is_a(x, "pandas", "DataFrame"):
        return frame(x, wanted, by_value)
    if _is_sparse(x):
        return _sparse(x)
    if hasattr(type(x), "columns"):
        # As an array it would lose its names, and its columns could then be mixed up.
        kind = f"{type(x).__module__}.{type(x).__name__}"
        raise TypeError(f"X is a {kind}; collect it into a pandas, Polars or Arrow table")
    matrix = _columns.array(x)
    _check_shape(matrix.shape)
    if matrix.dtype.kind in "biuf":
        return _columns.readable(matrix)
    return [_columns.from_numpy(each, f"column {at}") for at, each in enumerate(matrix.T)], None


def frame(x: Any, wanted: Collection[str] | None, by_value: bool = False) -> Frame:
    if is_a(x, "pandas", "Series"):
        raise ValueError(
            "X is a series; pass X.to_frame() for a column, or frame.iloc[[i]] for a row"
        )
    parts = _pandas(x, wanted, by_value) if is_a(x, "pandas", "DataFrame") else _arrow(x, wanted)
    if not parts[0]:
        raise ValueError("X has no columns")
    return parts


def _check_shape(shape: tuple[int, ...]) -> None:
    # scikit-learn's checks look for its own wording.
    if len(shape) != 2:
        raise ValueError(
            f"X must have rows and columns, but its shape is {shape}. Reshape your data with "
            "X.reshape(1, -1) if it is one row, or X.reshape(-1, 1) if it is one column"
        )
    if not shape[1]:
        raise ValueError(f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")


def _is_wanted(name: str, wanted: Collection[str] | None) -> bool:
    # LightGBM's files have underscores for the spaces in a name.
    return wanted is None or name in wanted or name.replace(" ", "_") in wanted


def _blank(rows: int) -> Column:
    return np.broadcast_to(np.nan, rows)


def _pandas(frame: Any, wanted: Collection[str] | None, by_value: bool) -> Frame:
    # The public way makes a series of each column, which costs more than predicting a few rows.
    arrays = frame._iter_column_arrays()
    found = list(map(str, frame.columns.tolist()))
    columns = [
        values
        if type(values) is np.ndarray and values.dtype in READABLE
        else _columns.from_pandas(values, f"column `{name}`", by_value)
        if _is_wanted(name, wanted)
        else _blank(len(frame))
        for name, values in zip(found, arrays, strict=True)
    ]
    return columns, found


def _arrow(source: Any, wanted: Collection[str] | None) -> Frame:
    if polars := is_a(source, "polars", "DataFrame") and sys.modules["polars"]:
        # Polars exports these types in ways of its own, which Arrow's reader refuses.
        odd = {kind for kind in source.dtypes if type(kind).__name__ in _ODD_IN_POLARS}
        source = source.cast(dict.fromkeys(odd, polars.Float64)) if odd else source
    kept = [
        (column if _is_wanted(name, wanted) else _blank(len(column)), name)
        for column, name in zip(*_native.arrow_columns(source), strict=True)
        # This is how pyarrow keeps the row labels of a pandas frame.
        if not name.startswith("__index_level_")
    ]
    return [column for column, _ in kept], [name for _, name in kept]


def _is_sparse(x: Any) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(x))


def _sparse(matrix: Any) -> Sparse:
    _check_shape(matrix.shape)
    rows = matrix.tocsr()
    indices = np.ascontiguousarray(rows.indices, np.int32).view(np.uint32)
    return rows.shape[1], rows.indptr.astype(np.uintp), indices, _columns.from_numpy(rows.data, "X")
