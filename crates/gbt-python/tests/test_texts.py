"""Columns that are written another way than they are meant."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import gbt

ROWS = np.arange(200)
Y = ROWS % 40 + 0.5


def fit(x, y=Y, **params):
    return gbt.Regressor(n_estimators=20, **params).fit(x, y)


def test_numbers_with_a_stray_word_are_refused_unless_declared(tmp_path):
    ages = ["tbd", *map(str, 20 + ROWS[1:] % 40)]
    frame = pd.DataFrame({"age": ages})
    frame.assign(y=Y).to_parquet(tmp_path / "texts.parquet")
    for train in [
        lambda: fit(frame),
        lambda: fit(frame.astype(object)),
        lambda: fit(pl.DataFrame({"age": ages})),
        lambda: gbt.train([frame.assign(y=Y)[:99], frame.assign(y=Y)[99:]], target="y"),
        lambda: gbt.train(tmp_path / "texts.parquet", target="y"),
    ]:
        with pytest.raises(ValueError, match="`age` has numbers .* `tbd`.*`categorical`"):
            train()
    declared = frame.astype("category")
    declared.assign(y=Y).to_parquet(tmp_path / "declared.parquet")
    expected = fit(frame, categorical=["age"]).predict(frame)
    assert_array_equal(fit(declared).predict(frame), expected)
    for source in [[declared.assign(y=Y)], tmp_path / "declared.parquet"]:
        assert_array_equal(gbt.train(source, target="y", n_estimators=20).predict(frame), expected)


def test_codes_of_digits_need_no_declaring():
    codes = [f"{250 + n}.01" if n else "V45" for n in ROWS % 20]
    frame = pd.DataFrame({"icd": codes, "zip": [f"{94100 + n}" for n in ROWS % 20]})
    assert_array_equal(fit(frame).predict(frame), fit(frame.astype("category")).predict(frame))


def test_spellings_of_a_level_are_one_and_those_of_a_label_are_refused():
    clean = pd.Series(np.where(Y > 20, "Yes", "No"))
    typed = clean.mask(ROWS % 7 == 0, clean.str.lower())
    with pytest.warns(UserWarning, match="`no` beside `No`"):
        merged = fit(typed.to_frame("a"))
    expected = fit(clean.to_frame("a")).predict(clean.to_frame("a"))
    assert_array_equal(merged.predict(typed.to_frame("a")), expected)
    model = gbt.Classifier(n_estimators=2)
    with pytest.raises(ValueError, match="the target has `no` beside `No`"):
        model.fit(Y[:, None], typed)
    assert model.fit(Y[:, None], typed.astype("category")).n_classes_ == 4


def test_points_are_not_taken_for_the_fractions_of_training(tmp_path):
    points = pd.DataFrame({"rate": ROWS % 40 + 20})
    points.assign(rate=[f"{n}%" for n in points.rate], y=Y).to_csv(tmp_path / "a.csv", index=False)
    points.to_parquet(path := tmp_path / "b.parquet")
    model = gbt.train(tmp_path / "a.csv", target="y", n_estimators=20)
    for use in [model.predict, model.shap, lambda x: gbt.report(model, x, Y)]:
        with pytest.raises(ValueError, match="give 51% as 0.51"):
            use(points)
    with pytest.raises(ValueError, match="--percent points.*gbt.File"):
        model.predict(path)
    expected = model.predict(tmp_path / "a.csv")
    assert_array_equal(model.predict(points / 100), expected)
    assert_array_equal(model.predict(gbt.File(path, percent="points")), expected)


def test_numbers_are_refused_for_a_column_of_dates():
    model = fit(pd.DataFrame({"day": pd.date_range("2023-01-01", periods=len(Y))}))
    with pytest.raises(ValueError, match="`45200`, but had times"):
        model.predict(pd.DataFrame({"day": [45200]}))


def test_a_report_refuses_a_recoded_column_of_a_frame_as_of_a_file(tmp_path):
    frame = pd.DataFrame({"side": np.where(Y > 20, "North", "South")})
    model, recoded = fit(frame), frame.assign(side=frame.side.str[0])
    recoded.assign(y=Y).to_csv(path := tmp_path / "a.csv", index=False)
    scores = []
    for rows in [{"X": recoded, "y": Y}, {"X": path, "target": "y"}]:
        with pytest.raises(ValueError, match="no value of column `side`.*strict=False"):
            gbt.report(model, **rows)
        scores.append(gbt.report(model, **rows, strict=False).metrics)
    assert scores[0] == scores[1]
