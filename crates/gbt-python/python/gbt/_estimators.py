"""Estimators in scikit-learn's style. They do not need scikit-learn."""

import sys
from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbt import _data, _native, _training
from gbt._diagnostics import Diagnostics
from gbt._model import Model
from gbt._params import NAMES, Parameters
from gbt._scores import accuracy, r_squared

Self = TypeVar("Self", bound="Estimator")


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


def _not_fitted() -> type[NotFittedError]:
    """It is scikit-learn's error too, if that has been imported."""
    if theirs := getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None):
        return type("NotFittedError", (NotFittedError, theirs), {"__reduce__": _as_plain})
    return NotFittedError


def _as_plain(error: NotFittedError) -> tuple[type[NotFittedError], tuple[Any, ...]]:
    return NotFittedError, error.args


class Estimator(Parameters):
    _estimator_type: ClassVar[str]
    _names: ClassVar[tuple[str, ...]] = NAMES
    model_: Model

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
        init_model: Any = None,
        eval_set: Sequence[tuple[Any, Any]] | None = None,
        sample_weight_eval_set: Sequence[Any] | None = None,
        eval_offset: Sequence[Any] | None = None,
        eval_qid: Sequence[Any] | None = None,
        verbose: bool | int = False,
        callbacks: Sequence[_training.Callback] = (),
    ) -> Self:
        """Train on a NumPy array, a pandas frame or a SciPy sparse matrix.

        Text and categorical columns are categories. NaN and None are missing. `y` can have a
        column for each of several targets or yes-or-no labels.

        `offset` is added to each row's raw score, and prediction will need it too. `qid` is each
        row's query, in any order. `groups` and `time` govern the rows that `validation_fraction`
        holds out. `init_model` is a model, an estimator or a path to add rounds to.

        Each (X, y) in `eval_set` is scored after every round, into `evals_result_`, and early
        stopping follows the last. `verbose` prints the scores every so many rounds. Each of
        `callbacks` is called as `f(round, scores)`, and returns True to end training.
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
        names = _data.column_names(X)
        trained = _native.train(
            self._job(init_model, verbose, callbacks),
            self._dataset(X, y, sample_weight, offset, qid, groups, time),
            self._estimator_type,
            [
                self._dataset(rows, labels, weights, offsets, queries, names=names)
                for (rows, labels), weights, offsets, queries in zip(pairs, *lists, strict=True)
            ],
        )
        self.model_ = Model(trained["models"][0])
        self.evals_result_ = _training.nested(trained["curves"])
        self._diagnostics = trained["diagnostics"]
        dtype = getattr(y, "dtype", None)
        self._label_dtype = dtype if isinstance(dtype, np.dtype) and dtype.kind != "m" else None
        _training.warn(trained["notes"])
        return self

    def _settings(self) -> dict[str, Any]:
        return self.get_params()

    def _job(
        self,
        init_model: Any,
        verbose: bool | int,
        callbacks: Sequence[_training.Callback],
        folds: int | None = None,
    ) -> "_native.Job":
        params, classifies = self._settings(), self._estimator_type == "classifier"
        return _training.job(
            params, init_model, verbose, callbacks, folds=folds, is_classifier=classifies
        )

    def _dataset(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        offset: Any = None,
        qid: Any = None,
        groups: Any = None,
        time: Any = None,
        names: list[str] | None = None,
    ) -> _data.Dataset:
        if qid is not None and groups is not None:
            raise ValueError("give qid or groups, not both: queries are the groups")
        if qid is not None and sample_weight is not None and len(sample_weight) != len(qid):
            sample_weight = _data.by_row(sample_weight, qid)
        groups = groups if qid is None else qid
        return _data.dataset(
            X, y, names=names, weights=sample_weight, offset=offset, groups=groups, time=time
        )

    @property
    def best_iteration(self) -> int:
        """The last round that the model has, from 0. With early stopping, that is the best."""
        return self._fitted().n_rounds - 1

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's mean gain, scaled to sum to 1, as in XGBoost."""
        gains = self._fitted().importance("gain")
        return gains / (float(gains.sum()) or 1.0)

    @property
    def diagnostics_(self) -> Diagnostics:
        """How training went, if the booster is AdaBoost or a cascade."""
        if self._fitted() and self._diagnostics is None:
            raise AttributeError("only AdaBoost and cascades have diagnostics_")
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

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in self._names} | self._aliases

    def set_params(self: Self, **params: Any) -> Self:
        """Change the constructor's arguments."""
        _native.check_names(list(params))
        for name, value in params.items():
            (vars(self) if name in self._names else self._aliases)[name] = value
        return self

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted()(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.model_

    def _values(self, X: Any, offset: Any) -> NDArray[np.float64]:
        jobs = self._aliases.get("nthread", self.n_jobs)
        return self._fitted().predict(X, offset=offset, n_jobs=jobs)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        kind = None if self._estimator_type == "ranker" else self._estimator_type
        return utils.Tags(
            estimator_type=kind,
            target_tags=utils.TargetTags(required=True, multi_output=kind is not None),
            classifier_tags=utils.ClassifierTags(multi_label=True)
            if kind == "classifier"
            else None,
            regressor_tags=utils.RegressorTags() if kind == "regressor" else None,
            input_tags=utils.InputTags(allow_nan=True, sparse=True, string=True),
        )

    def __repr__(self) -> str:
        given = (f"{name}={x!r}" for name, x in self.get_params(False).items() if x is not None)
        return f"{type(self).__name__}({', '.join(given)})"


class Classifier(Estimator):
    """Gradient-boosted trees for two or more classes of any type, or several yes-or-no labels."""

    _estimator_type = "classifier"

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, in the order of `predict_proba`'s columns. For yes-or-no labels, 0 and 1."""
        classes = self._fitted().classes
        return np.asarray([0, 1] if classes is None else classes, self._label_dtype)

    def predict_proba(self, X: Any, *, offset: Any = None) -> NDArray[np.float64]:
        """Each row's probability of each class or of each yes-or-no label, in the shape (n, K)."""
        values = self._values(X, offset)
        return np.column_stack([1 - values, values]) if values.ndim == 1 else values

    def predict(self, X: Any, *, offset: Any = None) -> NDArray[Any]:
        """Each row's likeliest label or, of yes-or-no labels, 0 or 1 for each."""
        chances = self.predict_proba(X, offset=offset)
        is_multi_label = self.model_.classes is None
        chosen = (chances > 0.5).astype(np.intp) if is_multi_label else chances.argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, offset: Any = None) -> float:
        """The share of rows that are predicted wholly right."""
        return accuracy(y, self.predict(X, offset=offset), sample_weight)


class Regressor(Estimator):
    """Gradient-boosted trees for quantities, counts, quantiles or survival times."""

    _estimator_type = "regressor"

    def predict(self, X: Any, *, offset: Any = None) -> NDArray[np.float64]:
        """Each row's predicted value, or one for each target or quantile."""
        return self._values(X, offset)

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, offset: Any = None) -> float:
        """R², the share of the labels' variance that the model explains: its mean over targets."""
        return r_squared(y, self.predict(X, offset=offset), sample_weight)


class Ranker(Estimator):
    """Gradient-boosted trees that order the rows of each query. `fit` needs `qid`."""

    _estimator_type = "ranker"

    def _settings(self) -> dict[str, Any]:
        usual = None if isinstance(self.objective, str | None) else "ndcg@32"
        return self.get_params() | {"eval_metric": self.eval_metric or usual}

    def predict(self, X: Any, *, offset: Any = None) -> NDArray[np.float64]:
        """Each row's score. Within a query, a higher one ranks first."""
        return self._values(X, offset)

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, qid: Any = None, offset: Any = None
    ) -> float:
        """The mean over the queries of NDCG or, for rank:map, of average precision."""
        data = self._dataset(X, y, sample_weight, offset, qid, names=self._fitted().feature_names)
        metrics = [] if self.model_.params["objective"].startswith("rank:") else ["ndcg@32"]
        return _native.evaluate(self.model_._native, data, metrics)[0][1]
