"""Training from files and from batches, which need not fit in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from gbt import _data, _files, _native, _training
from gbt._files import Names, Path, Roles
from gbt._model import Model
from gbt._training import Callback

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from gbt._params import Keywords

Source: TypeAlias = Path | Iterable[Any] | Callable[[], Iterable[Any]]


def train(
    source: Source,
    *,
    target: Names | None = None,
    valid: Source | list[Source] | None = None,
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
    """Train as the `gbt train` command does, on disk where the data does not fit in memory.

    Parameters
    ----------
    source
        The path of a data file or of a folder of them. Or batches of rows: an iterable, or a
        function that returns one, of pandas, Polars or Arrow tables or of (X, y) pairs. One table
        or pair works too. The model is the one that the same rows would give in memory.
    target, weight, offset, group, time, ignore
        The names of the columns that are not features.
    valid
        Another source of the same kind to score after each round, or a list of them.
    params
        Those of `gbt.Classifier`, such as `memory_limit="2GB"`. Unless there is an `objective`,
        the task follows from the target.
    """
    roles = _files.roles(target, weight, offset, group, time, ignore)
    are_several = isinstance(valid, list) or isinstance(valid, tuple) and all(map(_is_path, valid))
    sets: Any = () if valid is None else valid if are_several else [valid]
    with _training.Job(params, init_model, verbose, callbacks) as job:
        trained = run(job, source, roles, sets)
    _training.tell(trained, verbose)
    return Model(trained["models"][0])


def run(
    job: _training.Job, source: Any, roles: Roles, valid: Iterable[Any] = ()
) -> _native.Trained:
    if any(_is_path(each) != _is_path(source) for each in valid):
        raise TypeError("`valid` must be paths if the source is a path, and batches if it is not")
    if _is_path(source):
        return _native.train_files(job, _files.file(source), roles, list(valid))
    # Validation rows need no times, and need be neither weighted nor grouped.
    spare = {name for name in (roles.weight, roles.group, roles.time, *roles.ignore) if name}
    others = [_datasets(each, roles, spare) for each in valid]
    return _native.train_batches(job, _datasets(source, roles, set()), others)


def _is_path(source: Any) -> bool:
    return isinstance(source, str | PathLike)


def _datasets(source: Any, roles: Roles, spare: set[str]) -> Iterator[_data.Dataset]:
    is_pair = isinstance(source, tuple) and len(source) == 2 and hasattr(source[0], "shape")
    if hasattr(source, "shape") or is_pair and not roles.target:
        source = [source]
    for batch in source() if callable(source) else source:
        if roles.target and _data.keys(batch):
            yield _of_frame(batch, roles, spare)
        elif isinstance(batch, tuple | list) and len(batch) == 2 and roles == Roles():
            yield _data.dataset(_data.table(batch[0]), batch[1])
        else:
            raise TypeError(
                f"a batch is a {type(batch).__name__}, but must be a table, with target= to name "
                "its labels, or an (X, y) pair, with no columns named"
            )


def _of_frame(frame: Any, roles: Roles, spare: set[str]) -> _data.Dataset:
    """The columns that are `spare` need not be there."""
    keys = {str(key): key for key in _data.keys(frame)}
    named = [*roles.target, *roles.offset, roles.weight, roles.group, roles.time, *roles.ignore]
    taken = [name for name in named if name is not None]
    _native.require_columns(list(keys), [name for name in taken if name not in spare])
    if twice := {name for name in taken if taken.count(name) > 1}:
        raise ValueError(f"column `{twice.pop()}` is given two roles, or one and is also ignored")

    def column(name: str | None) -> Any:
        return _data.vector(frame[keys[name]], f"column `{name}`") if name in keys else None

    columns, names = _data.frame(frame, keys.keys() - taken)
    kept = [
        (each, name) for each, name in zip(columns, names or (), strict=True) if name not in taken
    ]
    return _data.Dataset(
        table=([each for each, _ in kept], [name for _, name in kept]),
        labels=list(map(column, roles.target)),
        weights=column(roles.weight),
        offsets=list(map(column, roles.offset)),
        groups=column(roles.group),
        time=column(roles.time),
        names=roles,
    )
