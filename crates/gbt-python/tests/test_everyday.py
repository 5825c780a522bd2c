"""What someone who comes from XGBoost types, and what they see while it trains."""

import io
import sqlite3
import sys
import types

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.metrics import roc_auc_score

import gbt


@pytest.mark.parametrize("kind", ["Classifier", "Regressor"])
def test_the_usual_snippet_needs_only_another_class(sample, kind, capsys):
    x, y = pd.DataFrame(sample[0]).add_prefix("x"), sample[1]
    y, metric = ((y > 0.5).astype(int), "auc") if kind == "Classifier" else (y, "rmse")

    def snippet(estimator):
        model = estimator(
            n_estimators=500,
            learning_rate=0.1,
            max_depth=4,
            reg_lambda=1.0,
            reg_alpha=0.1,
            subsample=0.8,
            colsample_bytree=0.8,
            early_stopping_rounds=10,
            eval_metric=metric,
            tree_method="auto",
            enable_categorical=True,
            missing=np.nan,
            verbosity=0,
            n_jobs=1,
            random_state=42,
        )
        model.fit(x[:1500], y[:1500], eval_set=[(x[1500:], y[1500:])], verbose=False)
        curve = model.evals_result()["validation_0"][metric]
        assert (len(curve), curve[model.best_iteration]) == (
            model.best_iteration + 11,
            pytest.approx(model.best_score),
        )
        assert model.feature_importances_.sum() == pytest.approx(1)
        assert model.apply(x).shape == (2000, model.best_iteration + 1)
        return model.best_score, model.score(x[1500:], y[1500:])

    theirs = snippet(getattr(xgboost, f"XGB{kind}"))
    assert snippet(getattr(gbt, kind)) == pytest.approx(theirs, abs=0.02)
    assert capsys.readouterr() == ("", "")


def test_an_xgboost_estimator_hands_over_its_parameters_and_its_file(sample, tmp_path):
    x, y = sample[0], np.digitize(sample[1], [0, 1])
    theirs = xgboost.XGBClassifier(n_estimators=5, num_class=3, n_jobs=1).fit(x, y)
    theirs.save_model(tmp_path / "model.json")
    trained = gbt.Classifier(preset="xgboost", **theirs.get_params()).fit(x, y)
    for ours in (trained, gbt.Classifier().load_model(tmp_path / "model.json")):
        assert ours.predict_proba(x) == pytest.approx(theirs.predict_proba(x), abs=1e-5)
        assert list(ours.predict(x)) == list(theirs.predict(x))
    trained.model_ = gbt.Classifier(n_estimators=5).fit(x, y + 7).model_
    assert set(trained.predict(x)) == {7, 8, 9}
    with pytest.raises(ValueError, match="is a classifier"):
        gbt.Regressor().load_model(tmp_path / "model.json")
    with pytest.raises(ValueError, match="`num_class` is 4, but there are 3"):
        trained.set_params(num_class=4).fit(x, y)


def test_values_from_numpy_and_from_searches_are_parameters(sample):
    plain = gbt.Regressor(
        n_estimators=3, subsample=0.5, random_state=7, booster="dart", one_drop=True
    )
    numpys = gbt.Regressor(
        n_estimators=np.int64(3),
        subsample=np.float32(0.5),
        seed=np.uint8(7),
        booster=np.str_("dart"),
        one_drop=np.True_,
    )
    assert numpys.fit(*sample).model_.params == plain.fit(*sample).model_.params
    states = np.random.RandomState(1), np.random.RandomState(1), np.random.default_rng(1)
    seeds = [
        plain.set_params(random_state=x).fit(*sample).model_.params["random_state"] for x in states
    ]
    assert seeds[0] == seeds[1] != seeds[2]


def test_the_users_code_runs_on_the_thread_that_called_fit(sample):
    # SQLite refuses any other thread.
    log = sqlite3.connect(":memory:")
    log.execute("create table calls (kind)")

    def note(kind, result):
        log.execute("insert into calls values (?)", [kind])
        return result

    model = gbt.Regressor(
        n_estimators=3,
        objective=lambda y, margin: note("loss", (margin - y, 1)),
        eval_metric=lambda y, predicted: note("metric", 0),
    )
    model.fit(*sample, eval_set=[sample], callbacks=[lambda *_: note("callback", False)])
    assert [kind for (kind,) in log.execute("select * from calls")][-3:] == [
        "loss",
        "metric",
        "callback",
    ]
    log.close()


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_one_line_that_is_redrawn_and_a_log_gets_many(sample, monkeypatch):
    x, y, shown = sample[0], sample[1] > 0, []
    model = gbt.Classifier(n_estimators=30, eval_metric="auc")
    for stream in (Terminal(), io.StringIO()):
        monkeypatch.setattr(sys, "stderr", stream)
        model.fit(x, y, eval_set=[(x, y)], verbose=True)
        shown.append(stream.getvalue())
    assert [text.count("\n") for text in shown] == [1, 30]
    score = f"validation_0-auc: {roc_auc_score(y, model.predict_proba(x)[:, 1]):.5g}"
    last = shown[0].split("\r")[-1].strip()
    assert last.startswith("[####################] 30/30") and last.endswith(score)
    assert shown[1].endswith(f"[29]  {score}\n")


def test_a_notebook_gets_one_display_that_is_updated(sample, monkeypatch):
    first, later = [], []

    def display(forms, raw, display_id):
        first.append(forms["text/html"])
        return types.SimpleNamespace(update=lambda forms, raw: later.append(forms["text/html"]))

    kernel, module = types.SimpleNamespace(kernel=1), types.SimpleNamespace(display=display)
    monkeypatch.setitem(
        sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: kernel, display=module)
    )
    model = gbt.Regressor(n_estimators=10, eval_metric=lambda y, predicted: 7)
    model.fit(*sample, eval_set=[sample], verbose=True)
    assert len(first) == 1 and '<progress value="0.100">' in first[0]
    assert '<progress value="1.000">' in later[-1] and "&lt;lambda&gt;: 7" in later[-1]
