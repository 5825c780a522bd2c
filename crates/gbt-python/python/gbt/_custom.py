"""Losses and metrics of your own."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Link: TypeAlias = Literal["identity", "sigmoid", "softmax", "exp", "softplus"]
# Flat labels, how many of them a row has, the weights, and the queries.
_Targets: TypeAlias = tuple[Floats, int, Floats | None, NDArray[np.intp] | None]


class Loss:
    """A loss of your own, to pass as `objective`. Only `gradient` must be written.

    `y` has the shape (n,), or (n, targets). A class's label is its position among the sorted
    classes. `margin` is the raw scores with any offsets, in the shape (n,) or (n, outputs).

    A `gradient` or `value` that has a third parameter named `qid` gets a number for each row's
    query. The loss is then called on batches of whole queries, with each query's rows adjacent.
    """

    name: str | None = None
    """What the model records. By default, the name of the class."""

    link: Link | None = None
    """How a raw score becomes a prediction. The model stores it. By default "sigmoid" for two
    classes or for yes-or-no labels, "softmax" for more classes, and otherwise "identity"."""

    outputs: int | None = None
    """The raw scores a row. By default, one for each target, or each of over two classes."""

    def gradient(self, y: Floats, margin: Floats) -> tuple[ArrayLike, ArrayLike]:
        """The first derivative in each raw score, and the second or a stand-in that is not
        negative. gbt applies the row weights."""
        raise NotImplementedError(f"{type(self).__name__} must define gradient(y, margin)")

    def value(self, y: Floats, margin: Floats) -> ArrayLike:
        """Each row's loss. If it is defined, its mean is the default metric."""
        raise NotImplementedError

    def start(self, y: Floats, weights: Floats | None) -> ArrayLike | None:
        """The constant raw scores to start from. With None, those with the lowest loss."""
        return None

    def check_labels(self, y: Floats) -> None:
        """Raise ValueError if a label is outside the loss's domain."""


class Metric:
    """A metric of your own, to pass as `eval_metric`.

    `function(y, predicted)` also gets `sample_weight=` if the rows have weights, and `qid=` if it
    has that parameter. `predicted` is as `Model.predict` gives it. A bare function works too: it
    counts as `higher_is_better` if its name ends in "_score", as scikit-learn's do.
    """

    def __init__(
        self,
        function: Callable[..., float],
        name: str | None = None,
        higher_is_better: bool | None = None,
    ) -> None:
        self.function = function
        self.name = name or _name_of(function)
        is_score = _name_of(function).endswith("_score")
        self.higher_is_better = is_score if higher_is_better is None else bool(higher_is_better)
        self._takes_queries = _takes_queries(function)

    def _evaluate(self, targets: _Targets, values: Floats) -> float:
        labels, width, weights, _ = targets
        y, more = _rows(labels, width), _queries(targets, self._takes_queries)
        more |= {} if weights is None else {"sample_weight": weights}
        return float(self.function(y, _rows(values, len(values) // len(y)), **more))


Objective: TypeAlias = Loss | Callable[..., tuple[ArrayLike, ArrayLike]]
Metrics: TypeAlias = (
    str | Metric | Callable[..., float] | Sequence[str | Metric | Callable[..., float]]
)


def _name_of(function: Any) -> str:
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__))


def _takes_queries(function: Any) -> bool:
    try:
        return "qid" in inspect.signature(function).parameters
    except ValueError:  # A built-in function need not have a signature.
        return False


def _queries(targets: _Targets, are_wanted: bool) -> dict[str, Any]:
    return {"qid": targets[3]} if are_wanted else {}


def _rows(flat: Floats, width: int) -> Floats:
    return flat if width == 1 else flat.reshape(-1, width)


class Adapter:
    """A `Loss` or a function, over the flat arrays of the native code."""

    def __init__(self, objective: Objective, is_classifier: bool) -> None:
        if isinstance(objective, type):
            raise TypeError(f"objective must be an instance: {objective.__name__}()")
        self.loss = objective if isinstance(objective, Loss) else Loss()
        self.gradient = objective.gradient if isinstance(objective, Loss) else objective
        self.name = self.loss.name or _name_of(objective)
        self.has_value = type(self.loss).value is not Loss.value
        self.is_classifier = is_classifier
        self.to_gradient, self.to_value = map(_takes_queries, (self.gradient, self.loss.value))
        self.takes_queries = self.to_gradient or self.to_value

    def fit_to(self, classes: int | None, width: int) -> "Adapter":
        many = classes if classes and classes > 2 else None
        usual = "softmax" if many else "sigmoid" if classes or self.is_classifier else "identity"
        self.outputs, self.link = self.loss.outputs or many or width, self.loss.link or usual
        if self.link not in get_args(Link):
            raise ValueError(f"the link is `{self.link}`, but must be one of {get_args(Link)}")
        if classes and self.link == "softmax" and self.loss.outputs is None:
            self.outputs = classes
        return self

    def start(self, targets: _Targets, _: Floats) -> list[float] | None:
        labels, width, weights = targets[:3]
        self.loss.check_labels(_rows(labels, width))
        start = self.loss.start(_rows(labels, width), weights)
        return None if start is None else list(map(float, np.broadcast_to(start, self.outputs)))

    def total(self, targets: _Targets, scores: Floats) -> float:
        if not self.has_value:
            return np.nan
        labels, width, weights, _ = targets
        y, more = _rows(labels, width), _queries(targets, self.to_value)
        losses = self.loss.value(y, self._margin(scores), **more)
        values = np.reshape(losses, (len(y), -1)).sum(axis=1)
        return float(np.sum(values if weights is None else values * weights))

    def gradients(self, targets: _Targets, scores: Floats) -> tuple[Floats, Floats]:
        y, margin = _rows(*targets[:2]), self._margin(scores)
        result = self.gradient(y, margin, **_queries(targets, self.to_gradient))
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError(f"the loss `{self.name}` must return a pair: (gradient, hessian)")
        g, h = (np.asarray(part, np.float64) for part in result)
        if g.shape != margin.shape or h.shape not in (margin.shape, ()):
            raise ValueError(
                f"the loss `{self.name}` gave derivatives in the shapes {g.shape} and {h.shape}, "
                f"but the raw scores have the shape {margin.shape}"
            )
        return g.ravel("F"), np.broadcast_to(h, margin.shape).ravel("F")

    def _margin(self, scores: Floats) -> Floats:
        return scores if self.outputs == 1 else scores.reshape(self.outputs, -1).T
