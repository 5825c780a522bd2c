"""Memory that Python lends is checked before Rust relies on it."""

import gc
import pickle

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import gbt

FLAGS = np.arange(200) % 2 == 1


def fit(x):
    return gbt.Regressor(n_estimators=3).fit(x, FLAGS * 1.0).model_


def test_any_byte_but_zero_is_true():
    odd = (FLAGS * np.arange(200)).astype(np.uint8).view(bool)[:, None]
    halves = np.array([[0.0], [0.4], [0.6], [1.0]])
    plain, model = fit(FLAGS[:, None]), fit(odd)
    assert pickle.dumps(model) == pickle.dumps(plain)
    assert_array_equal(model.predict(halves), plain.predict(halves))


@pytest.mark.parametrize(
    "column",
    [
        pa.array([b"a", b"\xf0"] * 100).view(pa.string()),
        pa.DictionaryArray.from_arrays(pa.array([0, 9] * 100), pa.array(["a"]), safe=False),
    ],
    ids=["text", "key"],
)
def test_malformed_arrow_arrays_are_refused(column):
    with pytest.raises(TypeError, match="is malformed"):
        fit(pa.table({"x": column}))


def test_an_arrow_stream_is_released_just_once():
    gc.collect()
    before = pa.total_allocated_bytes()
    table = pa.table({"x": pa.array(FLAGS.tolist(), pa.bool_()).cast(pa.float64())})
    assert pa.total_allocated_bytes() > before
    fit(table)
    assert table["x"].to_pylist() == FLAGS.tolist()
    del table
    gc.collect()
    assert pa.total_allocated_bytes() == before
