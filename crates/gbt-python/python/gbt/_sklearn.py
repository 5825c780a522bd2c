"""What scikit-learn asks of an estimator. It is imported only when it is the one that asks."""

import sys
import warnings
from typing import Any, ClassVar, TypeVar

from gbt import _native, _xgboost
from gbt._params import NAMES, Parameters

Self = TypeVar("Self", bound="Conventions")
# Whether a method wants a piece of metadata, or the name that it is passed under.
Request = bool | str | None


class NotFittedError(ValueError, AttributeError):
    """The estimator was used before `fit`."""


def _theirs(name: str) -> Any:
    return getattr(sys.modules.get("sklearn.exceptions"), name, None)


def not_fitted(message: str) -> NotFittedError:
    """It is scikit-learn's error too, if that has been imported."""
    if theirs := _theirs("NotFittedError"):
        both = type("NotFittedError", (NotFittedError, theirs), {"__reduce__": _as_plain})
        return both(message)  # type: ignore[no-any-return]
    return NotFittedError(message)


def _as_plain(error: NotFittedError) -> tuple[type[NotFittedError], tuple[Any, ...]]:
    return NotFittedError, error.args


def warn_of_column() -> None:
    message = "A column-vector y was passed when a 1d array was expected, and is read as one"
    warnings.warn(message, _theirs("DataConversionWarning") or UserWarning, stacklevel=3)


class Conventions(Parameters):
    _estimator_type: ClassVar[str]
    _names: ClassVar[tuple[str, ...]] = NAMES

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in self._names} | self._aliases

    def set_params(self: Self, **params: Any) -> Self:
        """Change the constructor's arguments."""
        known = {*self._names, *self._aliases, *_xgboost.NAMES}
        _native.check_names([name for name in params if name not in known])
        for name, value in params.items():
            (vars(self) if name in self._names else self._aliases)[name] = value
        return self

    def set_fit_request(self: Self, **requests: Request) -> Self:
        """Say which keywords of `fit`, such as `qid=True`, metadata routing should pass to it."""
        return self._request("fit", requests)

    def set_score_request(self: Self, **requests: Request) -> Self:
        """The same for `score`."""
        return self._request("score", requests)

    def set_predict_request(self: Self, **requests: Request) -> Self:
        """The same for `predict` and `predict_proba`."""
        return self._request("predict", requests)._request("predict_proba", requests)

    def get_metadata_routing(self) -> Any:
        """The requests so far. Weights and offsets must be asked for or declined, never dropped."""
        if hasattr(self, "_metadata_request"):
            return self._metadata_request
        from sklearn.utils.metadata_routing import MetadataRequest

        routing = MetadataRequest(owner=type(self).__name__)
        for method in (routing.fit, routing.score):
            for name in ("sample_weight", "offset"):
                method.add_request(param=name, alias=None)
        return routing

    def _request(self: Self, method: str, requests: dict[str, Request]) -> Self:
        self._metadata_request: Any = self.get_metadata_routing()
        for name, alias in requests.items():
            getattr(self._metadata_request, method).add_request(param=name, alias=alias)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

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
