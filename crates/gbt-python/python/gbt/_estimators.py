"""Gradient boosting in scikit-learn's style. It does not need scikit-learn."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbt import _data, _native
from gbt._base import Estimator
from gbt._columns import Spelt
from gbt._model import Model
from gbt._scores import accuracy, r_squared


def _as_they_came(stored: NDArray[Any], y: Any, labels: Sequence[Any]) -> tuple[NDArray[Any], Any]:
    """A model's classes in the type and the order of the labels `y`, and their positions among
    the model's if that order is another."""
    levels = labels[0][1] if labels and isinstance(labels[0], tuple) else None
    if not isinstance(levels, Spelt):
        dtype = getattr(y, "dtype", None)
        if isinstance(dtype, np.dtype) and dtype.kind == "S":
            return np.char.encode(stored), None
        is_kept = isinstance(dtype, np.dtype) and dtype.kind in "biufO"
        return stored.astype(dtype if is_kept else stored.dtype), None
    by_text = dict(zip(levels, levels.objects, strict=True))
    objects = np.fromiter((by_text.get(text, text) for text in stored), object)
    with contextlib.suppress(TypeError):
        if ((order := np.argsort(objects)) != np.arange(len(order))).any():
            return objects[order], order
    return objects, None


class Classifier(Estimator):
    """Gradient-boosted trees for two or more classes of any type, or several yes-or-no labels."""

    _estimator_type = "classifier"

    def _adopt(self, model: Model, y: Any = None, labels: Sequence[Any] = ()) -> None:
        stored = model.classes
        if stored is None and not model._native.has_chances:
            raise ValueError(f"{model} is not a classifier")
        stored = np.array([0, 1]) if stored is None else stored
        if (count := self._aliases.get("num_class")) not in (None, len(stored)):
            raise ValueError(f"`num_class` is {count}, but there are {len(stored)} classes")
        super()._adopt(model)
        self._classes, self._order = _as_they_came(stored, y, labels)
        self._is_multi_label = model.classes is None

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, in the order of `predict_proba`'s columns. For yes-or-no labels, 0 and 1."""
        self._fitted()
        return self._classes

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)

    def _predict(self, X: Any, output: Any = "value", **options: Any) -> NDArray[np.float64]:
        values = super()._predict(X, output, **options)
        if self._order is None:
            return values
        return values[:, self._order] if values.ndim == 2 else (output == "value") - values

    def predict_proba(
        self, X: Any, *, offset: Any = None, strict: bool = False
    ) -> NDArray[np.float64]:
        """Each row's probability of each class or of each yes-or-no label, in the shape (n, K).

        With `strict`, a category or a missing value that training never saw is an error.
        """
        values = self._predict(X, offset=offset, strict=strict)
        if values.ndim == 2:
            return values
        both = np.empty((len(values), 2))
        both[:, 0], both[:, 1] = 1 - values, values
        return both

    def predict(self, X: Any, *, offset: Any = None, strict: bool = False) -> NDArray[Any]:
        """Each row's likeliest label or, of yes-or-no labels, 0 or 1 for each."""
        values = self._predict(X, offset=offset, strict=strict)
        is_each = values.ndim == 1 or self._is_multi_label
        return self._classes.take(values > 0.5 if is_each else values.argmax(axis=1))

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, offset: Any = None) -> float:
        """The share of rows that are predicted wholly right."""
        return accuracy(y, self.predict(X, offset=offset), sample_weight)


class Regressor(Estimator):
    """Gradient-boosted trees for quantities, counts, quantiles or survival times."""

    _estimator_type = "regressor"

    def _adopt(self, model: Model, y: Any = None, labels: Sequence[Any] = ()) -> None:
        if model.classes is not None:
            raise ValueError(f"{model} is a classifier")
        super()._adopt(model)

    def predict(self, X: Any, *, offset: Any = None, strict: bool = False) -> NDArray[np.float64]:
        """Each row's predicted value, or one for each target or quantile.

        With `strict`, a category or a missing value that training never saw is an error.
        """
        return self._predict(X, offset=offset, strict=strict)

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, offset: Any = None) -> float:
        """R², the share of the labels' variance that the model explains: its mean over targets."""
        return r_squared(y, self.predict(X, offset=offset), sample_weight)


class Ranker(Estimator):
    """Gradient-boosted trees that order the rows of each query. `fit` needs `qid`."""

    _estimator_type = "ranker"

    def _settings(self) -> dict[str, Any]:
        usual = None if isinstance(self.objective, str | None) else "ndcg@32"
        return self.get_params() | {"eval_metric": self.eval_metric or usual}

    def _metrics(self) -> list[str]:
        return [] if self._fitted()._native.loss.startswith("rank:") else ["ndcg@32"]

    def predict(self, X: Any, *, offset: Any = None, strict: bool = False) -> NDArray[np.float64]:
        """Each row's score. Within a query, a higher one ranks first.

        With `strict`, a category or a missing value that training never saw is an error.
        """
        return self._predict(X, offset=offset, strict=strict)

    def score(
        self, X: Any, y: Any, sample_weight: Any = None, *, qid: Any = None, offset: Any = None
    ) -> float:
        """The mean over the queries of NDCG or, for rank:map, of average precision."""
        data = _data.dataset(self._fitted()._table(X), y, sample_weight, offset, qid)
        return _native.evaluate(self.model_._native, data, self._metrics(), self._jobs() or 0)[0][1]
