"""Predicting and explaining with `gbt.Model`, and other libraries' files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

import gbt

MODELS = Path(__file__).resolve().parents[4] / "shared" / "models"


def test_the_shared_models_match_their_libraries():
    if not MODELS.is_dir():
        pytest.skip(f"there is no {MODELS}")
    cases = sorted(MODELS.glob("*/model.*"))
    assert len(cases) == 65
    for path in cases:
        model, x, case = (
            gbt.load(path),
            pd.read_parquet(path.parent / "input.parquet"),
            path.parent.name,
        )
        expected = pd.read_parquet(path.parent / "expected.parquet").to_numpy().squeeze()
        values, tolerance = model.predict(x), 1e-5 if case.startswith("xgb") else 1e-12
        assert (abs(values - expected) <= tolerance * np.maximum(1, abs(expected))).all(), case
        assert_array_equal(
            np.concatenate([model.predict(x[at : at + 1]) for at in range(95, 105)]), values[95:105]
        )
        if case == "xgb21_vectorleaf":
            with pytest.raises(ValueError, match="cover"):
                model.shap(x)
        else:
            assert_allclose(
                model.shap(x).sum(-1), model.predict(x, "margin"), 0, 1e-11, err_msg=case
            )


@pytest.mark.parametrize("classes", [2, 3])
def test_an_xgboost_model_predicts_and_explains_as_it_does_there(sample, tmp_path, classes):
    x, y = sample
    x = np.where(x == 7, np.nan, x)
    booster = (
        xgboost.XGBClassifier(n_estimators=8).fit(x, (y * 2).astype(int) % classes).get_booster()
    )
    booster.save_model(tmp_path / "model.ubj")
    model, rows = gbt.load(tmp_path / "model.ubj"), xgboost.DMatrix(x[:100])
    assert_allclose(model.shap(x[:100]), booster.predict(rows, pred_contribs=True), 0, 1e-5)
    assert_allclose(
        model.shap_interactions(x[:100]), booster.predict(rows, pred_interactions=True), 0, 1e-5
    )
    margins = booster.predict(rows, output_margin=True, iteration_range=(2, 5))
    assert_allclose(model.predict(x[:100], "margin", rounds=range(2, 5)), margins, 0, 1e-5)
    sparse = scipy.sparse.csr_matrix(x)
    assert_allclose(model.predict(sparse), booster.predict(xgboost.DMatrix(sparse)), 0, 1e-5)


def test_every_layout_and_batch_size_gives_the_same_bits(sample):
    x, y = sample
    model = gbt.Regressor(n_estimators=30).fit(x, y).model_
    unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)
    layouts = [
        x,
        x.astype(np.float32),
        x.astype(">f8"),
        x.astype(int),
        np.asfortranarray(x),
        unaligned,
        scipy.sparse.csr_matrix(x),
    ]
    values, leaves, shap = model.predict(x), model.predict(x, "leaf"), model.shap(x)
    assert leaves.dtype == np.int32
    for layout in layouts:
        for rows in (0, 1, 5, 2000):
            assert_array_equal(model.predict(layout[:rows]), values[:rows])
            assert_array_equal(model.predict(layout[:rows], "leaf", rounds=4), leaves[:rows, :4])
            assert_array_equal(model.shap(layout[:rows], n_jobs=1), shap[:rows])


def test_offsets_and_rounds_are_checked(sample):
    x, y = sample
    offset = x[:, 5] / 30
    model = gbt.Regressor(n_estimators=5).fit(x, y, offset=offset).model_
    margins = model.predict(x, offset=offset, rounds=(1, 3))
    assert_allclose(model.shap(x, offset=offset, rounds=(1, 3)).sum(1), margins, 0, 1e-12)
    for call in (model.predict, model.shap, model.shap_interactions):
        for options, message in [
            ({}, "trained with an offset"),
            ({"offset": offset[1:]}, "1999 offsets"),
            ({"offset": np.where(np.arange(2000) == 4, np.nan, 0)}, "row 4"),
            ({"offset": offset, "rounds": 6}, "rounds 0..5"),
            ({"offset": offset, "rounds": -1}, "at least 0"),
        ]:
            with pytest.raises(ValueError, match=message):
                call(x, **options)


def test_partial_dependence_and_permutation_importance(sample):
    x, y = sample
    frame = pd.DataFrame({"a": x[:, 0], "noise": x[:, 5], "kind": np.where(y > 1, "high", "low")})
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(x[:, 1] % 3, "D")
    labels = (y + np.sin(x[:, 0] / 5) > 1.2).astype(int)
    model = gbt.Classifier(n_estimators=20).fit(frame, labels).model_

    values, (kinds, days) = model.partial_dependence(frame, ["kind", "day"])
    assert list(kinds) == ["high", "low"]
    assert days[2] == np.datetime64("2020-01-03")
    assert_allclose(values[1, 2], model.predict(frame.assign(kind="low", day=days[2])).mean())
    values, _ = model.partial_dependence(frame, 0, grids=[[3, 20]], output="margin")
    assert_allclose(values[1], model.predict(frame.assign(a=20), "margin").mean())
    with pytest.raises(ValueError, match="no column `b`"):
        model.partial_dependence(frame, "b")

    importance = model.permutation_importance(frame, labels, metric="auc")
    shuffled = frame.assign(a=np.random.default_rng(0).permutation(frame["a"]))
    fall = roc_auc_score(labels, model.predict(frame)) - roc_auc_score(
        labels, model.predict(shuffled)
    )
    assert_allclose(importance.mean[0], fall, rtol=0.3)
    assert importance.mean[0] > 10 * abs(importance.mean[1])
    assert model.permutation_importance(frame, labels).metric == "logloss"


def test_saving_for_other_libraries(sample, tmp_path):
    x, y = sample
    frame = pd.DataFrame(x, columns=[f"column {at}" for at in range(6)])
    model = gbt.Regressor(n_estimators=10).fit(frame, y).model_
    model.save(tmp_path / "model.json", "xgboost")
    booster = xgboost.Booster(model_file=tmp_path / "model.json")
    assert_allclose(booster.predict(xgboost.DMatrix(frame)), model.predict(frame), 0, 1e-5)
    model.save(tmp_path / "model.txt", "lightgbm")
    assert_allclose(
        gbt.load(tmp_path / "model.txt").predict(frame.iloc[:, ::-1]),
        model.predict(frame),
        0,
        1e-12,
    )
    with pytest.raises(ValueError, match="not one of the formats"):
        model.save(tmp_path / "model.pkl", "pickle")


def test_plain_texts_are_refused_where_a_model_has_only_codes(tmp_path):
    codes = np.arange(300) % 3
    rows = xgboost.DMatrix(codes[:, None], codes == 1, feature_types=["c"], enable_categorical=True)
    booster = xgboost.train({}, rows, 3)
    booster.save_model(tmp_path / "model.json")
    model = gbt.load(tmp_path / "model.json")
    frame = pd.DataFrame({"size": pd.Categorical.from_codes(codes, ["small", "medium", "large"])})
    assert_allclose(model.predict(frame), booster.predict(rows), 0, 1e-6)
    for texts in (frame.astype(str), frame.to_numpy(object), frame.to_numpy(str)):
        with pytest.raises(ValueError, match="give their codes"):
            model.predict(texts)
