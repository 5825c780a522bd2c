"""Times fit and predict on each kind of frame, beside XGBoost and LightGBM.

    python crates/gbt-python/benches/frames.py [ROWS] [FORM ...]

There are 20 columns of numbers and, in the forms that say so, 4 more of 50 categories. Each
library grows 20 trees of depth 6. A peer that refuses texts gets them as categoricals, and that
conversion is timed too.
"""

import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import xgboost

import gbt

SETTINGS: dict[str, Any] = {"n_estimators": 20, "max_depth": 6, "learning_rate": 0.1}
LEVELS = [f"level {at}" for at in range(50)]
TEXTS = list("abcd")


def frames(rows: int) -> tuple[dict[str, Callable[[], Any]], Any]:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(rows, 20))).add_prefix("x")
    codes = rng.integers(0, 50, (4, rows))
    y = np.sin(numbers).sum(axis=1).to_numpy() + (codes % 3).sum(axis=0)
    levels = [pd.Categorical.from_codes(each, LEVELS) for each in codes]
    mixed = numbers.assign(**dict(zip(TEXTS, levels, strict=True)))
    return {
        "numpy": lambda: np.ascontiguousarray(numbers),
        "pandas": lambda: numbers,
        "pandas-nullable": lambda: numbers.astype("Float64"),
        "pandas-arrow": lambda: numbers.astype("float64[pyarrow]"),
        "pandas-categories": lambda: mixed,
        "pandas-texts": lambda: mixed.astype(dict.fromkeys(TEXTS, "str")),
        "pandas-objects": lambda: mixed.astype(dict.fromkeys(TEXTS, object)),
        "polars": lambda: pl.from_pandas(numbers),
        "polars-texts": lambda: pl.from_pandas(mixed).cast(dict.fromkeys(TEXTS, pl.String)),
        "arrow": lambda: pa.table(numbers),
    }, y


def declared(peer: str, form: str, x: Any) -> Any:
    if form == "polars-texts":
        x = x.cast(dict.fromkeys(TEXTS, pl.Enum(LEVELS)))
        # LightGBM reads no categories from Arrow.
        return x.to_pandas() if peer == "LightGBM" else x
    if form in ("pandas-texts", "pandas-objects"):
        return x.astype(dict.fromkeys(TEXTS, pd.CategoricalDtype(LEVELS)))
    return x


def best(work: Callable[[], Any], number: int = 1, repeat: int = 2) -> float:
    return min(timeit.repeat(work, number=number, repeat=repeat)) / number


def measure(model: Any, prepare: Callable[[Any], Any], x: Any, y: Any) -> str:
    row = x[:1]
    try:
        fit = best(lambda: model.fit(prepare(x), y))
        many = best(lambda: model.predict(prepare(x)))
        one = best(lambda: model.predict(prepare(row)), 20, 3)
    except (TypeError, ValueError) as error:
        return f"refused: {error!s:.60}"
    return f"fit {fit * 1e3:6.0f} ms   predict {many * 1e3:6.1f} ms   one row {one * 1e6:6.0f} µs"


def main() -> None:
    forms, y = frames(int(sys.argv[1]) if sys.argv[1:] else 200_000)
    for form in sys.argv[2:] or forms:
        x = forms[form]()
        ours = gbt.Regressor(preset="xgboost", **SETTINGS)
        print(f"{form:18} gbt      ", measure(ours, lambda x: x, x, y), flush=True)
        for name, peer in {
            "XGBoost": xgboost.XGBRegressor(enable_categorical=True, **SETTINGS),
            "LightGBM": lightgbm.LGBMRegressor(num_leaves=64, verbose=-1, **SETTINGS),
        }.items():
            print(f"{'':18} {name:9}", measure(peer, partial(declared, name, form), x, y))


if __name__ == "__main__":
    main()
