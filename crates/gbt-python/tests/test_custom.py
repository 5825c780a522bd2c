"""Losses and metrics written in Python."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import metrics

import gbt

TREES = {"n_estimators": 5, "max_depth": 3, "learning_rate": 0.3}


def logistic(y, margin):
    p = special.expit(margin)
    return p - y, p * (1 - p)


def softmax(y, margin):
    p = special.softmax(margin, axis=1)
    return p - np.eye(3)[y.astype(int)], 2 * p * (1 - p)


class Poisson(gbt.Loss):
    link = "exp"

    def gradient(self, y, margin):
        return np.exp(margin) - y, np.exp(margin)

    def value(self, y, margin):
        return np.exp(margin) - y * margin

    def check_labels(self, y):
        if (y < 0).any():
            raise ValueError("counts cannot be negative")


@pytest.mark.parametrize(("objective", "edges"), [(logistic, [0.5]), (softmax, [0, 1])])
def test_a_function_trains_as_its_built_in_twin(sample, objective, edges):
    x, weights = sample[0], np.linspace(1, 3, 2000)
    y = np.array(["a", "b", "c"])[np.digitize(sample[1], edges)]
    ours = gbt.Classifier(objective=objective, **TREES).fit(x, y, sample_weight=weights)
    twin = gbt.Classifier(**TREES).fit(x, y, sample_weight=weights)
    assert ours.predict_proba(x) == pytest.approx(twin.predict_proba(x), abs=1e-4)


def test_a_class_has_a_link_a_metric_and_offsets_and_is_never_replaced(sample, tmp_path):
    x, offset = sample[0], np.linspace(0, 2, 2000)
    y = np.round(np.exp(sample[1] + offset))
    rows = {"offset": offset, "eval_set": [(x, y)], "eval_offset": [offset]}
    ours = gbt.Regressor(objective=Poisson(), **TREES).fit(x, y, **rows)
    twin = gbt.Regressor(objective="count:poisson", **TREES).fit(x, y, **rows)
    ours.model_.save(tmp_path / "own.gbt")
    means = gbt.load(tmp_path / "own.gbt").predict(x, offset=offset)
    assert means == pytest.approx(twin.predict(x, offset=offset), rel=1e-4)
    assert np.array_equal(pickle.loads(pickle.dumps(ours)).predict(x, offset=offset), means)
    assert ours.evals_result_["validation_0"]["Poisson"][-1] == pytest.approx(
        np.mean(means - y * np.log(means))
    )
    with pytest.raises(ValueError, match="`Poisson`, which is not built in"):
        gbt.Regressor().fit(x, y, offset=offset, init_model=tmp_path / "own.gbt")
    assert ours.fit(x, y, offset=offset, init_model=ours).model_.n_rounds == 10


def spoilt(row, g, h):
    def loss(y, margin):
        gradient, hessian = margin - y, np.ones(len(y))
        if np.ptp(margin) > 0:
            gradient[row], hessian[row] = g, h
        return gradient, hessian

    return loss


@pytest.mark.parametrize(
    ("objective", "error", "message"),
    [
        (spoilt(7, np.nan, 1), ValueError, "row 7: in round 1"),
        (spoilt(9, 0, -1), ValueError, "row 9: in round 1"),
        (lambda y, margin: 1 / 0, ZeroDivisionError, "division"),
        (lambda y, margin: margin - y, TypeError, "a pair"),
        (lambda y, margin: (y[:5], y[:5]), ValueError, "shapes"),
        (Poisson(), ValueError, "negative"),
        (Poisson, TypeError, "instance"),
    ],
)
def test_a_faulty_loss_stops_training(sample, objective, error, message):
    with pytest.raises(error, match=message):
        gbt.Regressor(objective=objective).fit(*sample)


def test_early_stopping_follows_a_metric_in_its_own_direction(sample):
    x, y, weights = sample[0], sample[1] > 0.5, np.linspace(1, 2, 1700)
    rows = {"eval_set": [(x[300:], y[300:])], "sample_weight_eval_set": [weights]}
    fits = [
        gbt.Classifier(early_stopping_rounds=3, eval_metric=wanted).fit(x[:300], y[:300], **rows)
        for wanted in (
            ["error", metrics.roc_auc_score],
            [gbt.Metric(metrics.log_loss, "own"), "auc"],
        )
    ]
    ours, theirs = (fit.evals_result_["validation_0"] for fit in fits)
    assert ours["roc_auc_score"] == pytest.approx(theirs["auc"])
    assert fits[0].best_iteration == fits[1].best_iteration > 0
    assert list(theirs) == ["own", "auc"]


def test_a_loss_and_a_metric_can_see_the_queries(sample):
    x, y = sample
    qid = np.arange(2000) % 100
    # The level of each query drowns the signal, unless a loss compares rows only within one.
    y = y + 100 * np.random.default_rng(0).normal(size=100)[qid]

    def centred(values, qid):
        assert (np.diff(qid) >= 0).all() and set(np.unique(qid, return_counts=True)[1]) == {20}
        return values - pd.Series(values).groupby(qid).transform("mean").to_numpy()

    def spread(y, predicted, qid):
        return centred(predicted - y, qid).std()

    model = gbt.Ranker(
        objective=lambda y, margin, qid: (centred(margin - y, qid), 1),
        eval_metric=spread,
        n_estimators=50,
    )
    model.fit(x, y, qid=qid, eval_set=[(x, y)], eval_qid=[qid])
    order = np.argsort(qid)
    assert model.best_score == pytest.approx(spread(y[order], model.predict(x)[order], qid[order]))
    assert model.best_score < 0.3
    with pytest.raises(ValueError, match="needs each row's query"):
        model.fit(x, y)
