"""What training from memory, from files and from batches share."""

import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypeVar

import numpy as np

from gbt import _native, _xgboost
from gbt._custom import Adapter, Loss, Metric
from gbt._model import Model, load
from gbt._progress import Latest, progress

T = TypeVar("T")

# It gets the round, from 0, and each validation set's metrics, and returns True to stop.
Callback: TypeAlias = Callable[[int, dict[str, dict[str, float]]], bool | None]


class Job:
    """What to train, whatever the data comes from. As a context, it ends its progress bar."""

    def __init__(
        self,
        params: Mapping[str, Any],
        init_model: Any,
        verbose: bool | int,
        callbacks: Sequence[Callback],
        folds: int | None = None,
        is_classifier: bool = False,
    ) -> None:
        params, self.loss, self.metrics = _xgboost.without_keywords(dict(params)), None, []
        _native.check_names(list(params))
        if callable(objective := params.get("objective")) or isinstance(objective, Loss):
            self.loss = Adapter(params.pop("objective"), is_classifier)
        wanted = params.get("eval_metric")
        wanted = wanted if isinstance(wanted, list | tuple) else [wanted]
        if any(callable(each) or isinstance(each, Metric) for each in wanted):
            self.metrics = [Metric(each) if callable(each) else each for each in wanted]
            names = [getattr(each, "name", each) for each in self.metrics]
            if len(set(names)) < len(names):
                raise ValueError(
                    f"the metrics {names} share a name; use gbt.Metric(function, name)"
                )
            del params["eval_metric"]
        if not all(map(callable, callbacks := list(callbacks or ()))):
            raise TypeError("each of callbacks must be a function f(round, scores)")
        self.settings = [(name, _text(x)) for name, x in params.items() if x is not None]
        self.init_model = None if init_model is None else model_of(init_model)._native
        self.folds, self._callbacks, self._progress = folds, callbacks, progress(verbose)
        self.on_round = self._on_round if self._progress or callbacks else None

    def _on_round(self, index: int, total: int, latest: Latest) -> bool:
        if self._progress:
            self._progress.update(index, total, latest)
        return any([callback(index, nested(latest)) for callback in self._callbacks])

    def __enter__(self) -> "Job":
        return self

    def __exit__(self, *_: object) -> None:
        if self._progress:
            self._progress.close()


def model_of(source: Any) -> Model:
    """The model that a path or an estimator stands for."""
    if isinstance(source, str | PathLike):
        return load(source)
    model = source._fitted() if hasattr(source, "_fitted") else source
    if not isinstance(model, Model):
        raise TypeError(f"expected a gbt.Model, a fitted gbt estimator or a path, not {source!r}")
    return model


def _text(value: Any) -> Any:
    """A value as the texts that its parameter's own type then parses."""
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, each in value.items()]
    if type(value).__module__.startswith("numpy.random"):
        return str(np.frombuffer(value.bytes(4), "<u4")[0])
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return list(map(_text, value)) if is_list else str(value)


def nested(rows: Iterable[tuple[str, str, T]]) -> dict[str, dict[str, T]]:
    sets: dict[str, dict[str, T]] = {}
    for name, metric, value in rows:
        sets.setdefault(name, {})[metric] = value
    return sets


def tell(trained: "_native.Trained", verbose: bool | int) -> None:
    if verbose and trained["chosen"]:
        print("Chosen:", ", ".join(trained["chosen"]), file=sys.stderr)
    warn(trained["notes"], stacklevel=4)


def warn(notes: list[str], stacklevel: int = 3) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=stacklevel)
