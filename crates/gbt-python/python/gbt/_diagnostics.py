from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Stage(NamedTuple):
    """One stage of a cascade. The rates are among the held-out rows that reach it."""

    trees: int
    negatives: int
    detection_rate: float
    false_positive_rate: float


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """How AdaBoost went, up to the last round that was kept. What does not apply is empty."""

    errors: NDArray[np.float64]
    """Each round's weighted error ε."""
    alphas: NDArray[np.float64]
    """Each round's vote α. For classes it is the classic one, half of `estimator_weights_`."""
    training_errors: NDArray[np.float64]
    """The ensemble's training error after each round."""
    bounds: NDArray[np.float64]
    """The product of the normalisers Z so far, which the training error never exceeds."""
    rows: NDArray[np.intp]
    """The positions of the rows that were trained on."""
    weights: NDArray[np.float64]
    """Their final weights, which sum to 1."""
    margins: NDArray[np.float64]
    """Their margins from -1 to 1: the true class's votes less the best other's, over all votes."""
    importances: NDArray[np.float64]
    """Each column's share of a tree's gain, averaged over the trees by their votes."""
    columns: list[int]
    """The positions of the columns that the trees use, in the order that they were chosen."""
    stages: list[Stage]
    """The stages of a cascade."""
    ended: str | None
    """Why training ended by itself, if it did."""

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> "Diagnostics":
        stages: Any = [Stage(*stage) for stage in fields["stages"]]
        return cls(**fields | {"stages": stages})

    def heaviest_rows(self, count: int = 10) -> NDArray[np.intp]:
        """The positions of the rows with the most final weight: the likeliest to be mislabelled."""
        return self.rows[np.argsort(-self.weights, kind="stable")[:count]]
