"""What all the estimators share."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbt import _data, _native, _sklearn, _training, _xgboost
from gbt._diagnostics import Diagnostics
from gbt._files import Path
from gbt._model import Format, Model, load

Self = TypeVar("Self", bound="Estimator")


class Estimator(_sklearn.Conventions):
    evals_result_: dict[str, dict[str, list[float]]]
    """Each validation set's metrics after each round."""

    def fit(
        self: Self,
        X: Any,
        y: Any,
        *,
        sample_weight: Any = None,
        offset: Any = None,
        qid: Any = None,
        groups: Any = None,
        time: Any = None,
        init_model: "Model | Estimator | Path | None" = None,
        eval_set: Sequence[tuple[Any, Any]] | None = None,
        sample_weight_eval_set: Sequence[Any] | None = None,
        eval_offset: Sequence[Any] | None = None,
        eval_qid: Sequence[Any] | None = None,
        verbose: bool | int = False,
        callbacks: Sequence[_training.Callback] = (),
    ) -> Self:
        """Train on a NumPy array, a SciPy sparse matrix, or a pandas, Polars or Arrow table.

        Text and categorical columns are categories, but texts that are really numbers or dates are
        an error. NaN and None are missing.

        Parameters
        ----------
        y
            The labels. It can have a column for each of several targets or yes-or-no labels.
        sample_weight
            A weight for each row or, with `qid`, for each query. A row of weight 0 is left out.
        offset
            What is added to each row's raw score. Prediction will need it too.
        qid
            Each row's query, in any order.
        groups, time
            They govern the rows that `validation_fraction` holds out: a group stays on one side,
            and the latest rows are the ones held out.
        init_model
            A model, an estimator or a path to add rounds to.
        eval_set
            (X, y) pairs to score after every round, into `evals_result_`. Early stopping follows
            the last.
        sample_weight_eval_set, eval_offset, eval_qid
            Lists with an entry for each of `eval_set`.
        verbose
            True shows a progress bar, and a number prints the scores every so many rounds.
        callbacks
            Each is called as `f(round, scores)` after every round, and returns True to stop.
        """
        pairs = list(eval_set or ())
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise TypeError("eval_set must be a list of (X, y) pairs")
        extras = {
            "sample_weight_eval_set": sample_weight_eval_set,
            "eval_offset": eval_offset,
            "eval_qid": eval_qid,
        }
        for name, given in extras.items():
            if given is not None and len(given) != len(pairs):
                raise ValueError(f"{name} must have one entry for each of eval_set")
        lists = ([None] * len(pairs) if given is None else given for given in extras.values())
        data = _data.dataset(_data.table(X), y, sample_weight, offset, qid, groups, time)
        wanted = set(_data.names(data["table"]) or ()) or None
        valid = [
            _data.dataset(_data.table(rows, wanted), labels, *more)
            for (rows, labels), *more in zip(pairs, *lists, strict=True)
        ]
        with self._job(init_model, verbose, callbacks) as job:
            trained = _native.train(job, data, self._estimator_type, valid)
        self._adopt(Model(trained["models"][0]), y, data["labels"])
        self.evals_result_ = _training.nested(trained["curves"])
        self._first_round, self._diagnostics = trained["first_round"], trained["diagnostics"]
        _training.tell(trained, verbose)
        return self

    def _adopt(self, model: Model, y: Any = None, labels: Sequence[Any] = ()) -> None:
        """Take a model as this one's own. `y` and `labels` are what it was just trained on."""
        self._model, self.evals_result_, self._first_round, self._diagnostics = model, {}, 0, None

    def _settings(self) -> dict[str, Any]:
        return self.get_params(deep=False)

    def _job(
        self,
        init_model: Any,
        verbose: bool | int,
        callbacks: Sequence[_training.Callback],
        folds: int | None = None,
    ) -> _training.Job:
        params = {n: x for n, x in self._settings().items() if n not in _xgboost.FOR_ESTIMATORS}
        classifies = self._estimator_type == "classifier"
        return _training.Job(params, init_model, verbose, callbacks, folds, classifies)

    def apply(self, X: Any) -> NDArray[np.int32]:
        """The leaf that each row reaches in each tree, in the shape (n, trees)."""
        return self._fitted().predict(X, "leaf", n_jobs=self._jobs())

    def save_model(self, path: Path, format: Format = "gbt") -> None:
        """Write the model file, as `model_.save` does. The file's name does not set the format."""
        self._fitted().save(path, format)

    def load_model(self: Self, path: Path) -> Self:
        """Take a gbt, XGBoost or LightGBM model file as this estimator's model."""
        self._adopt(load(path))
        return self

    def evals_result(self) -> dict[str, dict[str, list[float]]]:
        """`evals_result_`, under XGBoost's name for it."""
        self._fitted()
        return self.evals_result_

    @property
    def model_(self) -> Model:
        """The trained model, which also explains, saves and exports."""
        return self._fitted()

    @model_.setter
    def model_(self, model: Model) -> None:
        self._adopt(model)

    @property
    def best_iteration(self) -> int:
        """The last round that the model has, from 0. With early stopping, that is the best."""
        return self._fitted().n_rounds - 1

    @property
    def best_score(self) -> float:
        """The last metric of the last validation set, at `best_iteration`."""
        curves = [curve for curves in self.evals_result().values() for curve in curves.values()]
        if not curves or self.best_iteration < self._first_round:
            raise AttributeError("best_score needs eval_set or validation_fraction, and a round")
        return curves[-1][self.best_iteration - self._first_round]

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's mean gain or other `importance_type`, scaled to sum to 1, as in XGBoost."""
        scores = self._fitted().importance(self._aliases.get("importance_type") or "gain")
        return scores / (float(scores.sum()) or 1.0)

    @property
    def diagnostics_(self) -> Diagnostics:
        """How training went, if the booster is AdaBoost or a cascade."""
        if self._fitted() and self._diagnostics is None:
            raise AttributeError("only AdaBoost and cascades have diagnostics_, from their fit")
        return Diagnostics._of(self._diagnostics or {})

    @property
    def n_features_in_(self) -> int:
        """The number of columns in training."""
        return self._fitted().n_features

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The columns' names, if the training data had any."""
        names = self._fitted().feature_names
        if names is None:
            raise AttributeError("the training data had no column names")
        return np.array(names, dtype=object)

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise _sklearn.not_fitted(
                f"this {type(self).__name__} is not fitted yet; call fit first"
            )
        return self._model

    def _jobs(self) -> int | None:
        return self._aliases.get("nthread", self.n_jobs)

    def _predict(self, X: Any, output: Any = "value", **options: Any) -> NDArray[np.float64]:
        model = self._fitted()
        if type(X) is np.ndarray and X.ndim == 2 and X.shape[1] != model.n_features:
            # scikit-learn's checks look for its own wording.
            raise ValueError(
                f"X has {X.shape[1]} features, but {type(self).__name__} is expecting "
                f"{model.n_features} features as input"
            )
        return model.predict(X, output, n_jobs=self._jobs(), **options)
