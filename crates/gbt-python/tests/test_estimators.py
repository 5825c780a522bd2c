import multiprocessing
import pickle
import signal
import threading

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV

import gbt


def test_a_model_survives_saving_and_pickling(sample, tmp_path):
    x, y = sample
    classifier = gbt.Classifier(n_estimators=5).fit(x, np.digitize(y, [0, 1]))
    classifier.model_.save(tmp_path / "model.gbt")
    model = gbt.load(tmp_path / "model.gbt")
    assert np.array_equal(model.predict(x), classifier.predict_proba(x))
    assert np.array_equal(pickle.loads(pickle.dumps(classifier)).predict(x), classifier.predict(x))
    odds = np.exp(model.predict(x, output="margin"))
    assert odds / odds.sum(axis=1, keepdims=True) == pytest.approx(model.predict(x))
    assert model.predict(x, output="leaf").shape == (2000, 15)
    assert model.predict(x[:0]).shape == (0, 3)

    (tmp_path / "cut.gbt").write_bytes((tmp_path / "model.gbt").read_bytes()[:-9])
    with pytest.raises(ValueError, match="cut.gbt: the model is damaged"):
        gbt.load(tmp_path / "cut.gbt")
    with pytest.raises(FileNotFoundError):
        gbt.load(tmp_path / "absent.gbt")


def test_metrics_agree_with_scikit_learn(sample):
    x, y = sample[0], sample[1] > 0.5
    held_out, weights = (x[1000:], y[1000:]), np.linspace(0.1, 3, 1000)
    model = gbt.Classifier(
        eval_metric=["auc", "error", "logloss"], early_stopping_rounds=3, eta=0.5
    )
    model.fit(x[:1000], y[:1000], eval_set=[held_out], sample_weight_eval_set=[weights])
    curves, p = model.evals_result_["validation_0"], model.predict_proba(x[1000:])[:, 1]
    assert len(curves["auc"]) == model.best_iteration + 4
    assert [curve[model.best_iteration] for curve in curves.values()] == pytest.approx(
        [
            metrics.roc_auc_score(y[1000:], p, sample_weight=weights),
            1 - model.score(*held_out, weights),
            metrics.log_loss(y[1000:], p, sample_weight=weights),
        ]
    )


def test_a_grid_search_clones_and_scores(sample):
    x, y = sample
    search = GridSearchCV(gbt.Regressor(n_estimators=20, seed=1), {"max_depth": [1, 4]}).fit(x, y)
    assert repr(search.best_estimator_) == "Regressor(n_estimators=20, max_depth=4, seed=1)"
    assert search.score(x, y) == pytest.approx(metrics.r2_score(y, search.predict(x)))


def test_bad_input_names_its_cause(sample):
    x, y = sample
    with pytest.raises(ValueError, match="the nearest is `max_depth`"):
        gbt.Regressor(max_dept=3).fit(x, y)
    with pytest.raises(ValueError, match="`max_depth` is `True`"):
        gbt.Regressor(max_depth=True).fit(x, y)
    with pytest.raises(ValueError, match="row 7: the label is missing"):
        gbt.Regressor().fit(x, np.where(np.arange(2000) == 7, np.nan, y))
    with pytest.raises(ValueError, match="continuous"):
        gbt.Classifier().fit(x, y)
    with pytest.raises(gbt.NotFittedError):
        gbt.Classifier().predict(x)
    with pytest.warns(UserWarning, match="`gamma` is"):
        gbt.Regressor(gamma=1e9).fit(x, y)


def test_callbacks_can_stop_and_raise(sample, capsys):
    def stop(index, scores):
        return scores["validation_0"]["rmse"] < 0.4

    model = gbt.Regressor().fit(*sample, eval_set=[sample], callbacks=[stop], verbose=1000)
    curve = model.evals_result_["validation_0"]["rmse"]
    assert curve[-1] < 0.4 <= curve[-2]
    rounds, chosen = capsys.readouterr().err.split("Chosen: ")
    assert f"max_leaves={model.model_.params['max_leaves']}, " in chosen
    assert rounds == "".join(
        f"[{at}]  validation_0-rmse: {curve[at]:.5g}\n" for at in (0, len(curve) - 1)
    )
    with pytest.raises(ZeroDivisionError):
        gbt.Regressor().fit(*sample, callbacks=[lambda index, scores: 1 / (index - 2) > 0])


def test_other_threads_run_during_training_and_ctrl_c_stops_it(sample):
    # The timer can only fire if training has let go of the GIL.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        gbt.Regressor(n_estimators=1_000_000, max_depth=1).fit(*sample)


def total(x, y):
    return gbt.Regressor(n_estimators=50).fit(x, y).predict(x).sum()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_a_forked_child_trains_and_predicts(sample):
    expected = total(*sample)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(total, sample).get(60) == expected
