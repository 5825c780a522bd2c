"""Times gbt on the GPU against its CPU path, and against XGBoost on CUDA where that is installed.

    pip install ./crates/gbt-python && python benches/gpu.py

It fails if gbt's two models differ by a byte.
"""

import argparse
import json
import os
import pickle
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sample import Features, Labels, sample

import gbt


def why_no_cuda() -> str | None:
    """XGBoost falls back to the CPU with only a warning, so ask a fitted model where it ran."""
    try:
        import xgboost
    except ImportError:
        return "it is not installed"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = xgboost.DMatrix(*sample(0, 100))
            booster = xgboost.train({"device": "cuda", "verbosity": 0}, data, 1)
    except xgboost.core.XGBoostError as error:
        return str(error).splitlines()[0]
    device = json.loads(booster.save_config())["learner"]["generic_param"]["device"]
    return None if device.startswith("cuda") else "it finds no CUDA device"


def best_fit(make: Callable[[], Any], x: Features, y: Labels, repeats: int) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        estimator, start = make(), time.perf_counter()
        estimator.fit(x, y)
        times.append(time.perf_counter() - start)
    return min(times), estimator


def log_loss(estimator: Any, x: Features, y: Labels) -> float:
    with warnings.catch_warnings():
        # XGBoost says that it copies the rows to the device.
        warnings.simplefilter("ignore")
        return float(-np.log(estimator.predict_proba(x)[np.arange(len(y)), y]).mean())


def main() -> int:
    parser = argparse.ArgumentParser(description="Times training on the GPU and on the CPU.")
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000, 10_000_000])
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--depth", type=int, default=8)
    parser.add_argument("--threads", type=int, default=-1, help="default: all")
    parser.add_argument("--repeats", type=int, default=2, help="the fastest fit counts")
    options = parser.parse_args()
    params: dict[str, Any] = {
        "n_estimators": options.rounds,
        "max_depth": options.depth,
        "learning_rate": 0.1,
        "max_bin": 256,
        "n_jobs": options.threads,
    }
    engines: dict[str, Callable[[], Any]] = {
        "gbt, GPU": lambda: gbt.Classifier(preset="xgboost", device="gpu", **params),
        "gbt, CPU": lambda: gbt.Classifier(preset="xgboost", device="cpu", **params),
    }
    if reason := why_no_cuda():
        print(f"XGBoost is left out: {reason}.")
    else:
        import xgboost

        engines["XGBoost, CUDA"] = lambda: xgboost.XGBClassifier(device="cuda", **params)
    if os.environ.get("GBT_GPU_SOFTWARE") == "1":
        print("GBT_GPU_SOFTWARE=1: the GPU's times may be those of a software adapter.")

    held_out = sample(0, 200_000)
    print(f"{'Rows':>12}  {'':14}{'Seconds':>9}{'/ gbt, GPU':>12}{'Log loss':>10}")
    for rows in options.rows:
        x, y = sample(1, rows)
        fits = {}
        for name, make in engines.items():
            seconds, estimator = fits[name] = best_fit(make, x, y, options.repeats)
            ratio, loss = seconds / fits["gbt, GPU"][0], log_loss(estimator, *held_out)
            print(f"{rows:12,}  {name:14}{seconds:9.2f}{ratio:12.2f}{loss:10.5f}", flush=True)
        if len({pickle.dumps(fits[name][1].model_) for name in ("gbt, GPU", "gbt, CPU")}) > 1:
            print("error: gbt's models on the GPU and the CPU differ", file=sys.stderr)
            return 1
    print("gbt's models on the GPU and the CPU have the same bytes.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ValueError as error:
        sys.exit(f"error: {error}")
