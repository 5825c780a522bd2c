"""Python against the command line, which `cargo build` must have built."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_svmlight_file

import gbt

ROOT = Path(__file__).parents[3]
SHARED = ROOT.parent / "shared" / "data"
HOUSES = ROOT / "examples" / "data" / "houses.csv"


def run(*arguments):
    command = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug" / "gbt"
    return subprocess.run([command, *arguments], check=True, capture_output=True).stdout


def test_a_file_a_frame_and_the_command_line_give_the_same_bytes(tmp_path):
    run("train", HOUSES, "--target", "price", "--model", tmp_path / "cli.gbt")
    gbt.train(HOUSES, target="price").save(tmp_path / "file.gbt")
    frame = pd.read_csv(HOUSES, parse_dates=["sold"])
    gbt.Regressor().fit(frame.drop(columns="price"), frame.price).model_.save(
        tmp_path / "frame.gbt"
    )
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1
    with pytest.raises(FileNotFoundError):
        gbt.train(tmp_path / "absent.csv", target="price")


def real_sets():
    if not SHARED.exists():
        return [pytest.param("", "", marks=pytest.mark.skip(reason="../shared/data is absent"))]
    index = json.loads((SHARED / "index.json").read_text()).items()
    tasks = ("binary", "multiclass", "regression")
    return [(name, entry["format"]) for name, entry in index if entry["task"] in tasks]


@pytest.mark.parametrize(("name", "suffix"), real_sets())
def test_python_predicts_as_the_command_line_does(name, suffix, tmp_path):
    train, test = (SHARED / name / f"{part}.{suffix}" for part in ("train", "test"))
    path = tmp_path / "model.gbt"
    run("train", train, "--target", "target", "--n-estimators", "10", "--model", path)
    written = pd.read_csv(io.BytesIO(run("predict", path, test)), engine="pyarrow")
    model = gbt.load(path)
    if suffix == "svm":
        x, _ = load_svmlight_file(test, n_features=model.n_features, zero_based=True)
    else:
        x = pd.read_parquet(test)
    values = model.predict(x).reshape(len(written), -1)
    assert np.array_equal(written.to_numpy()[:, -values.shape[1] :], values)
    assert values.std(axis=0).min() > 0
