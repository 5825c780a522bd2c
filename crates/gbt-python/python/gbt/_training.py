"""What training from memory and from files share."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypeVar

from gbt import _native
from gbt._model import Model, Path

T = TypeVar("T")

# It gets the round, from 0, and each validation set's metrics, and returns True to stop.
Callback: TypeAlias = Callable[[int, dict[str, dict[str, float]]], bool | None]


def settings(params: dict[str, Any]) -> list[tuple[str, str | list[str]]]:
    """The parameters that are set, as the texts that each one's own type then parses."""

    def text(value: Any) -> str | list[str]:
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        return list(map(str, value)) if is_list else str(value)

    return [(name, text(value)) for name, value in params.items() if value is not None]


def nested(rows: Iterable[tuple[str, str, T]]) -> dict[str, dict[str, T]]:
    sets: dict[str, dict[str, T]] = {}
    for name, metric, value in rows:
        sets.setdefault(name, {})[metric] = value
    return sets


def on_round(
    verbose: bool | int, callbacks: Sequence[Callback]
) -> Callable[[int, list[tuple[str, str, float]]], bool] | None:
    def call(index: int, latest: list[tuple[str, str, float]]) -> bool:
        if verbose and index % verbose == 0:
            scores = (f"{name}-{metric}: {value:.5g}" for name, metric, value in latest)
            print(f"[{index}]", *scores, sep="  ", file=sys.stderr)
        return any([callback(index, nested(latest)) for callback in callbacks])

    return call if verbose or callbacks else None


def warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def train(
    path: Path,
    *,
    target: str | None = None,
    valid: Path | Sequence[Path] = (),
    weight: str | None = None,
    ignore: str | Sequence[str] = (),
    verbose: bool | int = False,
    callbacks: Sequence[Callback] = (),
    **params: Any,
) -> Model:
    """Train on a CSV, TSV, LIBSVM or Parquet file, or a folder of them, as `gbt train` does.

    `target`, `weight` and `ignore` name columns. `params` are those of `gbt.Classifier`.
    """
    columns = target, weight, [ignore] if isinstance(ignore, str) else list(ignore)
    paths = [valid] if isinstance(valid, str | PathLike) else list(valid)
    report = on_round(verbose, callbacks)
    model, _, _, notes = _native.train_files(settings(params), path, columns, paths, report)
    warn(notes)
    return Model(model)
