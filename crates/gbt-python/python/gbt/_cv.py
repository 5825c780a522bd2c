"""Cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbt import _data, _files, _native, _sources, _training
from gbt._base import Estimator
from gbt._model import Model


@dataclass(frozen=True)
class CrossValidation:
    """The results of `gbt.cv`. The dictionaries are by metric."""

    mean: dict[str, float]
    """The mean over the folds."""
    std: dict[str, float]
    """The standard deviation over the folds."""
    rounds: int
    """The rounds of the folds' models. With early stopping, the number with the best mean."""
    learning_rate: float
    """Their learning rate. Give it with `rounds`, since the preset would choose another."""
    folds: dict[str, list[float]] = field(repr=False)
    """The value in each fold."""
    curves: dict[str, list[float]] = field(repr=False)
    """The mean after each round."""
    models: list[Model] = field(repr=False)
    """Each fold's model."""
    test_rows: list[NDArray[np.intp]] = field(repr=False)
    """The positions of the rows that each was scored on."""
    _first_round: int = field(repr=False)


def cv(
    source: Estimator | _sources.Source,
    X: Any = None,
    y: Any = None,
    *,
    folds: int = 5,
    init_model: Any = None,
    verbose: bool | int = False,
    callbacks: Sequence[_training.Callback] = (),
    **more: Any,
) -> CrossValidation:
    """Train on all but one of `folds` parts and score that part, for each in turn.

    `cv(estimator, X, y)` takes `sample_weight`, `offset`, `qid`, `groups` and `time`, as `fit`
    does. `cv(source, target=...)` takes a path or batches, and the rest, as `train` does.

    Classes keep their shares, and a group stays in one part. With times there is one more part,
    and each model trains only on earlier ones. Early stopping follows the mean of the folds.
    """
    if isinstance(source, Estimator):
        data = _data.dataset(_data.table(X), y, **more)
        with source._job(init_model, verbose, callbacks, folds) as job:
            trained = _native.train(job, data, source._estimator_type, [])
    elif X is None and y is None:
        roles = ("target", "weight", "offset", "group", "time", "ignore")
        columns = _files.roles(**{role: more.pop(role) for role in roles if role in more})
        with _training.Job(more, init_model, verbose, callbacks, folds) as job:
            trained = _sources.run(job, source, columns)
    else:
        raise TypeError("call cv(estimator, X, y) or cv(source, target=...)")
    _training.tell(trained, verbose)
    scores, models = trained["scores"], list(map(Model, trained["models"]))
    return CrossValidation(
        mean={metric: mean for metric, mean, _, _ in scores},
        std={metric: std for metric, _, std, _ in scores},
        rounds=models[0].n_rounds,
        learning_rate=models[0].params["learning_rate"],
        folds={metric: values for metric, _, _, values in scores},
        curves={metric: values for _, metric, values in trained["curves"]},
        models=models,
        test_rows=[np.array(rows, np.intp) for rows in trained["test_rows"]],
        _first_round=trained["first_round"],
    )
