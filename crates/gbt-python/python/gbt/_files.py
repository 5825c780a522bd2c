"""Data files, and the roles of their columns."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias

Path: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Sequence[str]


@dataclass(frozen=True)
class File:
    """The path of a data file or folder, with what its content leaves in doubt.

    It goes wherever a path of data does. The keywords are the command line's flags for reading.
    """

    path: Path
    _: KW_ONLY
    format: Literal["csv", "tsv", "libsvm", "parquet", "arrow"] | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: str | None = None
    empty_rows: Literal["skip", "keep"] | None = None
    percent: Literal["fraction", "points"] | None = None
    keep_totals: bool = False
    keep_case: bool = False

    def __fspath__(self) -> str:
        return os.fspath(self.path)


@dataclass
class Roles:
    """The names of the columns that are not features."""

    target: list[str] = field(default_factory=list)
    weight: str | None = None
    offset: list[str] = field(default_factory=list)
    group: str | None = None
    time: str | None = None
    ignore: list[str] = field(default_factory=list)


def roles(
    target: Names | None = None,
    weight: str | None = None,
    offset: Names | None = None,
    group: str | None = None,
    time: str | None = None,
    ignore: Names | None = None,
) -> Roles:
    return Roles(listed(target), weight, listed(offset), group, time, listed(ignore))


def listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def file(path: Path) -> File:
    return path if isinstance(path, File) else File(path)
