"""Training from batches and out of core gives the bytes of training in memory."""

import pickle
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp

import gbt

QUICK = {"n_estimators": 10}


@pytest.fixture
def rows(sample):
    """A frame whose first batches lack some of the categories, and some of the classes."""
    x, y = sample
    towns = np.array(["York", "Bath", None, "Hull"], object)[x[:, 3].astype(int) % 4]
    frame = pd.DataFrame(x[:, :3]).add_prefix("x").assign(town=towns, y=y)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(x[:, 4], "D")
    return frame.sort_values(["town", "y"], ascending=False, ignore_index=True)


def cut(rows):
    return [rows[start:end] for start, end in [(0, 1), (1, 700), (700, 700), (700, 2000)]]


SOURCES = {
    "list": cut,
    "function": lambda rows: lambda: iter(cut(rows)),
    "generator": lambda rows: (part for part in cut(rows)),
    "one frame": lambda rows: rows,
    "polars": lambda rows: pl.from_pandas(rows).iter_slices(300),
    "arrow reader": lambda rows: pa.table(rows).to_reader(300),
    "own categories": lambda rows: [part.astype({"town": "category"}) for part in cut(rows)],
    "other orders": lambda rows: [rows[:900], rows.iloc[900:, ::-1]],
}


@pytest.mark.parametrize("form", SOURCES)
@pytest.mark.parametrize("kind", [gbt.Regressor, gbt.Classifier])
def test_frames_in_batches(rows, form, kind):
    if kind is gbt.Classifier:
        rows["y"] = np.array(["low", "middle", "high"])[np.digitize(rows.y, [0, 1])]
    whole = kind(**QUICK).fit(rows.drop(columns="y"), rows.y).model_
    assert pickle.dumps(gbt.train(SOURCES[form](rows), target="y", **QUICK)) == pickle.dumps(whole)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_matrix, pd.DataFrame])
def test_pairs_in_batches_with_early_stopping(sample, form):
    (x, y), params = sample, {"early_stopping_rounds": 3, "learning_rate": 0.5, "subsample": 0.8}
    held = form(x[1500:]), y[1500:]
    whole = gbt.Regressor(**params).fit(form(x[:1500]), y[:1500], eval_set=[held]).model_
    pairs = [(form(x[at : at + 500]), y[at : at + 500]) for at in (0, 500, 1000)]
    assert pickle.dumps(gbt.train(pairs, valid=held, **params)) == pickle.dumps(whole)
    assert whole.n_rounds < 30


def test_columns_have_the_roles_that_they_have_in_a_file(rows, tmp_path):
    rows = rows.assign(w=np.arange(2000) % 3, shift=rows.x0 / 9, shop=np.arange(2000) % 20)
    rows.to_parquet(tmp_path / "rows.parquet")
    roles = {"target": "y", "weight": "w", "offset": "shift", "group": "shop", "ignore": "day"}
    path, batches = (
        gbt.train(source, validation_fraction=0.2, **roles, **QUICK)
        for source in (tmp_path / "rows.parquet", cut(rows))
    )
    assert pickle.dumps(batches) == pickle.dumps(path)
    path, batches = (gbt.cv(x, folds=2, **roles, **QUICK) for x in (tmp_path, cut(rows)))
    assert batches.folds == path.folds


def test_a_batch_is_let_go_before_more_are_made(sample):
    made = []

    def batches():
        for _ in range(5):
            assert sum(each() is not None for each in made) <= 1
            x = sample[0].copy()
            made.append(weakref.ref(x))
            yield x, sample[1]

    assert gbt.train(batches, **QUICK).n_rounds == 10


def test_a_faulty_source_is_named(rows):
    def broken():
        yield rows
        raise ConnectionError("the database went away")

    for source, more, error, message in [
        (broken, {}, ConnectionError, "went away"),
        ([], {}, ValueError, "no rows"),
        ([rows, rows.drop(columns="x1")], {}, ValueError, "batch 1: .*`x1`"),
        ([rows, rows.assign(x1="many")], {}, ValueError, "batch 1: .*`x1`"),
        ([rows], {"target": "Y"}, ValueError, "no column `Y`; the nearest is `y`"),
        ([rows], {"weight": "y"}, ValueError, "two roles"),
        ([rows], {"target": None}, TypeError, "target="),
        ([(rows, rows.y)], {}, TypeError, "no columns named"),
        ([rows], {"valid": "valid.csv"}, TypeError, "`valid` must be"),
    ]:
        with pytest.raises(error, match=message):
            gbt.train(source, **{"target": "y"} | more)


def test_a_run_goes_on_from_its_checkpoint(rows, tmp_path):
    params, seen = {"target": "y", "subsample": 0.7, **QUICK}, []
    with pytest.raises(ZeroDivisionError):
        gbt.train(
            rows, checkpoint=tmp_path / "run", callbacks=[lambda at, _: 1 / (at - 4) > 9], **params
        )
    resumed = gbt.train(
        rows, checkpoint=tmp_path / "run", callbacks=[lambda at, _: seen.append(at)], **params
    )
    assert pickle.dumps(resumed) == pickle.dumps(gbt.train(rows, **params))
    assert len(seen) == 5 and not list(tmp_path.iterdir())


LARGE = """
import pickle, sys
import gbt, numpy as np

def batches():
    for seed in range(60):
        x = np.zeros((10_000, 40))
        x[:, :3] = np.random.default_rng(seed).integers(0, 99, (10_000, 3))
        yield x, x[:, 0] + x[:, 1] * x[:, 2]

params = {"n_estimators": 1, "max_depth": 2, "n_jobs": 2}
paged = gbt.train(batches, memory_limit="128MiB", cache_dir=sys.argv[1], **params)
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024)
whole = gbt.Regressor(**params).fit(*map(np.concatenate, zip(*batches()))).model_
print(pickle.dumps(paged) == pickle.dumps(whole))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_183_mib_of_batches_train_within_128(tmp_path):
    peak, is_equal = subprocess.check_output([sys.executable, "-c", LARGE, tmp_path]).split()
    assert int(peak) <= 128 and is_equal == b"True"
    assert not list(tmp_path.iterdir())
