import numpy as np
import pytest


@pytest.fixture
def sample():
    """Whole numbers, many of them 0, and a noisy function of them."""
    rng = np.random.default_rng(0)
    x = (rng.integers(0, 30, (2000, 6)) * (rng.random((2000, 6)) < 0.7)).astype(np.float64)
    return x, np.sin(x[:, 0] / 5) + x[:, 1] * (x[:, 2] > 9) / 20 + rng.normal(0, 0.3, 2000)
