from os import PathLike
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gbt import _data, _native

Path: TypeAlias = str | PathLike[str]


class Model:
    """A trained model, from `gbt.load`, `gbt.train` or an estimator's `model_`.

    Many threads can predict with one at the same time, and it can be pickled.
    """

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    def predict(
        self,
        X: Any,
        output: Literal["value", "margin", "leaf"] = "value",
        *,
        n_jobs: int | None = None,
    ) -> NDArray[Any]:
        """Predict the rows of a NumPy array, a pandas frame or a SciPy sparse matrix.

        A frame's columns match by name and its categories by value.

        "value" has the shape (n,): the quantity or, of two classes, the probability of the
        second. For more classes it is (n, K). "margin" is the raw scores, in the same shape.
        "leaf" is (n, trees): the node that each row ends in.
        """
        values = self._native.predict(_data.table(X, self.feature_names), output, n_jobs or 0)
        if output == "leaf":
            return values.astype(np.int32)
        return values[:, 0] if values.shape[1] == 1 else values

    def importance(
        self,
        kind: Literal["gain", "total_gain", "count", "weight", "cover", "total_cover"] = "gain",
    ) -> NDArray[np.float64]:
        """Each column's importance, in the order of training.

        "count" (or "weight") is the number of splits on it. "gain" and "cover" are the means
        over those splits of the gain and of the node's Hessian sum; "total_" gives the sums.
        """
        return self._native.importance(kind)

    def save(self, path: Path, format: Literal["gbt"] = "gbt") -> None:
        """Write the model file. If that fails, a file already at `path` is left as it was."""
        if format != "gbt":
            raise ValueError(f"`format` is `{format}`, but must be gbt")
        self._native.save(path)

    @property
    def classes(self) -> NDArray[Any] | None:
        """The labels of the classes, in the order of the probabilities. None for regression."""
        labels = self._native.classes
        return None if labels is None else np.array(labels)

    @property
    def feature_names(self) -> list[str] | None:
        """The columns' names, if the training data had any."""
        return self._native.names

    @property
    def n_features(self) -> int:
        """The number of columns."""
        return self._native.width

    @property
    def n_rounds(self) -> int:
        """The number of boosting rounds."""
        return self._native.rounds

    @property
    def params(self) -> dict[str, Any]:
        """The training parameters, with those that the preset chose."""
        return self._native.params

    def __getstate__(self) -> bytes:
        return self._native.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._native = _native.Model.from_bytes(state)

    def __repr__(self) -> str:
        objective = self.params.get("objective")
        return f"<gbt.Model: {objective}, {self.n_rounds} rounds, {self.n_features} columns>"


def load(path: Path) -> Model:
    """Read a model file. A damaged one raises ValueError."""
    return Model(_native.Model.load(path))
