"""What training from memory and from files share."""

import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypeVar

from gbt import _native
from gbt._custom import Adapter, Loss, Metric
from gbt._model import Model, Path, load

T = TypeVar("T")

# It gets the round, from 0, and each validation set's metrics, and returns True to stop.
Callback: TypeAlias = Callable[[int, dict[str, dict[str, float]]], bool | None]
Names: TypeAlias = str | Sequence[str]


def job(
    params: dict[str, Any],
    init_model: Any,
    verbose: bool | int,
    callbacks: Sequence[Callback],
    *,
    folds: int | None = None,
    is_classifier: bool = False,
) -> "_native.Job":
    params, loss, metrics = dict(params), None, []
    if callable(objective := params.get("objective")) or isinstance(objective, Loss):
        loss = Adapter(params.pop("objective"), is_classifier)
    wanted = params.get("eval_metric")
    wanted = wanted if isinstance(wanted, list | tuple) else [wanted]
    if any(callable(each) or isinstance(each, Metric) for each in wanted):
        metrics = [Metric(each) if callable(each) else each for each in wanted]
        names = [getattr(each, "name", each) for each in metrics]
        if len(set(names)) < len(names):
            raise ValueError(f"the metrics {names} share a name; use gbt.Metric(function, name)")
        del params["eval_metric"]
    return {
        "settings": [(name, _text(value)) for name, value in params.items() if value is not None],
        "loss": loss,
        "metrics": metrics,
        "init_model": None if init_model is None else initial(init_model)._native,
        "on_round": on_round(verbose, callbacks),
        "folds": folds,
    }


def initial(model: Any) -> Model:
    """The model that `init_model` stands for."""
    model = load(model) if isinstance(model, str | PathLike) else getattr(model, "model_", model)
    if not isinstance(model, Model):
        raise TypeError("init_model must be a Model, a fitted estimator or a path")
    return model


def _text(value: Any) -> Any:
    """A value as the texts that its parameter's own type then parses."""
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, each in value.items()]
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return list(map(_text, value)) if is_list else str(value)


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


def columns(
    target: Names | None = None,
    weight: str | None = None,
    offset: Names | None = None,
    group: str | None = None,
    time: str | None = None,
    ignore: Names = (),
) -> dict[str, Any]:
    def listed(names: Names | None) -> list[str]:
        return [names] if isinstance(names, str) else list(names or ())

    several = {"target": listed(target), "offset": listed(offset), "ignore": listed(ignore)}
    return several | {"weight": weight, "group": group, "time": time}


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
    **params: Any,
) -> Model:
    """Train on a CSV, TSV, LIBSVM or Parquet file, or a folder of them, as `gbt train` does.

    `target`, `weight`, `offset`, `group`, `time` and `ignore` name columns. `params` are those of
    `gbt.Classifier`.
    """
    trained = _native.train_files(
        job(params, init_model, verbose, callbacks),
        path,
        columns(target, weight, offset, group, time, ignore),
        [valid] if isinstance(valid, str | PathLike) else list(valid),
    )
    warn(trained["notes"])
    return Model(trained["models"][0])
