"""Losses, metrics and constraints against XGBoost and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import metrics

import gbt

TREES = {"n_estimators": 4, "max_depth": 3}


@pytest.mark.parametrize(
    ("labels", "params"),
    [
        (lambda y: np.round(np.exp(y / 2)), {"objective": "count:poisson"}),
        (np.exp, {"objective": "reg:gamma"}),
        (lambda y: np.maximum(y, 0), {"objective": "reg:tweedie", "tweedie_variance_power": 1.3}),
        (lambda y: np.column_stack([y, y**2]), {}),
        (lambda y: np.column_stack([y > 0, y > 1]), {"objective": "binary:logistic"}),
        (lambda y: 1 / (1 + np.exp(y)), {"objective": "binary:logistic"}),
        (lambda y: y, {"monotone_constraints": "(1,-1,0,1,0,0)"}),
        (lambda y: y, {"interaction_constraints": "[[0, 1], [1, 2]]"}),
        (lambda y: y, {"num_parallel_tree": 3}),
    ],
)
def test_fits_are_xgboosts(sample, labels, params):
    x, y = sample[0], labels(sample[1])
    ours = gbt.Regressor(preset="xgboost", **TREES, **params).fit(x, y)
    theirs = xgboost.XGBRegressor(**TREES, **params).fit(x, y)
    assert ours.predict(x) == pytest.approx(theirs.predict(x), rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("objective", ["rank:ndcg", "rank:pairwise"])
def test_rankers_are_xgboosts(sample, objective):
    x, qid = sample[0], np.arange(2000) // 50
    y = np.digitize(sample[1], [0, 1, 1.5])
    ours = gbt.Ranker(preset="xgboost", objective=objective, **TREES).fit(x, y, qid=qid)
    theirs = xgboost.XGBRanker(objective=objective, **TREES).fit(x, y, qid=qid)
    assert ours.predict(x) == pytest.approx(theirs.predict(x), abs=1e-4)
    gains, scores = (2.0**y - 1).reshape(-1, 50), ours.predict(x).reshape(-1, 50)
    assert ours.score(x, y, qid=qid) == pytest.approx(metrics.ndcg_score(gains, scores, k=32))


def test_queries_can_be_named_shuffled_and_weighted(sample):
    x, y, qid = sample[0], np.digitize(sample[1], [0, 1]), np.arange(2000) % 40
    weights, names = np.linspace(0.5, 2, 40), np.char.add("q", qid.astype(str))
    order = np.argsort(qid, kind="stable")
    sorted_ = gbt.Ranker(**TREES).fit(x[order], y[order], qid=qid[order], sample_weight=weights)
    shuffled = gbt.Ranker(**TREES).fit(
        x, y, qid=names, sample_weight=weights[qid], eval_set=[(x, y)], eval_qid=[names]
    )
    assert np.array_equal(shuffled.predict(x), sorted_.predict(x))
    assert shuffled.evals_result_["validation_0"]["ndcg@32"][-1] == sorted_.score(x, y, qid=qid)
    with pytest.raises(ValueError, match="qid"):
        gbt.Ranker().fit(x, y)


@pytest.mark.parametrize("distribution", ["normal", "logistic", "extreme"])
def test_censored_times_have_xgboosts_gradients_and_likelihood(sample, distribution):
    x, time = sample[0], np.exp(sample[1])
    kinds = np.array([[1, 1], [0, 1], [1, np.inf], [0.5, 2]])[np.arange(2000) % 4]
    y = time[:, None] * kinds
    params = {"objective": "survival:aft", "aft_loss_distribution": distribution, "max_depth": 3}
    ours = gbt.Regressor(preset="xgboost", n_estimators=4, **params).fit(x, y, eval_set=[(x, y)])
    start = gbt.Regressor(n_estimators=0, **params).fit(x, y).predict(x[:1])[0]
    data, curves = xgboost.DMatrix(x, label_lower_bound=y[:, 0], label_upper_bound=y[:, 1]), {}
    params["base_score"] = start
    xgboost.train(
        params, data, 4, evals=[(data, "validation_0")], evals_result=curves, verbose_eval=False
    )
    expected = curves["validation_0"]["aft-nloglik"]
    assert ours.evals_result_["validation_0"]["aft-nloglik"] == pytest.approx(expected, rel=1e-4)


def test_metrics_are_the_peers(sample):
    x, y = sample[0], np.exp(sample[1])
    weights = np.random.default_rng(1).uniform(0.5, 2, 2000)
    names = ["rmsle", "mape", "mphe", "poisson-nloglik", "gamma-deviance", "tweedie-nloglik@1.2"]
    for labels, objective, wanted in [
        (y, "reg:gamma", names),
        (y > 2, "binary:logistic", ["aucpr"]),
    ]:
        params = {"objective": objective, "eval_metric": wanted, **TREES}
        sets = {"eval_set": [(x, labels)], "sample_weight_eval_set": [weights], "verbose": False}
        ours = gbt.Regressor(preset="xgboost", **params).fit(x, labels, **sets)
        theirs = xgboost.XGBRegressor(**params).fit(x, labels, **sets)
        for name, curve in theirs.evals_result_["validation_0"].items():
            assert ours.evals_result_["validation_0"][name] == pytest.approx(curve, rel=1e-4)


def test_yes_or_no_labels_and_class_weights(sample):
    x, y = sample
    flags = pd.DataFrame({"high": y > 1, "low": y < 0})
    model = gbt.Classifier(n_estimators=30).fit(x, flags)
    assert model.predict_proba(x).shape == model.predict(x).shape == (2000, 2)
    assert model.score(x, flags) == metrics.accuracy_score(flags, model.predict(x)) > 0.75

    names = np.where(y > 1, "high", "low")
    by_class = gbt.Classifier(preset="xgboost", class_weight={"high": 4}, **TREES).fit(x, names)
    by_row = gbt.Classifier(preset="xgboost", **TREES).fit(x, names, sample_weight=1 + 3 * (y > 1))
    assert np.array_equal(by_class.predict_proba(x), by_row.predict_proba(x))


def test_offsets_reach_training_validation_and_prediction(sample):
    x, offset = sample[0], np.linspace(-3, 3, 2000)
    y = sample[1] + offset
    model = gbt.Regressor(**TREES).fit(x, y, offset=offset, eval_set=[(x, y)], eval_offset=[offset])
    predicted = model.predict(x, offset=offset)
    assert predicted - offset == pytest.approx(
        gbt.Regressor(**TREES).fit(*sample).predict(x), abs=1e-5
    )
    assert model.evals_result_["validation_0"]["rmse"][-1] == pytest.approx(
        np.sqrt(np.mean((predicted - y) ** 2))
    )
    with pytest.raises(ValueError, match="offset"):
        model.predict(x)


def test_constraints_take_the_names_of_a_frame(sample):
    x = pd.DataFrame(sample[0], columns=["a, b", "c", "d", "e", "f", "g"])
    by_name = gbt.Regressor(
        monotone_constraints={"a, b": -1}, interaction_constraints=[["a, b", "d"]], **TREES
    )
    by_place = gbt.Regressor(
        monotone_constraints=[-1, 0, 0, 0, 0, 0], interaction_constraints=[[0, 2]], **TREES
    )
    assert np.array_equal(
        by_name.fit(x, sample[1]).predict(x), by_place.fit(*sample).predict(sample[0])
    )
    again = gbt.Regressor(**by_name.model_.params).fit(x, sample[1])
    assert np.array_equal(again.predict(x), by_name.predict(x))
