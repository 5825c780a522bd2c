"""AdaBoost against scikit-learn's."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import ensemble, linear_model, tree
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import gbt


@pytest.fixture
def smooth():
    """Rows without ties, and a noisy function of them."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 6)).astype(np.float32)
    return x, np.sin(2 * x[:, 0]) + x[:, 1] * (x[:, 2] > 0) + x[:, 3] / 2 + rng.normal(0, 0.4, 3000)


@pytest.mark.parametrize("edges", [[0], [-0.6, 0.6]])
@pytest.mark.parametrize("rate", [1.0, 0.4])
@pytest.mark.parametrize("depth", [None, 2])
def test_the_classifier_is_scikit_learns(smooth, edges, rate, depth):
    x, y = smooth[0], np.array(["a", "b", "c"])[np.digitize(smooth[1], edges)]
    weak = depth and tree.DecisionTreeClassifier(max_depth=depth, min_samples_leaf=20)
    weights = depth and np.linspace(1, 3, 2000)
    ours, theirs = (
        lib.AdaBoostClassifier(weak, n_estimators=40, learning_rate=rate).fit(
            x[:2000], y[:2000], weights
        )
        for lib in (gbt, ensemble)
    )
    for name in ["estimator_weights_", "estimator_errors_", "feature_importances_"]:
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name), abs=1e-6)
    assert np.array_equal(ours.predict(x), theirs.predict(x))
    assert np.array_equal(ours.estimators_[7].predict(x), theirs.estimators_[7].predict(x))
    for name in ["decision_function", "predict_proba", "predict_log_proba"]:
        assert getattr(ours, name)(x) == pytest.approx(getattr(theirs, name)(x), abs=1e-9)
    for name in ["staged_decision_function", "staged_predict_proba"]:
        np.testing.assert_allclose(
            *(list(getattr(each, name)(x)) for each in (ours, theirs)), atol=1e-9
        )
    assert list(ours.staged_score(x, y)) == pytest.approx(list(theirs.staged_score(x, y)))


@pytest.mark.parametrize("loss", ["linear", "square", "exponential"])
def test_the_regressor_is_as_accurate_as_scikit_learns(smooth, loss):
    x, y = smooth
    ours = gbt.AdaBoostRegressor(loss=loss).fit(x[:2000], y[:2000])
    theirs = ensemble.AdaBoostRegressor(loss=loss, random_state=0).fit(x[:2000], y[:2000])
    assert ours.score(x[2000:], y[2000:]) > theirs.score(x[2000:], y[2000:]) - 0.03
    each = np.column_stack([weak.predict(x) for weak in ours.estimators_])
    order = each.argsort(axis=1, kind="stable")
    votes = ours.estimator_weights_[order].cumsum(axis=1)
    middle = order[np.arange(3000), (votes >= votes[:, -1:] / 2).argmax(axis=1)]
    assert np.array_equal(ours.predict(x), each[np.arange(3000), middle])
    assert np.array_equal(list(ours.staged_predict(x))[-1], ours.predict(x))


@pytest.mark.parametrize("algorithm", ["SAMME", "SAMME.R"])
def test_missing_values_categories_and_sparse_rows(sample, algorithm):
    x, y = sample[0], np.digitize(sample[1], [0, 1])
    model = gbt.AdaBoostClassifier(algorithm=algorithm, max_depth=2)
    dense = clone(model).fit(x, y).predict_proba(x)
    assert np.array_equal(model.fit(sparse.csr_array(x), y).predict_proba(x), dense)
    frame = (
        pd.DataFrame(np.where(x == 0, np.nan, x))
        .assign(word=np.char.add("at ", x[:, 0].astype(str)))
        .drop(columns=0)
    )
    assert pickle.loads(pickle.dumps(model.fit(frame, y))).score(frame, y) > 0.7
    assert frame.columns[model.diagnostics_.columns[0]] == "word"


def test_the_estimator_gives_only_a_size_and_can_be_searched(smooth):
    x, y = smooth[0], smooth[1] > 0
    with pytest.raises(TypeError, match="DecisionTreeClassifier"):
        gbt.AdaBoostClassifier(linear_model.LogisticRegression()).fit(x, y)
    with pytest.raises(ValueError, match="criterion='entropy'"):
        gbt.AdaBoostClassifier(tree.DecisionTreeClassifier(criterion="entropy")).fit(x, y)
    model = gbt.AdaBoostClassifier(tree.DecisionTreeClassifier(), n_estimators=3)
    search = GridSearchCV(model, {"estimator__max_depth": [1, 4]}, cv=2).fit(x, y)
    assert search.best_estimator_.model_.params["max_depth"] == 4


def test_a_cascade(smooth):
    x, y = smooth[0], smooth[0][:, :3].sum(axis=1) > 2
    model = gbt.Classifier(
        booster="cascade", stage_detection_rate=0.97, false_positive_rate=0.15
    ).fit(x, y)
    assert np.prod([stage.false_positive_rate for stage in model.diagnostics_.stages]) <= 0.15
    assert model.predict(x)[y].mean() > 0.85 and model.predict(x)[~y].mean() < 0.17
