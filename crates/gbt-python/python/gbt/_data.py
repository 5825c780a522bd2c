"""Turning arrays, frames and sparse matrices into the plain arrays that the native code reads.

pandas and SciPy are never imported: an object can only be theirs if the caller has done that.
"""

import datetime
import decimal
import numbers
import sys
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# Values, and what they stand for if the dtype does not say: "time", "boolean", "integer", or
# the levels that they are positions in.
Column: TypeAlias = tuple[Array, str | list[str] | None]
Sparse: TypeAlias = tuple[int, Array, Array, Column]
Table: TypeAlias = Array | tuple[list[Column], list[str] | None] | Sparse


class Dataset(TypedDict):
    table: Table
    labels: list[Column]
    label_names: list[str]
    weights: Column | None
    offsets: list[Column]
    groups: Column | None
    time: Column | None


def dataset(
    x: Any,
    y: Any,
    *,
    names: list[str] | None = None,
    weights: Any = None,
    offset: Any = None,
    groups: Any = None,
    time: Any = None,
) -> Dataset:
    def optional(values: Any, name: str) -> Column | None:
        return None if values is None else vector(values, name)

    if y is None:
        raise ValueError("training requires y to be passed, but the target y is None")
    name = getattr(y, "name", None)
    return Dataset(
        table=table(x, names),
        labels=vectors(y, "y"),
        label_names=column_names(y) or ([name] if isinstance(name, str) else []),
        weights=optional(weights, "sample_weight"),
        offsets=vectors(offset, "offset"),
        groups=optional(groups, "groups"),
        time=optional(time, "time"),
    )


def vectors(values: Any, name: str) -> list[Column]:
    """Each column of a frame or a matrix, or a vector as one. None has none."""
    if _is(values, "pandas", "DataFrame"):
        return [vector(column, name) for _, column in values.items()]
    if values is None or _is(values, "pandas", "Series"):
        return [] if values is None else [vector(values, name)]
    array = _array(values)
    return [vector(column, name) for column in (array.T if array.ndim == 2 else [array])]


def by_row(query_weights: Any, qid: Any) -> Array:
    """A weight for each row, from one for each query in the order that they first appear."""
    _, firsts, queries = np.unique(np.asarray(qid), return_index=True, return_inverse=True)
    if len(query_weights) != len(firsts):
        raise ValueError(
            f"there are {len(qid)} rows in {len(firsts)} queries, but {len(query_weights)} weights"
        )
    return np.asarray(np.asarray(query_weights)[firsts.argsort().argsort()[queries]])


def column_names(x: Any) -> list[str] | None:
    return list(map(str, x.columns)) if _is(x, "pandas", "DataFrame") else None


def table(x: Any, names: list[str] | None = None) -> Table:
    """Of a frame's columns, only those in `names` are read, if that is given."""
    if (found := column_names(x)) is not None:
        # The others stay as blanks, so that an error can offer their names.
        wanted, blank = set(names or found), (np.broadcast_to(np.nan, len(x)), None)
        pairs = zip(found, x.items(), strict=True)
        return [_series(x, f"column `{n}`") if n in wanted else blank for n, (_, x) in pairs], found
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(x):
        return _sparse(x)
    if hasattr(x, "columns"):
        # As an array it would lose its names, and its columns could then be mixed up.
        raise TypeError(f"X is a {type(x).__module__}.{type(x).__name__}; pass X.to_pandas()")
    matrix = _array(x)
    if matrix.ndim != 2:
        raise ValueError(f"X must have rows and columns, but its shape is {matrix.shape}")
    if matrix.dtype.kind in "biuf":
        return _readable(matrix)
    return [_column(x, f"column {index}") for index, x in enumerate(matrix.T)], None


def vector(values: Any, name: str) -> Column:
    if _is(values, "pandas", "DataFrame") and values.shape[1] == 1:
        values = values.iloc[:, 0]
    # A categorical's labels must come back in their own type, not as the names of levels.
    if _is(values, "pandas", "Series") and values.dtype.name != "category":
        return _series(values, name)
    array = _array(values)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{name} must have one value a row, but its shape is {array.shape}")
    return _column(array.reshape(-1), name)


def _is(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _array(values: Any) -> Array:
    if isinstance(values, np.ma.MaskedArray):
        wide = np.float64 if values.dtype.kind in "biuf" else object
        return np.where(np.ma.getmaskarray(values), np.nan, values.data.astype(wide))
    array = np.asarray(values)
    # NumPy turns the numbers of a mixed list into texts.
    mixed = array.dtype.kind == "U" and not isinstance(values, np.ndarray)
    return np.asarray(values, dtype=object) if mixed else array


def _readable(array: Array) -> Array:
    """The array itself, unless its numbers are of a size or layout that Rust has no type for."""
    # NumPy calls any empty array aligned, wherever it points.
    array = array if array.size else array.copy()
    odd_float = array.dtype.kind == "f" and array.itemsize not in (4, 8)
    return np.require(array, np.float64 if odd_float else array.dtype.newbyteorder("="), "A")


def _sparse(matrix: Any) -> Sparse:
    if matrix.ndim != 2:
        raise ValueError(f"X must have rows and columns, but its shape is {matrix.shape}")
    rows = matrix.tocsr()
    indices = np.ascontiguousarray(rows.indices, np.int32).view(np.uint32)
    return rows.shape[1], rows.indptr.astype(np.uintp), indices, _column(rows.data, "X")


def _series(series: Any, name: str) -> Column:
    dtype = series.dtype
    if dtype.name == "category":
        return series.array.codes, list(map(str, dtype.categories))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _column(series.to_numpy(), name)
    if dtype.kind in "biuf":
        meaning = {"b": "boolean", "f": None}.get(dtype.kind, "integer")
        return series.to_numpy(np.float64, na_value=np.nan), meaning
    if dtype.kind == "M":
        times = sys.modules["pandas"].to_datetime(series, utc=True).dt.tz_localize(None)
        return _column(times.to_numpy(), name)
    try:
        codes, distinct = series.factorize()
    except TypeError as error:
        raise TypeError(f"{name} must have one plain value a row: {error}") from None
    return _objects(codes, list(distinct), name)


def _column(array: Array, name: str) -> Column:
    kind = array.dtype.kind
    if kind in "biuf":
        return _readable(array), None
    if kind == "M":
        return _seconds(array), "time"
    if kind == "m":
        return array / np.timedelta64(1, "s"), None
    if kind not in "OUST":
        raise TypeError(f"{name} has the dtype {array.dtype}, which gbt cannot use")
    known: dict[Any, int] = {}
    codes = [-1 if _is_missing(x) else known.setdefault(x, len(known)) for x in array.tolist()]
    return _objects(np.array(codes, np.intp), list(known), name)


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _seconds(times: Array) -> Array:
    """Whole seconds are taken first, so that every unit gives the same numbers."""
    whole, second = times.astype("datetime64[s]"), np.timedelta64(1, "s")
    seconds: Array = (whole - np.datetime64(0, "s")) / second + (times - whole) / second
    return seconds


def _timestamp(value: datetime.date) -> float:
    if not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    return value.replace(tzinfo=value.tzinfo or datetime.timezone.utc).timestamp()


def _objects(codes: Array, distinct: list[Any], name: str) -> Column:
    """A column of Python objects, given as positions in `distinct` with -1 for missing."""
    types = set(map(type, distinct))
    if distinct and all(issubclass(kind, str | bytes) for kind in types):
        return codes, [x.decode() if isinstance(x, bytes) else str(x) for x in distinct]
    meanings: list[tuple[Any, Any, str | None]] = [
        (bool | np.bool_, float, "boolean"),
        (numbers.Integral, float, "integer"),
        (numbers.Real | decimal.Decimal | np.bool_, float, None),
        (datetime.date, _timestamp, "time"),
    ]
    for base, convert, meaning in meanings:
        if all(issubclass(kind, base) for kind in types):
            return np.array([*map(convert, distinct), np.nan])[codes], meaning
    examples = " and ".join(map(repr, {type(x): x for x in reversed(distinct)}.values()))
    raise TypeError(f"{name} must be all numbers, all texts or all dates, but has {examples}")
