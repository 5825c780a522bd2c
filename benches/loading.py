"""Times loading XGBoost's and LightGBM's files, beside those libraries.

It needs gbt, pandas, scikit-learn, XGBoost and LightGBM.
"""

import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from sample import sample

import gbt

ROWS = 100_000


def tables() -> Iterator[tuple[str, Any, Any, int, int]]:
    """Each with its name, labels, number of trees and depth."""
    yield "Numbers", *sample(1, ROWS), 200, 6
    yield "Numbers", *sample(1, ROWS), 1000, 8
    random, columns = np.random.default_rng(3), {}
    y = random.normal(size=ROWS)
    for count in (5, 20, 50, 200, 1000):
        codes, names = random.integers(0, count, ROWS), [f"level {at}" for at in range(count)]
        columns[f"c{count}"] = pd.Categorical.from_codes(codes, names)
        y += random.normal(size=count)[codes]
    yield "Categories", pd.DataFrame(columns), y, 200, 6


def milliseconds(load: Any) -> float:
    return 1000 * min(timeit.repeat(load, number=1, repeat=9))


def main() -> None:
    print("| Model | XGBoost JSON | UBJSON | LightGBM |\n|---|---|---|---|")
    for name, x, y, trees, depth in tables():
        boosted = xgboost.XGBRegressor(
            n_estimators=trees, max_depth=depth, learning_rate=0.1, enable_categorical=True
        ).fit(x, y)
        light = lightgbm.LGBMRegressor(n_estimators=trees, num_leaves=2**depth, verbose=-1)
        models = {"m.json": boosted.get_booster(), "m.ubj": boosted.get_booster()}
        models["m.txt"] = light.fit(x, y).booster_
        cells = []
        with tempfile.TemporaryDirectory() as folder:
            for file, model in models.items():
                path = Path(folder) / file
                model.save_model(path)
                ours = milliseconds(partial(gbt.load, path))
                theirs = milliseconds(partial(type(model), model_file=path))
                cells.append(f"{ours:.1f} / {theirs:.1f}")
        print(f"| {name}, {trees:,} trees of depth {depth} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
