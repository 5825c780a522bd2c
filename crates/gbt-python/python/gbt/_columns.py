"""One column of any library, in a form that the native code reads.

No other library is imported: an object can only be theirs if the caller has done that.
"""

import datetime
import decimal
import enum
import numbers
import sys
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gbt import _native

Array: TypeAlias = NDArray[Any]
# What numbers stand for if their dtype does not say, or the texts that they are positions in: a
# tuple if the order of those is the caller's own.
Meaning: TypeAlias = Literal["time", "boolean", "integer"] | list[str] | tuple[str, ...]
# Numbers alone, with a meaning, or with a mask of the missing ones.
Column: TypeAlias = "Array | tuple[Array, Meaning | Array] | _native.ArrowColumn"

READABLE = frozenset(map(np.dtype, "?bhilqBHILQfd"))
_EPOCH, _SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")


class Spelt(list[str]):
    """The texts that stand for some objects, such as the intervals of `pd.cut`."""

    def __init__(self, objects: list[Any]) -> None:
        super().__init__(str(x.value if isinstance(x, enum.Enum) else x) for x in objects)
        self.objects = objects


def is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, _class(module, name))


def _class(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, ())


def array(values: Any) -> Array:
    if is_a(values, "numpy.ma", "MaskedArray"):
        wide = np.float64 if values.dtype.kind in "biuf" else object
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data.astype(wide))
    plain = np.asarray(values)
    # NumPy turns the numbers of a mixed list into texts.
    mixed = plain.dtype.kind == "U" and not hasattr(values, "dtype")
    return np.asarray(values, dtype=object) if mixed else plain


def readable(values: Array) -> Array:
    """The array itself, unless its numbers are of a size or order that Rust has no type for."""
    if values.dtype in READABLE:
        return values
    odd_float = values.dtype.kind == "f" and values.itemsize not in (4, 8)
    return values.astype(np.float64 if odd_float else values.dtype.newbyteorder("="))


def from_numpy(values: Array, name: str) -> Column:
    kind = values.dtype.kind
    if kind in "biuf":
        return readable(values)
    if kind == "M":
        # Whole seconds are taken first, so that every unit gives the same numbers.
        whole = values.astype("datetime64[s]")
        return (whole - _EPOCH) / _SECOND + (values - whole) / _SECOND, "time"
    if kind == "m":
        return np.asarray(values / _SECOND)
    if kind == "c":
        raise ValueError(f"Complex data not supported: {name} has the dtype {values.dtype}")
    if kind not in "OUST":
        raise TypeError(f"{name} has the dtype {values.dtype}, which gbt cannot use")
    try:
        codes, distinct = _native.factorize(values.astype(object, copy=False))
    except TypeError as error:
        raise TypeError(f"{name} must have one plain value a row: {error}") from None
    return from_objects(codes, distinct, name)


def from_pandas(values: Any, name: str, by_value: bool = False) -> Column:
    """The array behind a series, or behind a column of a frame. If its categories will only be
    matched `by_value`, those that no row has can be left out."""
    if isinstance(values, np.ndarray):
        return from_numpy(values, name)
    dtype = values.dtype
    if hasattr(values, "_mask"):
        return values._data, values._mask
    if getattr(dtype, "storage", None) == "pyarrow":
        return _native.ArrowColumn(values.__arrow_array__(), name)
    if is_a(dtype, "pandas", "CategoricalDtype"):
        codes, levels = values.codes, dtype.categories
        if by_value and len(codes) + 20 < len(levels):
            codes, levels = np.where(codes < 0, -1, np.arange(len(codes))), levels.take(codes)
        levels = levels.tolist()
        is_spelt = levels and _is_spelt(type(levels[0]))
        return codes, tuple(Spelt(levels) if is_spelt else map(str, levels))
    if is_a(dtype, "pandas", "PeriodDtype"):
        values = values.to_timestamp()
    # The base of a dtype with a time zone is the same unit in UTC.
    return from_numpy(np.asarray(values, dtype.base if dtype.kind == "M" else None), name)


def _is_spelt(kind: type) -> bool:
    return issubclass(kind, (enum.Enum, _class("pandas", "Interval"), _class("uuid", "UUID")))


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def _timestamp(value: datetime.date) -> float:
    if not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    return value.replace(tzinfo=value.tzinfo or datetime.timezone.utc).timestamp()


def _since_midnight(value: datetime.time) -> float:
    return 3600 * value.hour + 60 * value.minute + value.second + value.microsecond / 1e6


_NUMBERS: list[tuple[Any, Any, Meaning | None]] = [
    (bool | np.bool_, float, "boolean"),
    (numbers.Integral, float, "integer"),
    (numbers.Real | decimal.Decimal | np.bool_, float, None),
    (datetime.date, _timestamp, "time"),
    (datetime.timedelta, lambda span: span.total_seconds(), None),
    (datetime.time, _since_midnight, None),
]


def from_objects(codes: Array, distinct: list[Any], name: str) -> Column:
    """A column of Python objects, given as positions in `distinct` with -1 for missing."""
    types = set(map(type, distinct))
    if types == {str}:
        return codes, distinct
    if not all(present := [not _is_missing(x) for x in distinct]):
        renumbered = np.append(np.where(present, np.cumsum(present) - 1, -1), -1)
        kept = [x for x, is_present in zip(distinct, present, strict=True) if is_present]
        return from_objects(renumbered[codes], kept, name)
    if types and all(map(_is_spelt, types)):
        return codes, Spelt(distinct)
    if types and all(issubclass(kind, str | bytes) for kind in types):
        return codes, [x.decode() if isinstance(x, bytes) else str(x) for x in distinct]
    for base, convert, meaning in _NUMBERS:
        if all(issubclass(kind, base) for kind in types):
            values: Array = np.array([*map(convert, distinct), np.nan])[codes]
            return values if meaning is None else (values, meaning)
    examples = " and ".join(map(repr, {type(x): x for x in reversed(distinct)}.values()))
    raise TypeError(f"{name} must be all numbers, all texts or all dates, but has {examples}")
