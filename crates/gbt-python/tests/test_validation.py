"""Cross-validation, holding rows out, and resuming."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gbt


def test_cv_of_an_estimator_and_of_a_file_agree(sample, tmp_path):
    x, y = pd.DataFrame(sample[0]).add_prefix("x"), sample[1] > 0.5
    groups, days = np.arange(2000) // 20, pd.date_range("2020-01-01", periods=2000)
    x.assign(y=y, shop=groups, day=days).to_csv(tmp_path / "rows.csv", index=False)
    params = {"n_estimators": 5, "eval_metric": ["auc", "error"]}
    ours = gbt.cv(gbt.Classifier(**params), x, y, folds=3, groups=groups, time=days)
    filed = gbt.cv(tmp_path / "rows.csv", target="y", group="shop", time="day", folds=3, **params)
    assert (ours.folds, ours.curves) == (filed.folds, filed.curves)
    assert [(rows[0], rows[-1]) for rows in ours.test_rows] == [
        (500, 999),
        (1000, 1499),
        (1500, 1999),
    ]
    for model, rows, error in zip(ours.models, ours.test_rows, ours.folds["error"], strict=True):
        assert error == pytest.approx(np.mean((model.predict(x.iloc[rows]) > 0.5) != y[rows]))
    assert ours.std["auc"] == pytest.approx(np.std(ours.folds["auc"]))


def test_early_stopping_works_inside_a_search(sample):
    booster = gbt.Regressor(n_estimators=500, early_stopping_rounds=5, validation_fraction=0.2)
    grid = {"regressor__learning_rate": [0.3, 0.9]}
    search = GridSearchCV(make_pipeline(StandardScaler(), booster), grid, cv=2).fit(*sample)
    best = search.best_estimator_[-1]
    assert len(best.evals_result_["holdout"]["rmse"]) == best.best_iteration + 6 < 200


def test_resuming_gives_the_bytes_of_one_run(sample, tmp_path):
    params = {"learning_rate": 0.2, "subsample": 0.6, "random_state": 4}
    whole = gbt.Regressor(n_estimators=10, **params).fit(*sample)
    gbt.Regressor(n_estimators=5, **params).fit(*sample).model_.save(tmp_path / "half.gbt")
    resumed = gbt.Regressor(n_estimators=5, **params).fit(*sample, init_model=tmp_path / "half.gbt")
    assert pickle.dumps(resumed.model_) == pickle.dumps(whole.model_)
