"""Times odd shapes and settings through Python and the CLI, beside the fastest peer.

    python benches/shapes.py [--gbt target/release/gbt] [CASE ...]

It needs gbt, pandas, pyarrow, SciPy, scikit-learn, XGBoost, LightGBM and hessboost. The CLI's time
is its whole process, on Parquet or LIBSVM. The peer's is then its fit and the reading of that file.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hessboost.sklearn
import lightgbm
import numpy as np
import pandas as pd
import scipy.sparse
import xgboost
from sklearn.datasets import dump_svmlight_file

import gbt

RANDOM = np.random.default_rng(11)
USUAL = {"n_estimators": 30, "max_depth": 6, "learning_rate": 0.1, "max_bin": 256}


@dataclass
class Case:
    x: Any
    y: Any
    params: dict[str, Any] = field(default_factory=dict)
    kind: str = "Regressor"
    # LightGBM's spelling of `params`, where it has its own.
    for_lightgbm: dict[str, Any] | None = None
    weights: Any = None
    # The validation set is the training set, which costs the same as any other of its size.
    validates: bool = False


def dense(rows: int, columns: int) -> tuple[Any, Any]:
    x = RANDOM.standard_normal((rows, columns), dtype=np.float32)
    pairs = RANDOM.integers(0, columns, (20, 2))
    return x, sum(np.sin(x[:, a]) * np.tanh(x[:, b]) for a, b in pairs) + RANDOM.normal(size=rows)


def texts(rows: int, levels: int) -> Any:
    return np.array([f"level {at}" for at in range(levels)])[RANDOM.integers(0, levels, rows)]


def cases() -> Iterator[tuple[str, Case]]:
    x, y = dense(200_000, 20)
    yield "200 rows", Case(*dense(200, 10), {"n_estimators": 100})
    yield "5,000 columns", Case(*dense(4000, 5000), {"n_estimators": 5})
    classes = y[:20_000].argsort().argsort() // 200
    yield "100 classes", Case(x[:20_000], classes, {"n_estimators": 5}, "Classifier")
    yield "depth 1", Case(x, y, {"max_depth": 1, "n_estimators": 100})
    yield "depth 14", Case(x, y, {"max_depth": 14, "n_estimators": 5})
    yield "16 bins", Case(x, y, {"max_bin": 16})
    yield "1,024 bins", Case(x, y, {"max_bin": 1024})
    yield "float64", Case(x.astype(float), y)
    yield "Fortran order", Case(np.asfortranarray(x), y)
    yield "strings", Case(pd.DataFrame({f"s{n}": texts(len(y), n) for n in (5, 20, 50, 200)}), y)
    many = pd.DataFrame({"id": pd.Categorical(texts(400_000, 100_000))})
    many["x"] = RANDOM.normal(size=len(many))
    effects = RANDOM.normal(size=100_000)[many["id"].cat.codes] + many["x"]
    yield "100,000 levels", Case(many, effects.to_numpy(), {"n_estimators": 10})
    sparse = scipy.sparse.random(100_000, 50_000, 0.001, "csr", np.float32, RANDOM)
    yield "99.9% sparse", Case(sparse, sparse @ RANDOM.normal(size=50_000), {"n_estimators": 10})
    yield "weights", Case(x, y, weights=RANDOM.random(len(y)) + 0.5)
    bagging = {"subsample": 0.3, "subsample_freq": 1}
    yield "30% of the rows", Case(x, y, {"subsample": 0.3}, for_lightgbm=bagging)
    yield "a fifth of 200 columns", Case(*dense(50_000, 200), {"colsample_bytree": 0.2})
    yield "monotone", Case(x, y, {"monotone_constraints": (1, -1) + (0,) * 18})
    dart = {"boosting_type": "dart", "skip_drop": 0}
    yield "DART", Case(x, y, {"booster": "dart", "rate_drop": 0.1}, for_lightgbm=dart)
    yes = (y > 0).astype(int)
    yield "AUC", Case(x, yes, {"eval_metric": "auc"}, "Classifier", {"metric": "auc"}, None, True)
    yield "1 million rows", Case(*dense(1_000_000, 10), {"n_estimators": 10})
    yield "10 million rows", Case(*dense(10_000_000, 10), {"n_estimators": 10})


def seconds(run: Callable[[], object]) -> float:
    """The least of as many runs as start within a quarter of a second."""
    times: list[float] = []
    while sum(times) < 0.25:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def fit(model: Any, case: Case, coded: bool) -> float:
    def run() -> None:
        x = case.x
        if coded and isinstance(x, pd.DataFrame):
            x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
        more: dict[str, Any] = {"eval_set": [(x.copy(), case.y)]} if case.validates else {}
        if case.validates and not isinstance(model, lightgbm.LGBMModel):
            more["verbose"] = False
        model.fit(x, case.y, sample_weight=case.weights, **more)

    return seconds(run)


def fastest_peer(case: Case) -> float:
    params = USUAL | case.params
    ours = params if case.for_lightgbm is None else USUAL | case.for_lightgbm
    like_xgboost = {"min_child_samples": 1, "min_child_weight": 1, "reg_lambda": 1, "verbose": -1}
    shape = {"num_leaves": 2 ** ours["max_depth"], "max_bin": ours["max_bin"] - 1}
    peers = [
        getattr(xgboost, f"XGB{case.kind}")(enable_categorical=True, **params),
        getattr(lightgbm, f"LGBM{case.kind}")(**ours | like_xgboost | shape),
    ]
    if not scipy.sparse.issparse(case.x):
        peers.append(getattr(hessboost.sklearn, f"Hessboost{case.kind}")(**params))
    return min(fit(peer, case, coded=True) for peer in peers)


def command_and_reading(program: str, case: Case, folder: Path) -> tuple[float, float]:
    flags = ["--preset=xgboost", f"--model={folder / 'model.gbt'}"]
    for name, value in (USUAL | case.params).items():
        text = ",".join(map(str, value)) if isinstance(value, tuple) else value
        flags.append(f"--{name.replace('_', '-')}={text}")
    if scipy.sparse.issparse(case.x):
        path = folder / "rows.libsvm"
        dump_svmlight_file(case.x, case.y, str(path))
        reading = seconds(lambda: xgboost.DMatrix(f"{path}?format=libsvm"))
    else:
        path = folder / "rows.parquet"
        weights = {} if case.weights is None else {"weight": case.weights}
        pd.DataFrame(case.x).rename(columns=str).assign(y=case.y, **weights).to_parquet(path)
        reading = seconds(lambda: pd.read_parquet(path))
        flags += ["--target=y", *(f"--weight={name}" for name in weights)]
    flags += [f"--valid={path}"] if case.validates else []
    flags += (
        ["--objective=multi:softprob"] if case.kind == "Classifier" and case.y.max() > 1 else []
    )
    command = [program, "train", str(path), *flags]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True)), reading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gbt", default="target/release/gbt")
    parser.add_argument("cases", nargs="*")
    arguments = parser.parse_args()
    print("| Case | Python, s | Ratio | CLI, s | Ratio |\n|---|---|---|---|---|")
    for name, case in cases():
        if arguments.cases and name not in arguments.cases:
            continue
        model = getattr(gbt, case.kind)(preset="xgboost", **USUAL | case.params)
        python, peer = fit(model, case, coded=False), fastest_peer(case)
        with tempfile.TemporaryDirectory() as folder:
            command, reading = command_and_reading(arguments.gbt, case, Path(folder))
        ours = (
            f"{python:.3f} | {peer / python:.1f} | {command:.3f} | {(peer + reading) / command:.1f}"
        )
        print(f"| {name} | {ours} |", flush=True)


if __name__ == "__main__":
    main()
