"""What the estimators' `score` methods return."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def _aligned(y: Any, predicted: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The labels and the predictions, both as matrices."""
    labels, predicted = (np.reshape(np.asarray(x), (len(x), -1)) for x in (y, predicted))
    if labels.shape != predicted.shape:
        raise ValueError(f"the predictions have the shape {predicted.shape}, but y {labels.shape}")
    return labels, predicted


def accuracy(y: Any, predicted: NDArray[Any], weights: Any) -> float:
    labels, predicted = _aligned(y, predicted)
    if isinstance(labels[0, 0], str) != isinstance(predicted[0, 0], str):
        raise TypeError(
            f"y has labels such as {labels[0, 0]!r}, but the model's are like {predicted[0, 0]!r}"
        )
    return float(np.average((labels == predicted).all(axis=1), weights=weights))


def r_squared(y: Any, predicted: NDArray[Any], weights: Any) -> float:
    labels, predicted = _aligned(y, predicted)
    labels = labels.astype(np.float64)
    mean = np.average(labels, axis=0, weights=weights)
    errors, spreads = (np.average((labels - x) ** 2, 0, weights) for x in (predicted, mean))
    pairs = zip(errors, spreads, strict=True)
    return float(np.mean([1 - error / spread if spread else error == 0 for error, spread in pairs]))
