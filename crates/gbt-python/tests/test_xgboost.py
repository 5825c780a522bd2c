"""The xgboost preset grows XGBoost's trees: for `hist`, where each value has a bin."""

import numpy as np
import pytest
import xgboost

import gbt

SETTINGS = [
    {},
    {"gamma": 0.5, "reg_alpha": 0.3, "reg_lambda": 2, "min_child_weight": 5},
    {"max_delta_step": 0.8, "max_depth": 3},
    {"grow_policy": "lossguide", "max_depth": 0, "max_leaves": 20},
]


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("task", ["squared", "logistic", "hinge", "softmax"])
def test_fits_and_importances_agree(sample, task, settings):
    x, y = sample
    rng = np.random.default_rng(1)
    x[:, :3][rng.random((2000, 3)) < 0.1] = np.nan
    weights = rng.uniform(0.5, 2, 2000)
    y = {"squared": y, "softmax": np.digitize(y, [0, 1])}.get(task, (y > 0.5).astype(int))
    params = {"n_estimators": 4, "max_depth": 4} | settings
    if task == "hinge":
        params["objective"] = "binary:hinge"
    kind = "Regressor" if task == "squared" else "Classifier"
    ours = getattr(gbt, kind)(preset="xgboost", **params).fit(x, y, sample_weight=weights)
    theirs = getattr(xgboost, "XGB" + kind)(**params).fit(x, y, sample_weight=weights)
    margins = theirs.predict(x, output_margin=True)
    assert ours.model_.predict(x, output="margin") == pytest.approx(margins, abs=1e-4)
    for kind in ["weight", "gain", "total_cover"]:
        scores = theirs.get_booster().get_score(importance_type=kind)
        expected = [scores.get(f"f{column}", 0) for column in range(6)]
        assert ours.model_.importance(kind) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("settings", [{}, {"gamma": 1.5}, {"reg_alpha": 0.5, "gamma": 0.3}])
@pytest.mark.parametrize("task", ["squared", "logistic", "softmax"])
@pytest.mark.parametrize("weighted", [False, True])
def test_exact_agrees_on_unseen_rows(task, settings, weighted):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(3000, 7)).astype(np.float32)
    x[:, 3], x[:, 4], x[:, 5] = np.round(x[:, 3] * 3), np.maximum(x[:, 4], 0), 1
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 3] / 3 + x[:, 4] + rng.normal(0, 0.5, 3000)
    x[:, [1, 4, 5]] += np.where(rng.random((3000, 3)) < 0.1 + 0.1 * (y[:, None] > 0), np.nan, 0)
    x[2900:, 0] = np.nan
    y = {"squared": y, "softmax": np.digitize(y, [0, 1])}.get(task, (y > 0.5).astype(int))[:2000]
    weights = rng.uniform(0.5, 2, 2000) if weighted else None
    params = {"n_estimators": 8, "max_depth": 5, "tree_method": "exact"} | settings
    kind = "Regressor" if task == "squared" else "Classifier"
    ours = getattr(gbt, kind)(preset="xgboost", **params).fit(x[:2000], y, sample_weight=weights)
    theirs = getattr(xgboost, "XGB" + kind)(**params).fit(x[:2000], y, sample_weight=weights)
    margins = theirs.predict(x, output_margin=True)
    assert ours.model_.predict(x, output="margin") == pytest.approx(margins, abs=1e-4)
