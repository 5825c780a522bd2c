"""The same data in any container gives the same model."""

import datetime
import enum
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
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


@pytest.mark.parametrize(
    "form",
    [np.asarray, np.asfortranarray, pd.DataFrame, sp.csr_matrix, pl.DataFrame]
    + [
        lambda x, dtype=dtype: pd.DataFrame(x, dtype=dtype)
        for dtype in ("Float32", "float32[pyarrow]")
    ],
)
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


def in_pieces(x):
    return pa.concat_tables(
        [pa.table(x[:7]), pa.table(x[7:7]), pa.table(x).slice(7)], promote_options="default"
    )


TABLES = {
    "polars": pl.from_pandas,
    "polars categorical": lambda x: pl.from_pandas(x).cast({"town": pl.Categorical}),
    "polars enum": lambda x: pl.from_pandas(x).cast(
        {"town": pl.Enum(["York", "Ely", "Hull", "Bath"])}
    ),
    "polars dates": lambda x: pl.from_pandas(x).cast({"day": pl.Date, "size": pl.UInt8}),
    "polars in pieces": lambda x: pl.concat([pl.from_pandas(x)[:7], pl.from_pandas(x)[7:]]),
    "arrow": pa.table,
    "arrow with an index": lambda x: pa.table(x.set_axis(np.arange(2000) ** 2)),
    "arrow dictionary": lambda x: pa.table(x.astype({"town": "category"})),
    "arrow in pieces": in_pieces,
    "arrow batch": pa.record_batch,
    "arrow stream": lambda x: pa.table(x).to_reader(300),
    "pandas nullable": lambda x: x.convert_dtypes(),
    "pandas arrow": lambda x: x.convert_dtypes(dtype_backend="pyarrow"),
    "pandas objects": lambda x: x.astype(object),
    "pandas python strings": lambda x: x.astype({"town": "string[python]"}),
    "pandas periods": lambda x: x.assign(day=x.day.dt.to_period("D")),
    "pandas sparse": lambda x: x.astype({"size": "Sparse[float]"}),
}


@pytest.mark.parametrize("form", TABLES)
def test_every_table_gives_the_same_model(frame, form):
    x, y = frame
    x = x.mask(np.arange(8000).reshape(2000, 4) % 9 == 0).astype({"new": "boolean"})
    plain, other = fit(x, y).model_, fit(TABLES[form](x), y).model_
    assert pickle.dumps(other) == pickle.dumps(plain)
    assert np.array_equal(plain.predict(TABLES[form](x)), plain.predict(x))


@pytest.mark.parametrize("form", [pl.from_pandas, pa.table])
def test_labels_weights_and_unused_columns_can_come_from_arrow(frame, form):
    x, y = frame
    more = x.assign(y=np.where(y > 0, "up", "down"), w=np.arange(2000) % 3, nested=[[1]] * 2000)
    theirs, model = form(more), gbt.Classifier(n_estimators=5)
    expected = model.fit(x, more.y, sample_weight=more.w).predict_proba(x)
    model.fit(
        form(x), theirs["y"], sample_weight=theirs["w"], eval_set=[(theirs, theirs.select(["y"]))]
    )
    assert np.array_equal(model.predict_proba(theirs), expected)
    assert model.score(theirs, theirs["y"]) == model.score(x, more.y)
    large = pd.concat([x] * 30)
    assert np.array_equal(model.predict_proba(form(large)), np.tile(expected, (30, 1)))


def test_one_row_with_empty_columns_or_very_many_categories(frame):
    x, y = frame
    model, row = fit(x, y), x[:1].assign(town=None, size=np.nan)
    assert model.predict(pl.DataFrame([dict(row.iloc[0]) | {"size": None}])) == model.predict(row)
    many = x[:9].astype(
        {"town": pd.CategoricalDtype([*map(str, range(99)), "Hull", "York", "Bath"])}
    )
    assert many.town.hasnans and np.array_equal(model.predict(many), model.predict(x[:9]))


def test_a_categorical_of_numbers_is_one_in_arrow_too(frame):
    x, y = frame[0].astype({"size": int}).astype({"size": "category"}), frame[1]
    assert pickle.dumps(fit(pa.table(x), y).model_) == pickle.dumps(fit(x, y).model_)


def test_columns_that_do_not_fit_are_named(frame):
    x, y = frame
    model = fit(x, y)
    for changed, error, message in [
        (x.rename(columns={"size": "Size"}), ValueError, "`size`; the nearest is `Size`"),
        (pd.concat([x, x.town], axis=1), ValueError, "more than one column is named `town`"),
        (x.assign(size="big"), ValueError, "`size` has text such as `big`"),
        (x.assign(day=1.7e9), ValueError, "`day` has numbers"),
        (x.assign(size=[1, "a"] * 1000), TypeError, "`size` must be all numbers"),
        (x.assign(size=1j), ValueError, "`size` has the dtype complex"),
        (np.zeros((2, 3)), ValueError, "3 features"),
        ([[0, 0, 0]], ValueError, "3 columns"),
        (np.zeros(4), ValueError, "rows and columns"),
        (pl.from_pandas(x).lazy(), TypeError, "collect it"),
        (pl.from_pandas(x)["size"], TypeError, "is one column"),
        (pa.table(x.assign(size=[[1]] * 2000)), TypeError, "`size` has the nested type"),
        (x.assign(size=[[1]] * 2000), TypeError, "`size` must have one plain value"),
        (
            pl.from_pandas(x).with_columns(town=pl.Series([object()] * 2000)),
            TypeError,
            "Python objects",
        ),
    ]:
        with pytest.raises(error, match=message):
            model.predict(changed)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["no", "yes"]),
        np.array(["b", "c", "a"], object),
        np.array([False, True]),
        np.array([b"no", "sí".encode()]),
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


class Answer(enum.Enum):
    NO, YES = "no", "yes"


@pytest.mark.parametrize("kind", [gbt.Classifier, gbt.AdaBoostClassifier])
@pytest.mark.parametrize("edges", [[5, 10, 100], [2, 5, 10, 100]])
def test_intervals_are_labels_in_their_own_order_and_categories(kind, edges):
    x = pd.DataFrame({"age": np.tile(edges[1:], 20)})
    y = pd.cut(x.age, edges)
    for features in (x, y.to_frame(), y.to_frame().astype(object)):
        model = kind().fit(features, y, eval_set=[(features, y)])
        assert list(model.classes_) == list(y.cat.categories)
        assert list(model.predict_proba(features).argmax(axis=1)) == list(y.cat.codes)
        assert list(model.predict(features)) == list(y) and model.score(features, y) == 1


def test_enums_come_back_as_they_came():
    x, y = [[0], [1]] * 10, list(Answer) * 10
    model = gbt.Classifier().fit(x, y)
    assert (list(model.predict(x)), list(model.model_.classes)) == (y, ["no", "yes"])


def test_a_date_without_a_zone_is_utc():
    days = [[datetime.date(2024, 1, day)] for day in (1, 2)] * 10
    model = fit(days, [0.0, 9.0] * 10)
    noon = np.array([["2024-01-01T11:50"], ["2024-01-01T12:10"]], "datetime64[m]")
    assert model.predict(noon) == pytest.approx([0, 9], abs=0.1)
