"""Python against the command line, which `cargo build` must have built."""

import io
import json
import subprocess

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from manual import BUILT, ROOT
from sklearn.datasets import load_svmlight_file

import gbt

SHARED = ROOT.parent / "shared" / "data"
HOUSES = ROOT / "examples" / "data" / "houses.csv"


def run(*arguments):
    return subprocess.run([BUILT / "gbt", *arguments], check=True, capture_output=True).stdout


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


def test_the_command_line_matches_the_shared_models():
    cases = sorted((SHARED.parent / "models").glob("*/model.*"))
    if not cases:
        pytest.skip("../shared/models is absent")
    for path in cases:
        written = pd.read_csv(io.BytesIO(run("predict", path, path.parent / "input.parquet")))
        expected = pd.read_parquet(path.parent / "expected.parquet").to_numpy()
        found = written.to_numpy(np.float64)[:, -expected.shape[1] :]
        assert found == pytest.approx(expected, rel=1e-5, abs=1e-5), path


def test_categories_that_cannot_be_a_models_own_are_refused(tmp_path):
    codes = np.arange(400) % 4
    words = pd.Categorical.from_codes(codes, list("dcba"))
    settings = {"n_estimators": 3, "verbose": -1}
    bare = lightgbm.LGBMRegressor(**settings).fit(
        codes[:, None], codes % 2, categorical_feature=[0]
    )
    named = lightgbm.LGBMRegressor(**settings).fit(pd.DataFrame({"c": words}), codes % 2)
    model, rows = tmp_path / "model.txt", tmp_path / "rows.parquet"
    for peer, column, options, message in [
        (bare, words, {}, None),
        (bare, words.astype(str), {}, b"order"),
        (bare, words, {"use_dictionary": False}, b"order"),
        (bare, pd.Categorical(codes * 10), {}, b"order"),
        (named, codes.astype(str), {}, b"not codes"),
    ]:
        peer.booster_.save_model(model)
        pd.DataFrame({"c": column}).to_parquet(rows, **options)
        if message is None:
            found = json.loads(run("predict", model, rows, "--json"))["prediction"]
            assert found == pytest.approx(peer.booster_.predict(codes[:, None]))
            continue
        with pytest.raises(subprocess.CalledProcessError) as refusal:
            run("predict", model, rows)
        assert message in refusal.value.stderr


def test_categorical_booleans_in_parquet(tmp_path):
    frame = pd.DataFrame({"c": pd.Categorical([True, False] * 20), "y": [0, 1] * 20})
    frame.to_parquet(tmp_path / "rows.parquet")
    model = gbt.train(tmp_path / "rows.parquet", target="y")
    assert model.predict(frame.astype({"c": bool})) == pytest.approx(frame.y, abs=0.01)


@pytest.mark.parametrize("start", [1e-7, 1 - 1e-7])
def test_an_extreme_base_score_is_clamped_as_xgboost_does(start, tmp_path):
    data = xgboost.DMatrix(np.zeros((4, 1)), [0, 1, 0, 1])
    peer = xgboost.train({"objective": "binary:logistic", "base_score": start}, data, 1)
    peer.save_model(tmp_path / "model.json")
    margins = gbt.load(tmp_path / "model.json").predict(np.zeros((4, 1)), "margin")
    assert margins == pytest.approx(peer.predict(data, output_margin=True), abs=1e-4)


def test_a_file_in_doubt_is_settled_by_keywords(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("día;y\n" + "01/02/2024;1,5\n02/01/2024;7,5\n" * 20, "cp1252")
    with pytest.raises(ValueError, match="--encoding.*gbt.File"):
        gbt.train(path, target="y")
    file = gbt.File(path, encoding="windows-1252", date_order="dmy")
    model = gbt.train(file, target="y", objective="reg:squarederror")
    days = pd.DataFrame({"día": pd.to_datetime(["2024-02-01", "2024-01-02"])})
    assert model.predict(days) == pytest.approx([1.5, 7.5], abs=0.01)
    assert np.array_equal(model.predict(file)[:2], model.predict(days))
