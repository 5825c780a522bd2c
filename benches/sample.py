"""Generated data for the benchmarks."""

import numpy as np
from numpy.typing import NDArray

Features = NDArray[np.float32]
Labels = NDArray[np.int8]


def sample(seed: int, rows: int) -> tuple[Features, Labels]:
    """28 normal columns, and two classes from smooth, stepped and interacting effects of them."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, 28), dtype=np.float32)
    margin = rng.logistic(size=rows)
    for first in range(0, 28, 4):
        a, b, c, d = x[:, first : first + 4].T
        margin += (np.sin(2 * a) + np.tanh(b) * np.tanh(c) + (d > 0.3) * np.tanh(a)) / (
            1 + first / 8
        )
    return x, (margin > 0).astype(np.int8)
