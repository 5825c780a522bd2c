"""The same data in any container gives the same model."""

import datetime
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse as sp

import gbt


def fit(x, y, **params):
    return gbt.Regressor(n_estimators=20, **params).fit(x, y)


def jumbled(x):
    """CSR with each row's entries reversed and split in two."""
    rows = sp.csr_matrix(x[:, ::-1])
    columns = np.repeat(x.shape[1] - 1 - rows.indices, 2).astype(np.int64)
    return sp.csr_matrix((np.repeat(rows.data / 2, 2), columns, rows.indptr * 2), x.shape)


FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(np.repeat(x, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "list": np.ndarray.tolist,
    "csr": sp.csr_matrix,
    "csc": sp.csc_array,
    "coo": sp.coo_matrix,
    "jumbled": jumbled,
} | {
    dtype: lambda x, dtype=dtype: x.astype(dtype)
    for dtype in ["float32", "float16", "int8", "uint8", "int64", ">f8", "object"]
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_model(sample, form):
    x, y = sample
    plain, other = fit(x, y).model_, fit(FORMS[form](x), y).model_
    assert pickle.dumps(other) == pickle.dumps(plain)
    assert np.array_equal(plain.predict(FORMS[form](x)), plain.predict(x))


@pytest.mark.parametrize("dtype", ["float64", "Int64", "Float32", "int64[pyarrow]", object])
def test_frames_and_masks_agree_with_nan(sample, dtype):
    x, y = sample
    masked = np.ma.masked_equal(x, 0)
    expected = fit(masked.filled(np.nan), y).predict(masked.filled(np.nan))
    for data in (masked, pd.DataFrame(masked).astype(dtype)):
        assert np.array_equal(fit(data, y).predict(data), expected)
    assert np.array_equal(fit(sp.csr_matrix(x), y, missing=0).predict(x), expected)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, pd.DataFrame, sp.csr_matrix])
def test_features_are_not_copied(form):
    x = form(np.random.default_rng(0).random((20_000, 50), np.float32))
    y = np.arange(20_000.0)
    tracemalloc.start()
    gbt.Regressor(n_estimators=1).fit(x, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500_000


@pytest.fixture
def frame(sample):
    x, y = sample
    towns = np.array(["York", "Bath", "Hull", None], object)[x[:, 0].astype(int) % 4]
    days = pd.to_datetime("2024-01-01") + pd.to_timedelta(x[:, 1], "D")
    return pd.DataFrame({"town": towns, "day": days, "size": x[:, 2], "new": x[:, 3] > 9}), y


def test_columns_match_by_name_and_categories_by_value(frame):
    x, y = frame
    model = fit(x, y)
    backwards = pd.CategoricalDtype(["York", "Unused", "Hull", "Bath"])
    for changed in [
        x.iloc[:, ::-1].assign(extra=[1, "mixed"] * 1000),
        x.astype({"town": backwards, "new": "boolean"}),
        x.astype({"town": object, "new": object}),
        x.astype({"town": pd.ArrowDtype(pa.string())}),
        x.assign(day=x.day.astype("datetime64[s]")),
        x.assign(day=x.day.astype("datetime64[ns]").dt.tz_localize("UTC").dt.tz_convert("Japan")),
        x.assign(day=x.day.dt.date),
        x.assign(town=x.town.fillna("Never seen")),
    ]:
        assert np.array_equal(model.predict(changed), model.predict(x))
    assert np.array_equal(fit(x.astype({"town": backwards}), y).predict(x), model.predict(x))
    assert list(model.feature_names_in_) == list(x)


def test_columns_that_do_not_fit_are_named(frame):
    x, y = frame
    model = fit(x, y)
    for changed, error, message in [
        (x.rename(columns={"size": "Size"}), ValueError, "`size`; the nearest is `Size`"),
        (pd.concat([x, x.town], axis=1), ValueError, "more than one column is named `town`"),
        (x.assign(size="big"), ValueError, "`size` has text such as `big`"),
        (x.assign(day=1.7e9), ValueError, "`day` has numbers"),
        (x.assign(size=[1, "a"] * 1000), TypeError, "`size` must be all numbers"),
        (x.assign(size=1j), TypeError, "complex"),
        (np.zeros((2, 3)), ValueError, "3 columns"),
        (np.zeros(4), ValueError, "rows and columns"),
        (pa.table(x), TypeError, "to_pandas"),
    ]:
        with pytest.raises(error, match=message):
            model.predict(changed)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["no", "yes"]),
        np.array(["b", "c", "a"], object),
        np.array([False, True]),
        np.array([-1, 1], np.int8),
        np.array([3.0, 7.0, 10.0]),
        pd.Series([10, 2], dtype="category"),
        pd.Series([True, False], dtype="boolean"),
    ],
)
def test_labels_come_back_as_they_came(labels):
    x = np.arange(60) % len(labels)
    y = labels.take(x)
    model = gbt.Classifier(n_estimators=20).fit(x[:, None], y)
    assert list(model.classes_) == sorted(labels)
    assert list(model.predict(x[:, None])) == list(y)
    assert model.predict(x[:, None]).dtype == np.asarray(y).dtype


def test_a_date_without_a_zone_is_utc():
    days = [[datetime.date(2024, 1, day)] for day in (1, 2)] * 10
    model = fit(days, [0.0, 9.0] * 10)
    noon = np.array([["2024-01-01T11:50"], ["2024-01-01T12:10"]], "datetime64[m]")
    assert model.predict(noon) == pytest.approx([0, 9], abs=0.1)
