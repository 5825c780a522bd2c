"""AdaBoost, with scikit-learn's parameters, attributes and staged methods."""

import copy
import numbers
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbt import _sklearn
from gbt._base import Estimator
from gbt._estimators import Classifier, Regressor
from gbt._scores import accuracy, r_squared

Self = TypeVar("Self", bound="_AdaBoost")
Floats = NDArray[np.float64]

_TREE_SETTINGS = {
    "max_depth": "max_depth",
    "max_leaf_nodes": "max_leaves",
    "min_samples_leaf": "min_child_samples",
}


def _tree_settings(tree: Any, kind: str) -> dict[str, Any]:
    """The size of a scikit-learn decision tree, as gbt's parameters."""
    if (type(tree).__module__.split(".")[0], type(tree).__name__) != ("sklearn", kind):
        raise TypeError(f"estimator must be None or scikit-learn's {kind}, not {tree!r}")
    given, usual = tree.get_params(), type(tree)().get_params()
    for name, value in given.items():
        is_size = name in _TREE_SETTINGS and isinstance(value, numbers.Integral | None)
        if not is_size and name != "random_state" and value != usual[name]:
            raise ValueError(
                f"gbt cannot follow the estimator's {name}={value!r}: it reads only "
                f"{', '.join(_TREE_SETTINGS)}, as whole numbers"
            )
    return {ours: given[theirs] or 0 for theirs, ours in _TREE_SETTINGS.items()}


class WeakLearner:
    """One of `estimators_`."""

    def __init__(self, ensemble: "_AdaBoost", index: int) -> None:
        self._ensemble, self._index = ensemble, index

    def predict(self, X: Any) -> NDArray[Any]:
        """What this tree alone says of each row."""
        return self._ensemble._decide(self._ensemble._margins(X, self._index, self._index + 1))


class _AdaBoost(Estimator):
    _tree: ClassVar[str]
    estimator: Any

    def _keep(self, arguments: dict[str, Any], others: dict[str, Any]) -> None:
        vars(self).update({name: arguments[name] for name in self._names})
        self._aliases = others

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, **more: Any) -> Self:
        """Train. It takes all that `gbt.Classifier.fit` does, but for offsets and `init_model`."""
        if getattr(y, "shape", ())[1:] == (1,):
            _sklearn.warn_of_column()
        return super().fit(X, y, sample_weight=sample_weight, **more)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments and, if `deep`, those of `estimator`."""
        inner = (
            self.estimator.get_params() if deep and hasattr(self.estimator, "get_params") else {}
        )
        return super().get_params() | {f"estimator__{name}": x for name, x in inner.items()}

    def set_params(self: Self, **params: Any) -> Self:
        """Change the constructor's arguments, or with `estimator__` those of `estimator`."""
        self.estimator, prefix = params.pop("estimator", self.estimator), "estimator__"
        if inner := {n[len(prefix) :]: params.pop(n) for n in list(params) if n.startswith(prefix)}:
            self.estimator = self.estimator_.set_params(**inner)
        return super().set_params(**params)

    def _settings(self) -> dict[str, Any]:
        params = {name: x for name, x in self.get_params(deep=False).items() if x is not None}
        if "estimator" in params:
            size = _tree_settings(params.pop("estimator"), self._tree)
            if twice := size.keys() & params.keys():
                raise ValueError(f"give estimator or {twice.pop()}, not both")
            params |= size
        if params.get("algorithm") == "SAMME.R":
            params["algorithm"] = "real"
        if params.setdefault("booster", "adaboost") != "adaboost":
            raise ValueError("for another booster, use gbt.Classifier or gbt.Regressor")
        return params

    @property
    def estimator_(self) -> Any:
        """A scikit-learn tree of the size that `estimator` asks for."""
        if self.estimator is not None:
            return copy.deepcopy(self.estimator)
        from sklearn import tree

        usual = 1 if self._estimator_type == "classifier" else 3
        return getattr(tree, self._tree)(
            max_depth=usual if self.max_depth is None else self.max_depth or None
        )

    @property
    def estimators_(self) -> list[WeakLearner]:
        """The trees."""
        return [WeakLearner(self, index) for index in range(self._fitted().n_rounds)]

    @property
    def estimator_weights_(self) -> Floats:
        """Each tree's vote, and 0 for the rounds that were not run."""
        return self._padded(self._votes(), 0)

    @property
    def estimator_errors_(self) -> Floats:
        """Each tree's weighted error, and 1 for the rounds that were not run."""
        return self._padded(self.diagnostics_.errors, 1)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of a tree's gain, averaged over the trees by their votes."""
        return self.diagnostics_.importances

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        """The predictions after each round."""
        return map(self._decide, self._staged_margins(X))

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """The score after each round."""
        score = accuracy if self._estimator_type == "classifier" else r_squared
        return (score(y, predicted, sample_weight) for predicted in self.staged_predict(X))

    def _votes(self) -> Floats:
        return self.diagnostics_.alphas * (2 if self._estimator_type == "classifier" else 1)

    def _padded(self, values: Floats, filler: float) -> Floats:
        return np.pad(
            values, (0, max((self.n_estimators or 0) - len(values), 0)), constant_values=filler
        )

    def _margins(self, X: Any, start: int, stop: int) -> Floats:
        return self._predict(X, "margin", rounds=range(start, stop))

    def _staged_margins(self, X: Any) -> Iterator[Floats]:
        return (self._margins(X, 0, stop + 1) for stop in range(self._fitted().n_rounds))

    def _decide(self, margins: Floats) -> NDArray[Any]:
        return margins

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = False
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        return tags


_SHARED = (
    "estimator",
    "n_estimators",
    "learning_rate",
    "random_state",
    "max_depth",
    "tree_method",
    "early_stopping_rounds",
    "validation_fraction",
    "n_jobs",
)


class AdaBoostClassifier(_AdaBoost, Classifier):
    """AdaBoost for two classes, and SAMME for more. `algorithm="real"` gives Real AdaBoost.

    The trees are stumps, unless `max_depth` or a scikit-learn tree as `estimator` says otherwise.
    Any other parameter of gbt that AdaBoost reads can be given too.
    """

    _tree = "DecisionTreeClassifier"
    _names = (*_SHARED, "algorithm", "criterion")

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
        algorithm: Literal["samme", "real", "SAMME", "SAMME.R"] | None = None,
        criterion: Literal["gini", "error"] | None = None,
        max_depth: int | None = None,
        tree_method: Literal["exact", "hist", "approx", "approx_local"] | None = None,
        early_stopping_rounds: int | None = None,
        validation_fraction: float | None = None,
        n_jobs: int | None = None,
        **params: Any,
    ) -> None:
        self._keep(locals(), params)

    def decision_function(self, X: Any) -> Floats:
        """Each class's share of the votes, less its mean. For two classes, their difference."""
        return self._margins(X, 0, self._fitted().n_rounds) * (self.n_classes_ - 1)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logs of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """`decision_function` after each round."""
        return (margins * (self.n_classes_ - 1) for margins in self._staged_margins(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """`predict_proba` after each round."""
        for margins in map(_by_class, self._staged_margins(X)):
            odds = np.exp(margins - margins.max(axis=1, keepdims=True))
            yield odds / odds.sum(axis=1, keepdims=True)

    def _staged_margins(self, X: Any) -> Iterator[Floats]:
        # The model's discrete trees are divided by all its votes, and each stage's by its own.
        votes, sums = np.cumsum(self._votes()), np.zeros(())
        is_discrete = self._fitted().params["algorithm"] == "samme"
        for index, so_far in enumerate(votes):
            sums = sums + self._margins(X, index, index + 1)
            yield sums * (votes[-1] / so_far if is_discrete else 1)

    def _decide(self, margins: Floats) -> NDArray[Any]:
        return np.asarray(self.classes_[_by_class(margins).argmax(axis=1)])


def _by_class(margins: Floats) -> Floats:
    return np.column_stack([-margins, margins]) / 2 if margins.ndim == 1 else margins


class AdaBoostRegressor(_AdaBoost, Regressor):
    """AdaBoost.R2. It predicts the weighted median of its trees.

    The trees have a depth of 3, unless `max_depth` or a scikit-learn tree as `estimator` says
    otherwise. Any other parameter of gbt that AdaBoost reads can be given too.
    """

    _tree = "DecisionTreeRegressor"
    _names = (*_SHARED, "loss")

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        loss: Literal["linear", "square", "exponential"] = "linear",
        random_state: Any = None,
        max_depth: int | None = None,
        tree_method: Literal["exact", "hist", "approx", "approx_local"] | None = None,
        early_stopping_rounds: int | None = None,
        validation_fraction: float | None = None,
        n_jobs: int | None = None,
        **params: Any,
    ) -> None:
        self._keep(locals(), params)
