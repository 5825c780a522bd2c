"""Training from files and from batches."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING

from gbt import _files, _native, _training
from gbt._files import Names, Path
from gbt._model import Model
from gbt._training import Callback

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from gbt._params import Keywords


def train(
    path: Path,
    *,
    target: Names | None = None,
    valid: Path | Sequence[Path] = (),
    weight: str | None = None,
    offset: Names | None = None,
    group: str | None = None,
    time: str | None = None,
    ignore: Names = (),
    init_model: Model | Path | None = None,
    verbose: bool | int = False,
    callbacks: Sequence[Callback] = (),
    **params: Unpack[Keywords],
) -> Model:
    """Train on a CSV, TSV, LIBSVM or Parquet file, or a folder of them, as `gbt train` does.

    `target`, `weight`, `offset`, `group`, `time` and `ignore` name columns. `params` are those of
    `gbt.Classifier`.
    """
    columns = _files.roles(target, weight, offset, group, time, ignore)
    with _training.Job(params, init_model, verbose, callbacks) as job:
        paths = [valid] if isinstance(valid, str | PathLike) else list(valid)
        trained = _native.train_files(job, _files.file(path), columns, paths)
    _training.warn(trained["notes"])
    return Model(trained["models"][0])
