"""Models that XGBoost and LightGBM train here predict the same once gbt has loaded them."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xgboost

import gbt


@pytest.fixture
def data(sample):
    x, y = sample
    x = x / 7 - 1
    x[:, :2][np.random.default_rng(1).random((2000, 2)) < 0.1] = np.nan
    return x, np.digitize(y, [0, 1])


def loaded(booster, path):
    booster.save_model(path)
    return gbt.load(path)


def train_lightgbm(params, x, y, **columns):
    params = {"verbose": -1, "num_leaves": 12} | params
    return lightgbm.train(params, lightgbm.Dataset(x, y, **columns), 4)


@pytest.mark.parametrize("name", ["model.json", "model.ubj"])
@pytest.mark.parametrize(
    "params",
    [
        {"objective": "reg:squaredlogerror"},
        {"objective": "reg:pseudohubererror"},
        {"objective": "reg:absoluteerror"},
        {"objective": "reg:quantileerror", "quantile_alpha": [0.45, 0.5]},
        {"objective": "reg:logistic", "grow_policy": "lossguide", "max_leaves": 9},
        {"objective": "binary:hinge"},
        {"objective": "reg:gamma", "num_parallel_tree": 2, "subsample": 0.5},
        {"objective": "survival:cox"},
        {"objective": "rank:pairwise"},
        {"objective": "multi:softprob", "num_class": 3},
    ],
    ids=lambda params: params["objective"],
)
def test_xgboost_objectives(data, tmp_path, name, params):
    x, y = data
    y = {"reg:logistic": y / 2, "binary:hinge": y > 0, "reg:gamma": y + 1}.get(
        params["objective"], y
    )
    booster = xgboost.train({"max_depth": 4} | params, xgboost.DMatrix(x, y), 4)
    model = loaded(booster, tmp_path / name)
    assert model.n_rounds == 4
    for rows in [x, x.astype(np.float32), scipy.sparse.csr_matrix(np.nan_to_num(x))]:
        assert model.predict(rows) == pytest.approx(booster.inplace_predict(rows), abs=1e-5)
    contributions = booster.predict(xgboost.DMatrix(x[:50]), pred_contribs=True)
    assert model.shap(x[:50]) == pytest.approx(contributions, abs=1e-5)
    leaves = booster.predict(xgboost.DMatrix(x), pred_leaf=True)
    is_swapped = b"-Infinity" in booster.save_raw("json")
    assert is_swapped or np.array_equal(model.predict(x, output="leaf"), leaves)
    for kind in ["weight", "gain", "cover"]:
        scores = booster.get_score(importance_type=kind)
        expected = [scores.get(f"f{column}", 0) for column in range(6)]
        assert model.importance(kind) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "params",
    [
        *({"objective": name} for name in ["l1", "huber", "fair", "quantile", "mape", "tweedie"]),
        {"objective": "l1", "reg_sqrt": True},
        {"objective": "cross_entropy", "use_missing": False},
        {"objective": "multiclassova", "num_class": 3},
        {"boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.5, "linear_tree": True},
        {"objective": lambda margin, data: (margin - data.get_label(), np.ones(len(margin)))},
    ],
    ids=lambda params: str(params)[:40],
)
def test_lightgbm_objectives(data, tmp_path, params):
    x, y = data
    booster = train_lightgbm(params, x, y / 2 if "use_missing" in params else y)
    model = loaded(booster, tmp_path / "model.txt")
    x[:100, 2:] = np.nan
    for rows in [x, scipy.sparse.csr_matrix(np.nan_to_num(x))]:
        assert model.predict(rows) == pytest.approx(booster.predict(rows), abs=1e-12)
    if "linear_tree" not in params:
        contributions = booster.predict(x[:200], pred_contrib=True)
        assert model.shap(x[:200]).reshape(200, -1) == pytest.approx(contributions, abs=1e-5)
    assert model.importance("count") == pytest.approx(booster.feature_importance("split"))
    gains = booster.feature_importance("gain")
    assert model.importance("total_gain") == pytest.approx(gains, rel=1e-4)


@pytest.fixture
def frame():
    rng = np.random.default_rng(2)
    codes = rng.integers(-1, 4, (1000, 4))
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=1000),
            "grade": pd.Categorical.from_codes(codes[:, 0], ["s", "m", "l", "xl"], ordered=True),
            "same": pd.Categorical(["one"] * 1000),
            "town": pd.Categorical.from_codes(codes[:, 1], ["Zürich", "York", "東京", "Bath"]),
            "zone": pd.Categorical.from_codes(codes[:, 2], [40000, 7, 9, 2]),
        }
    )
    return frame, frame["size"] + np.sin(2.0 * codes[:, :3]).sum(axis=1)


def reordered(frame):
    town = frame["town"].cat
    return frame.assign(town=town.reorder_categories(town.categories[::-1]))


@pytest.mark.parametrize("name", ["model.json", "model.ubj"])
def test_xgboost_categories(frame, tmp_path, name):
    x, y = frame
    # Releases before 3.4 cut other names short.
    x["town"] = x["town"].cat.rename_categories(ascii)
    booster = xgboost.train({}, xgboost.DMatrix(x, y, enable_categorical=True), 4)
    found = loaded(booster, tmp_path / name).predict(reordered(x))
    assert found == pytest.approx(booster.inplace_predict(x), abs=1e-5)


def test_lightgbm_categories(frame, tmp_path):
    x, y = frame
    booster = train_lightgbm({}, x, y)
    found = loaded(booster, tmp_path / "model.txt").predict(reordered(x))
    assert found == pytest.approx(booster.predict(x), abs=1e-12)


def test_lightgbms_underscores_match_a_frames_spaces(sample, tmp_path):
    x = pd.DataFrame(sample[0][:, :2], columns=["floor area", "age"])
    booster = train_lightgbm({}, x, sample[1])
    found = loaded(booster, tmp_path / "model.txt").predict(x)
    assert found == pytest.approx(booster.predict(x), abs=1e-12)


def test_lightgbm_codes(sample, tmp_path):
    x, y = sample
    booster = train_lightgbm({}, x, y, categorical_feature=[0, 1])
    x[:4, 0] = [np.nan, -1, 999, 4.5]
    found = loaded(booster, tmp_path / "model.txt").predict(x)
    assert found == pytest.approx(booster.predict(x), abs=1e-12)


@pytest.mark.filterwarnings("ignore:.*gblinear")
def test_a_linear_booster_is_refused_by_name(data, tmp_path):
    booster = xgboost.train({"booster": "gblinear"}, xgboost.DMatrix(*data), 1)
    with pytest.raises(ValueError, match="booster is `gblinear`"):
        loaded(booster, tmp_path / "model.json")


@pytest.mark.parametrize(
    "params",
    [
        {"objective": "reg:quantileerror", "quantile_alpha": 0.9},
        {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.7]},
        {"objective": "reg:tweedie", "tweedie_variance_power": 1.25},
        {"objective": "reg:pseudohubererror", "huber_slope": 3},
        {"objective": "quantile", "alpha": 0.9, "verbose": -1},
    ],
)
def test_a_model_is_scored_with_the_settings_of_its_loss(sample, tmp_path, params):
    x, y, path = sample[0], np.exp(sample[1]), tmp_path / "model.json"
    if "alpha" in params:
        peer = lightgbm.train(params, lightgbm.Dataset(x, y), 5, keep_training_booster=True)
        expected = peer.eval_train()[0][2]
    else:
        peer = xgboost.train(params, xgboost.DMatrix(x, y), 5)
        expected = float(peer.eval(xgboost.DMatrix(x, y)).split(":")[-1])
    peer.save_model(path)
    assert next(iter(gbt.report(path, x, y).metrics.values())) == pytest.approx(expected, 1e-5)
