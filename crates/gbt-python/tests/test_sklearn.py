"""The estimators in scikit-learn's own checks and tools."""

import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingRegressor
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.feature_selection import SelectFromModel
from sklearn.inspection import partial_dependence
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import gbt


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [gbt.Classifier(), gbt.Regressor(), gbt.AdaBoostClassifier(), gbt.AdaBoostRegressor()],
    ids=repr,
)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert len(results) > 40
    assert failed == {}


@pytest.fixture
def frame(sample):
    x, y = sample
    towns = np.array(["York", "Bath", "Hull"])[x[:, 3].astype(int) % 3]
    return pd.DataFrame(x).add_prefix("x").assign(town=towns), y + (towns == "Bath")


def test_a_pipeline_of_frames_is_searched_in_other_processes_and_saved(frame, tmp_path):
    x, y = frame[0], np.where(frame[1] > 1, "high", "low")
    scale = make_column_transformer((StandardScaler(), ["x0"]), remainder="passthrough")
    pipeline = make_pipeline(scale.set_output(transform="pandas"), gbt.Classifier(n_estimators=20))
    grid = {"classifier__max_depth": [1, 4]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", n_jobs=2).fit(x, y)
    assert search.best_params_ == {"classifier__max_depth": 4}
    joblib.dump(search, tmp_path / "search.joblib")
    loaded = joblib.load(tmp_path / "search.joblib")
    assert np.array_equal(loaded.predict_proba(x), search.predict_proba(x))
    assert not hasattr(clone(loaded.best_estimator_)[-1], "model_")
    assert "Classifier" in sklearn.utils.estimator_html_repr(search)


def test_calibration_mends_an_overconfident_model(frame):
    x, y = frame[0], frame[1] > 1
    rash = gbt.Classifier(n_estimators=100, learning_rate=1)
    losses = [
        log_loss(y[1000:], model.fit(x[:1000], y[:1000]).predict_proba(x[1000:]))
        for model in (rash, CalibratedClassifierCV(rash, cv=3))
    ]
    assert losses[1] < 0.8 * losses[0]


def test_stacking_selection_and_inspection(sample):
    x, y = sample
    quick = gbt.Regressor(n_estimators=20, importance_type="total_gain")
    assert list(SelectFromModel(quick, threshold=0.03).fit(x, y).get_support(True)) == [0, 1, 2]
    assert (
        StackingRegressor([("a", quick)], gbt.Regressor(n_estimators=20), cv=2)
        .fit(x, y)
        .score(x, y)
        > 0.7
    )
    theirs = partial_dependence(quick.fit(x, y), x, [1])
    ours = quick.model_.partial_dependence(x, 1, grids=theirs["grid_values"])
    assert theirs["average"][0] == pytest.approx(ours.values)


def test_metadata_is_routed_to_a_ranker_and_weights_are_never_dropped(sample):
    x, grades, qid = sample[0], np.digitize(sample[1], [0, 1]), np.arange(2000) % 50
    ranker, folds = gbt.Ranker(n_estimators=5), GroupKFold(2)
    with sklearn.config_context(enable_metadata_routing=True):
        ranker.set_fit_request(qid=True).set_score_request(qid=True)
        routed = pickle.loads(pickle.dumps(ranker))
        scores = cross_val_score(routed, x, grades, cv=folds, params={"qid": qid, "groups": qid})
        with pytest.raises(UnsetMetadataPassedError):
            cross_val_score(gbt.Regressor(), x, grades, params={"sample_weight": qid})
    assert list(scores) == [
        ranker.fit(x[a], grades[a], qid=qid[a]).score(x[b], grades[b], qid=qid[b])
        for a, b in folds.split(x, groups=qid)
    ]


def test_numpy_is_the_only_library_that_is_needed():
    program = """
import sys
sys.modules.update(dict.fromkeys("sklearn pandas scipy pyarrow polars matplotlib".split()))
import gbt
x, y = [[1, "a"], [2, "b"]] * 10, ["no", "yes"] * 10
model = gbt.Classifier().fit(x, y)
print(model.score(x, y), gbt.report(model, x, y).metrics["error"])
gbt.plot_importance(model)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "1.0 0.0\n"
    assert "pip install matplotlib" in result.stderr
