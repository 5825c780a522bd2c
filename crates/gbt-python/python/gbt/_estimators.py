"""Estimators in scikit-learn's style. They do not need scikit-learn."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbt import _data, _native, _training
from gbt._model import Model
from gbt._params import NAMES, Parameters

Self = TypeVar("Self", bound="_Estimator")


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


class _Estimator(Parameters):
    _estimator_type: ClassVar[str]
    model_: Model

    def fit(
        self: Self,
        X: Any,
        y: Any,
        *,
        sample_weight: Any = None,
        eval_set: Sequence[tuple[Any, Any]] | None = None,
        sample_weight_eval_set: Sequence[Any] | None = None,
        verbose: bool | int = False,
        callbacks: Sequence[_training.Callback] = (),
    ) -> Self:
        """Train on a NumPy array, a pandas frame or a SciPy sparse matrix.

        Text and categorical columns are categories. NaN and None are missing.

        Each (X, y) in `eval_set` is scored after every round, into `evals_result_`, and early
        stopping follows the last. `verbose` prints the scores every so many rounds. Each of
        `callbacks` is called as `f(round, scores)`, and returns True to end training.
        """
        pairs = list(eval_set or ())
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise TypeError("eval_set must be a list of (X, y) pairs")
        weights = [None] * len(pairs) if sample_weight_eval_set is None else sample_weight_eval_set
        if len(weights) != len(pairs):
            raise ValueError("sample_weight_eval_set must have one entry for each of eval_set")
        target, names = getattr(y, "name", None), _data.column_names(X)
        model, curves, _, notes = _native.train(
            _training.settings(self.get_params()),
            _data.dataset(X, y, sample_weight),
            self._estimator_type == "classifier",
            target if isinstance(target, str) else None,
            [_data.dataset(x, y, w, names) for (x, y), w in zip(pairs, weights, strict=True)],
            _training.on_round(verbose, callbacks),
        )
        self.model_ = Model(model)
        self.evals_result_ = _training.nested(curves)
        dtype = getattr(y, "dtype", None)
        self._label_dtype = dtype if isinstance(dtype, np.dtype) and dtype.kind != "m" else None
        _training.warn(notes)
        return self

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
        return {name: getattr(self, name) for name in NAMES} | self._aliases

    def set_params(self: Self, **params: Any) -> Self:
        """Change the constructor's arguments."""
        _native.check_names(list(params))
        for name, value in params.items():
            (vars(self) if name in NAMES else self._aliases)[name] = value
        return self

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.model_

    def _values(self, X: Any) -> NDArray[np.float64]:
        return self._fitted().predict(X, n_jobs=self._aliases.get("nthread", self.n_jobs))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        is_classifier = self._estimator_type == "classifier"
        return utils.Tags(
            estimator_type=self._estimator_type,
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags() if is_classifier else None,
            regressor_tags=None if is_classifier else utils.RegressorTags(),
            input_tags=utils.InputTags(allow_nan=True, sparse=True, string=True),
        )

    def __repr__(self) -> str:
        given = (f"{name}={x!r}" for name, x in self.get_params().items() if x is not None)
        return f"{type(self).__name__}({', '.join(given)})"


def _aligned(y: Any, predicted: NDArray[Any]) -> NDArray[Any]:
    labels = np.asarray(y).reshape(-1)
    if len(labels) != len(predicted):
        raise ValueError(f"there are {len(predicted)} rows, but {len(labels)} labels")
    return labels


class Classifier(_Estimator):
    """Gradient-boosted trees for two or more classes, with labels of any type."""

    _estimator_type = "classifier"

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, in the order of `predict_proba`'s columns."""
        return np.asarray(self._fitted().classes, self._label_dtype)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each class, in the shape (n, K)."""
        values = self._values(X)
        return np.column_stack([1 - values, values]) if values.ndim == 1 else values

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's likeliest label."""
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are predicted right."""
        predicted = self.predict(X)
        labels = _aligned(y, predicted)
        if isinstance(labels[0], str) != isinstance(predicted[0], str):
            raise TypeError(
                f"y has labels such as {labels[0]!r}, but the classes are {self.classes_}"
            )
        return float(np.average(labels == predicted, weights=sample_weight))


class Regressor(_Estimator):
    """Gradient-boosted trees for a quantity."""

    _estimator_type = "regressor"

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each row's predicted value."""
        return self._values(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², the share of the labels' variance that the model explains."""
        predicted = self.predict(X)
        labels = _aligned(y, predicted).astype(np.float64)
        mean = np.average(labels, weights=sample_weight)
        error, spread = (
            np.average((labels - x) ** 2, weights=sample_weight) for x in (predicted, mean)
        )
        return float(1 - error / spread) if spread else float(error == 0)
