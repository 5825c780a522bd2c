"""XGBoost, LightGBM and onnxruntime load our exports, and predict as the model does."""

import json

import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import pytest
import xgboost

import gbt

FORMATS = {"xgboost": "json", "ubjson": "ubj", "lightgbm": "txt", "onnx": "onnx"}
SINGLE = ["xgboost", "ubjson", "onnx"]
SMALL = {"n_estimators": 6, "max_depth": 4, "learning_rate": 0.3}
QUANTILES = {"objective": "reg:quantileerror", "quantile_alpha": [0.48, 0.5, 0.52]}

# Releases before 3.4 leave quantiles unsorted, and garble a frame's categories outside ASCII.
OLD_XGBOOST = tuple(map(int, xgboost.__version__.split(".")[:2])) < (3, 4)

each_format = pytest.mark.parametrize("format", FORMATS)


def export(model, format, folder):
    path = folder / f"model.{FORMATS[format]}"
    model.save(path, format=format)
    return path


def run_onnx(path, x, offset):
    session = onnxruntime.InferenceSession(path)
    feeds = {} if offset is None else {"offset": offset[:, None].astype(np.float32)}
    inputs = [node for node in session.get_inputs() if node.name not in feeds]
    if len(inputs) == 1:
        assert inputs[0].shape == ["N", x.shape[1]]
        feeds[inputs[0].name] = np.asarray(x, np.float32)
    for node in inputs if len(inputs) > 1 else []:
        is_text = node.type == "tensor(string)"
        column = x[node.name].astype(object).fillna("") if is_text else x[node.name]
        feeds[node.name] = column.to_numpy(object if is_text else np.float32)[:, None]
    (values,) = session.run(None, feeds)
    return values[:, 0] if values.shape[1] == 1 else values


def peer_predict(path, x, offset=None):
    if path.suffix == ".onnx":
        return run_onnx(path, x, offset)
    if path.suffix == ".txt":
        return lightgbm.Booster(model_file=path).predict(x)
    booster = xgboost.Booster(model_file=path)
    values = booster.inplace_predict(x, base_margin=offset)
    has_quantiles = values.ndim == 2 and "reg:quantileerror" in booster.save_config()
    return np.sort(values) if OLD_XGBOOST and has_quantiles else values


def assert_same(model, format, folder, x, **offset):
    path = export(model, format, folder)
    expected = model.predict(x, **offset)
    tolerance = 1e-12 if format == "lightgbm" else 1e-5
    expected = pytest.approx(expected, rel=tolerance, abs=tolerance)
    assert peer_predict(path, x, **offset) == expected
    if format != "onnx":
        assert gbt.load(path).predict(x, **offset) == expected


def assert_refused(model, format, folder, reason):
    with pytest.raises(ValueError, match=reason):
        export(model, format, folder)
    assert not list(folder.iterdir())


@pytest.fixture(scope="module")
def data():
    """Features, the first 600 of them to train on, and a noisy function of those."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 5))
    x[:, 3], x[:, 4] = np.round(x[:, 3], 1), np.maximum(x[:, 4], 0)
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 3] + x[:, 4] + rng.normal(0, 0.3, 900)
    x[:, 1:3][rng.random((900, 2)) < 0.1 + 0.2 * (y[:, None] > 1)] = np.nan
    x[-4:] = np.array([np.nan, np.inf, -np.inf, 0])[:, None]
    return x, x[:600], y[:600]


def labels(kind, y):
    time = np.exp(y / 2)
    return {
        "number": y,
        "positive": time,
        "positives": np.column_stack([time, 1 / time]),
        "share": 1 / (1 + time),
        "two": np.where(y > 0.5, "yes", "no"),
        "three": np.digitize(y, [0, 1]),
        "numbers": np.column_stack([y, -2 * y, y**2]),
        "flags": np.column_stack([y > 0, y > 1, np.abs(y) < 0.5]).astype(int),
        "censored": np.where(np.arange(len(y)) % 4, time, -time),
        "interval": np.column_stack([time, np.where(np.arange(len(y)) % 4, time, np.inf)]),
    }[kind]


# The estimator, its labels, its parameters, and the formats that must refuse it with the reason.
MODELS = [
    ("Regressor", "number", {}, {}),
    ("Regressor", "number", {"n_estimators": 0}, {}),
    ("Regressor", "number", {"preset": "xgboost"}, {}),
    ("Regressor", "number", {"tree_method": "exact"}, {}),
    ("Regressor", "number", {"tree_method": "exact", "preset": "xgboost"}, {}),
    ("Regressor", "number", {"tree_method": "approx"}, {}),
    ("Regressor", "number", {"grow_policy": "lossguide", "max_leaves": 9}, {}),
    ("Regressor", "number", {"missing": 0}, {"xgboost": "missing = 0"}),
    ("Regressor", "number", {"missing": 0.1}, {"xgboost": "missing", "lightgbm": "missing"}),
    ("Regressor", "share", {"objective": "reg:logistic"}, {}),
    ("Regressor", "number", {"objective": "reg:absoluteerror"}, {}),
    ("Regressor", "number", {"objective": "reg:pseudohubererror"}, {}),
    ("Regressor", "number", QUANTILES | {"quantile_alpha": 0.9}, {}),
    ("Regressor", "number", QUANTILES, {"lightgbm": "sorts several quantiles"}),
    ("Regressor", "positive", {"objective": "reg:squaredlogerror", "preset": "xgboost"}, {}),
    (
        "Regressor",
        "positive",
        {"objective": "reg:squaredlogerror"},
        {"xgboost": "− 1", "lightgbm": "− 1"},
    ),
    ("Regressor", "positive", {"objective": "count:poisson"}, {}),
    ("Regressor", "positive", {"objective": "reg:gamma"}, {}),
    ("Regressor", "positive", {"objective": "reg:tweedie", "tweedie_variance_power": 1.2}, {}),
    ("Regressor", "censored", {"objective": "survival:cox"}, {}),
    ("Regressor", "interval", {"objective": "survival:aft"}, {}),
    ("Regressor", "numbers", {}, {}),
    ("Regressor", "positives", {"objective": "count:poisson"}, {"lightgbm": "2 outputs"}),
    ("Regressor", "number", {"booster": "dart", "rate_drop": 0.5}, {}),
    ("Regressor", "number", {"monotone_constraints": [1, 0, 0, -1, 0]}, {}),
    ("Ranker", "three", {}, {}),
    ("Ranker", "three", {"objective": "rank:pairwise"}, {}),
    ("Classifier", "flags", {}, {}),
    ("Classifier", "three", {"num_parallel_tree": 3, "subsample": 0.6}, {}),
    ("Classifier", "two", {"objective": "binary:exponential"}, {}),
    ("Classifier", "two", {}, {}),
    ("Classifier", "two", {"objective": "binary:hinge"}, {"lightgbm": "0 or 1"}),
    ("Classifier", "two", {"objective": "multi:softprob"}, {}),
    ("Classifier", "three", {}, {}),
    ("Classifier", "three", {"objective": "multi:softmax"}, {}),
    ("AdaBoostClassifier", "two", {}, {}),
    ("AdaBoostClassifier", "three", {}, {}),
    ("AdaBoostClassifier", "two", {"algorithm": "real"}, {}),
    ("AdaBoostRegressor", "number", {}, dict.fromkeys(FORMATS, "weighted median")),
    ("Classifier", "two", {"booster": "cascade"}, dict.fromkeys(FORMATS, "cascade of stages")),
]


@each_format
@pytest.mark.parametrize(("estimator", "kind", "params", "refusals"), MODELS, ids=str)
@pytest.mark.filterwarnings("ignore:the cascade")
def test_every_kind_of_model(data, tmp_path, format, estimator, kind, params, refusals):
    x, train, y = data
    queries = {"qid": np.arange(600) // 20} if estimator == "Ranker" else {}
    model = getattr(gbt, estimator)(**SMALL | params).fit(train, labels(kind, y), **queries).model_
    if reason := refusals.get(format.replace("ubjson", "xgboost")):
        assert_refused(model, format, tmp_path, reason)
    else:
        assert_same(model, format, tmp_path, x)


@each_format
def test_offsets_are_an_input_where_the_format_has_one(data, tmp_path, format):
    x, train, y = data
    offset = np.log(np.random.default_rng(3).uniform(0.2, 3, 900))
    estimator = gbt.Regressor(**SMALL, objective="count:poisson")
    model = estimator.fit(train, labels("positive", y), offset=offset[:600]).model_
    if format == "lightgbm":
        assert_refused(model, format, tmp_path, "offset")
    else:
        assert_same(model, format, tmp_path, x, offset=offset)


@each_format
@pytest.mark.parametrize(
    "levels",
    [
        ["Zürich", 'a "b"\\', "x\ny", "東京", "Bath", "007", "\U0001f332"],
        [f"level {n}" for n in range(70)],
        [3, 40, 5, 100, 7],
        [-5, 40, 10**6, 7],
    ],
    ids=["texts", "many", "codes", "integers"],
)
def test_categories_match_by_value(data, tmp_path, format, levels):
    _, train, y = data
    if OLD_XGBOOST and format in ["xgboost", "ubjson"]:
        levels = [level for level in levels if str(level).isascii()]
    rng = np.random.default_rng(1)
    codes = rng.integers(-1, len(levels), 600)
    town = pd.Categorical.from_codes(codes, levels)
    frame = pd.DataFrame({"size": train[:, 0], "town": town, "prediction": train[:, 1]})
    y = y + 2 * rng.normal(size=len(levels) + 1)[codes]
    model = gbt.Regressor(**SMALL, min_category_samples=1).fit(frame, y).model_
    assert model.importance("count")[1] > 0
    frame["town"] = town.reorder_categories(levels[::-1])
    assert_same(model, format, tmp_path, frame)


@pytest.mark.parametrize(
    "levels", [["1", "20", "3"], ["007", "8"], [False, True], [0.5, 2.0, 7.25]], ids=str
)
def test_lightgbm_knows_levels_that_could_be_of_two_types(tmp_path, levels):
    codes = np.arange(300) % len(levels)
    frame = pd.DataFrame({"kind": pd.Categorical.from_codes(codes, levels)})
    model = gbt.Regressor(**SMALL).fit(frame, codes * 1.5).model_
    assert_same(model, "lightgbm", tmp_path, frame)


@each_format
def test_an_arrays_categories_are_their_own_codes(data, tmp_path, format):
    x, train, y = (part.copy() for part in data)
    x[:, 2] = np.resize([3, 40, np.nan, 7, 100], 900)
    train, y = x[:600].copy(), y + np.nan_to_num(x[:600, 2] % 4, nan=5)
    model = gbt.Regressor(**SMALL, categorical=[2]).fit(train, y).model_
    x[600:603, 2] = [0, 41, 500]
    assert_same(model, format, tmp_path, x)


@each_format
def test_values_beyond_float32_are_refused_by_column(tmp_path, format):
    frame = pd.DataFrame({"size": np.arange(400) % 7.0, "stamp": 1.7e9 + np.arange(400) % 2})
    model = gbt.Regressor(**SMALL).fit(frame, np.arange(400) % 2 * 0.5).model_
    if format in SINGLE:
        assert_refused(model, format, tmp_path, "column `stamp`")
    else:
        assert_same(model, format, tmp_path, frame)


@each_format
def test_many_close_float64_values_do_not_bar_export(tmp_path, format):
    x = 100 + np.random.default_rng(2).normal(size=(50_000, 2))
    model = gbt.Regressor(**SMALL).fit(x, np.sin(3 * x).sum(axis=1)).model_
    assert_same(model, format, tmp_path, x[:5000])


def test_onnx_names_its_classes(data, tmp_path):
    _, train, y = data
    model = gbt.Classifier(**SMALL).fit(train, labels("two", y)).model_
    session = onnxruntime.InferenceSession(export(model, "onnx", tmp_path))
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == ["no", "yes"]


@pytest.mark.parametrize("format", ["xgboost", "lightgbm"])
def test_the_peers_shap_values_are_ours(data, tmp_path, format):
    _, train, y = data
    model = gbt.Classifier(**SMALL).fit(train, labels("three", y)).model_
    path = export(model, format, tmp_path)
    if format == "lightgbm":
        found = lightgbm.Booster(model_file=path).predict(train, pred_contrib=True)
    else:
        found = xgboost.Booster(model_file=path).predict(xgboost.DMatrix(train), pred_contribs=True)
    assert found.reshape(600, 3, 6) == pytest.approx(model.shap(train), abs=1e-5)


def test_lightgbms_thresholds_reach_onnx_for_float32_input(data, tmp_path):
    x, train, y = data
    booster = lightgbm.train({"verbose": -1}, lightgbm.Dataset(train, y), 5)
    booster.save_model(tmp_path / "model.txt")
    model, path = gbt.load(tmp_path / "model.txt"), tmp_path / "model.onnx"
    with pytest.raises(ValueError, match="float32_input"):
        model.save(path, format="onnx")
    model.save(path, format="onnx", float32_input=True)
    assert peer_predict(path, x) == pytest.approx(booster.predict(x.astype(np.float32)), abs=1e-5)
