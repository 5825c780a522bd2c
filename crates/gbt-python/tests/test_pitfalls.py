"""Ways to get a wrong answer or to lose work, each under default settings.

Those about the forms of input are in test_inputs.py.
"""

import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import ndcg_score, r2_score

import gbt

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def fit(x, y, **more):
    return gbt.Regressor().fit(x, y, **more)


def test_what_training_never_saw_takes_the_heavier_side_or_is_refused():
    x = pd.DataFrame(
        {"town": ["York"] * 300 + ["Bath"] * 100, "size": np.tile([1.0, 2, 2, 2], 100)}
    )
    model = fit(x, 10 * (x.town == "Bath") + x["size"])
    usual = pd.DataFrame({"town": ["York"], "size": [2.0]})
    for new, message in [
        (usual.assign(town="Hull"), "`town`.*`Hull`"),
        (usual.assign(town=None), "`town`.*missing"),
        (usual.assign(size=np.nan), "`size`.*missing"),
    ]:
        assert model.predict(new) == model.predict(usual, strict=True)
        with pytest.raises(ValueError, match=message):
            model.predict(new, strict=True)
    with pytest.warns(UserWarning, match="no value of column `town`"):
        model.predict(x.assign(town=x.town.str[0]))


def test_a_new_category_goes_where_missing_values_were_learned_to_go():
    x = pd.DataFrame({"town": ["York"] * 300 + ["Bath"] * 100 + [None] * 50})
    model = fit(x, 10.0 * x.town.isna())
    assert model.predict(pd.DataFrame({"town": ["Hull", None]})) == pytest.approx([10, 10], 0.01)
    assert_array_equal(model.predict(x, strict=True), model.predict(x))


@pytest.mark.parametrize(
    "values",
    [
        1_700_000_000 + np.arange(4),
        1e6 + 0.001 * np.arange(4),
        2**53 - 4 + np.arange(4),
        np.datetime64("2024-01-01T00:00:00.000") + np.arange(4).astype("timedelta64[ms]"),
    ],
)
def test_values_that_float32_would_merge_stay_apart(values):
    x, y = pd.DataFrame({"at": np.tile(values, 50)}), np.tile([0.0, 5, 1, 9], 50)
    assert_allclose(fit(x, y).predict(x), y, atol=0.01)


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e9)])
def test_the_labels_units_do_not_change_the_fit(sample, scale, shift):
    x, y = sample
    moved = (fit(x[:1000], y[:1000] * scale + shift).predict(x[1000:]) - shift) / scale
    assert r2_score(fit(x[:1000], y[:1000]).predict(x[1000:]), moved) > 0.995


def test_one_huge_label_or_weight_leaves_the_other_rows_fitted(sample):
    x, y = sample
    huge = np.where(np.arange(2000) == 0, 1e6, 1)
    for model in (fit(x, y + huge - 1), fit(x, y, sample_weight=huge)):
        assert np.median(np.abs(model.predict(x) - y)) < 0.3


def test_weights_count_only_against_each_other(sample):
    x, y = sample
    weights = np.random.default_rng(0).integers(1, 5, 2000) / 4096
    small, large = (fit(x, y, sample_weight=weights * by).predict(x) for by in (1, 4096))
    assert_allclose(small, large, atol=1e-9)


def test_a_weight_of_zero_deletes_the_row_with_its_values_and_categories(sample):
    x, y, kept = pd.DataFrame(sample[0]), sample[1], np.arange(2000) % 3 > 0
    x = x.mask(np.c_[~kept].repeat(6, 1), x + 0.5).assign(town=np.where(kept, "York", "Hull"))
    weighted, deleted = fit(x, y, sample_weight=kept), fit(x[kept], y[kept])
    assert pickle.dumps(weighted.model_) == pickle.dumps(deleted.model_)


@pytest.mark.parametrize(
    ("part", "value", "objective", "message"),
    [
        ("sample_weight", -2, None, "weight is `-2`"),
        ("sample_weight", np.nan, None, "weight is missing"),
        ("y", np.nan, None, "label is missing"),
        ("y", np.inf, None, "label is `inf`"),
        ("y", -2, "count:poisson", "label is `-2`"),
        ("y", 0, "reg:gamma", "label is `0`"),
        ("offset", np.inf, None, "offset is `inf`"),
    ],
)
def test_a_bad_value_is_named_with_its_row(sample, part, value, objective, message):
    parts = {"y": np.ones(2000), part: np.where(np.arange(2000) == 7, value, 1)}
    with pytest.raises(ValueError, match=f"row 7: the {message}"):
        gbt.Regressor(objective=objective).fit(sample[0], **parts)


def test_infinite_features_are_extremes():
    x, y = np.tile([-np.inf, 0, 1, np.inf, np.nan], 40)[:, None], np.tile([3.0, 0, 1, 7, 5], 40)
    assert_allclose(fit(x, y).predict(x), y, atol=0.01)


def test_one_hot_sparse_rows_are_learned_from():
    levels = np.arange(600) % 6
    x = sp.csr_matrix((np.ones(600), (np.arange(600), levels)))
    assert_allclose(fit(x, levels**2).predict(x), levels**2, atol=0.05)


def test_a_parameter_is_never_ignored_in_silence(sample):
    for params, message in [
        ({"learning_rat": 0.1}, "the nearest is `learning_rate`"),
        ({"learning_rat": None}, "the nearest is `learning_rate`"),
        ({"tree_method": "exact", "max_bin": 16}, "`max_bin`"),
        ({"rate_drop": 0.5}, "`rate_drop`"),
        ({"eta": 0.1, "learning_rate": 0.2}, "learning_rate"),
        ({"base_score": 0.5}, "offset="),
    ]:
        with pytest.raises(ValueError, match=message):
            gbt.Regressor(**params).fit(*sample)
    with pytest.raises(ValueError, match="the nearest is `max_depth`"):
        gbt.Regressor().set_params(max_dept=3)
    assert gbt.AdaBoostRegressor(random_state=3, n_jobs=1).fit(*sample).score(*sample) > 0.3


@pytest.mark.parametrize("name", ["gamma", "min_child_weight", "min_child_samples", "reg_alpha"])
def test_a_setting_that_blocks_every_split_is_named(sample, name):
    with pytest.warns(UserWarning, match=f"`{name}`"):
        model = gbt.Regressor(**{name: 10**6}).fit(*sample)
    assert_allclose(model.predict(sample[0]), sample[1].mean())


def test_every_use_of_a_stopped_model_has_its_best_round(sample, tmp_path):
    (x, y), held = (part[:1000] for part in sample), (sample[0][1000:], sample[1][1000:])
    model = gbt.Regressor(early_stopping_rounds=10).fit(x, y, eval_set=[held])
    curve = model.evals_result_["validation_0"]["rmse"]
    assert model.best_score == min(curve) < curve[-1]
    found = [pickle.loads(pickle.dumps(model)).predict(held[0]), model.model_.shap(held[0]).sum(1)]
    for form in ("gbt", "xgboost", "lightgbm"):
        model.save_model(tmp_path / "model", form)
        found.append(gbt.load(tmp_path / "model").predict(held[0]))
    assert [np.sqrt(np.mean((each - held[1]) ** 2)) for each in found] == pytest.approx(
        [min(curve)] * 5
    )


def held_out(x, y, **more):
    """The rows that `validation_fraction` holds out, which a metric learns from their weights."""
    seen = []

    def spy(y, predicted, sample_weight):
        seen.append(sample_weight - 1000)
        return 0

    model = gbt.Classifier(n_estimators=1, validation_fraction=0.2, eval_metric=spy)
    model.fit(x, y, sample_weight=1000 + np.arange(len(y)), **more)
    return seen[0].astype(int)


def test_rows_are_held_out_by_class_by_group_or_by_time(sample):
    x, y, rows = sample[0], np.arange(2000) % 100 == 0, np.arange(2000)
    assert y[held_out(x, y)].sum() == 4
    assert set(np.bincount(held_out(x, y, groups=rows % 40) % 40)) == {0, 50}
    assert sorted(held_out(x, y, time=-rows)) == list(range(400))


def test_an_offset_adds_to_an_intercept_and_cannot_be_forgotten():
    rng = np.random.default_rng(0)
    x, exposure = rng.integers(0, 2, (4000, 1)), rng.uniform(1, 9, 4000)
    counts = rng.poisson(exposure * np.where(x[:, 0], 300, 100))
    model = gbt.Regressor(objective="count:poisson").fit(x, counts, offset=np.log(exposure))
    assert_allclose(model.predict([[0], [1]], offset=np.log([2, 2])), [200, 600], 0.01)
    for use in (model.predict, model.model_.shap, lambda x: gbt.report(model, x, counts)):
        with pytest.raises(ValueError, match="trained with an offset"):
            use(x)


@pytest.mark.parametrize("objective", ["reg:absoluteerror", "reg:quantileerror"])
def test_constraints_hold_exactly_with_gaps_and_sampling(sample, objective):
    x, y = np.where(sample[0] == 3, np.nan, sample[0]), sample[1]
    limits = {"monotone_constraints": [1, -1, 0, 0, 0, 0], "min_child_samples": 40}
    model = gbt.Regressor(objective=objective, subsample=0.7, **limits).fit(x, y)
    for column, sign in ((0, 1), (1, -1)):
        lines = [model.predict(np.where(np.arange(6) == column, at, x[:200])) for at in range(30)]
        assert (sign * np.diff(lines, axis=0)).min() >= 0
    assert min(np.unique(tree, return_counts=True)[1].min() for tree in model.apply(x).T) >= 40


def test_a_leaf_has_its_least_weight(sample):
    leaves = gbt.Regressor(min_child_weight=150).fit(*sample).apply(sample[0])
    assert 150 <= min(np.unique(tree, return_counts=True)[1].min() for tree in leaves.T) < 160


def test_quantiles_never_cross(sample):
    model = gbt.Regressor(objective="reg:quantileerror", quantile_alpha=[0.45, 0.5, 0.55])
    new = np.random.default_rng(1).uniform(-5, 35, (5000, 6))
    assert np.diff(model.fit(*sample).predict(new)).min() >= 0


def test_a_constant_ranker_scores_as_chance_on_rows_in_any_order(sample):
    grades, qid = np.sort(sample[1] > 1)[::-1].astype(int), np.arange(2000) % 100
    with pytest.warns(UserWarning, match="constant"):
        model = gbt.Ranker().fit(np.zeros((2000, 1)), grades, qid=qid)
    chance = ndcg_score(grades.reshape(20, 100).T, np.zeros((100, 20)))
    assert model.score(np.zeros((2000, 1)), grades, qid=qid) == pytest.approx(chance)


def test_adaboost_takes_gaps_and_a_perfect_stump():
    x, y = np.tile([1, 2, np.nan], 20)[:, None], np.tile(["a", "a", "b"], 20)
    model = gbt.AdaBoostClassifier().fit(x, y)
    assert (len(model.estimators_), list(model.predict(x))) == (1, list(y))


@linux
def test_a_failed_save_keeps_the_old_file_and_an_altered_one_is_refused(sample, tmp_path):
    import resource

    model, path = fit(*sample).model_, tmp_path / "model.gbt"
    path.write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="model.gbt"):
            model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    model.save(path)
    altered = bytearray(path.read_bytes())
    altered[len(altered) // 2] ^= 1
    path.write_bytes(altered)
    with pytest.raises(ValueError, match="damaged"):
        gbt.load(path)


@linux
def test_threads_follow_the_allowed_cores_and_none_are_left():
    program = """
import os, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import gbt, numpy
count = lambda: len(os.listdir("/proc/self/task"))
x, before, during = numpy.arange(2000.0)[:, None], count(), []
gbt.Regressor().fit(x, x[:, 0], callbacks=[lambda *_: during.append(count())])
for _ in range(1000):
    time.sleep(0.01 * (count() > before))
print(max(during) - before, count() - before)
"""
    # One thread trains, and another waits for it.
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"2", b"0"]


def test_many_threads_predict_with_one_model(sample):
    model = pickle.loads(pickle.dumps(fit(*sample)))
    parts = [sample[0][: 1 + 37 * at] for at in range(50)]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(model.predict, parts))
    for values in found:
        assert_array_equal(values, model.predict(sample[0])[: len(values)])


@pytest.mark.parametrize("work", ["one round", "shap", "dependence", "permutation"])
def test_ctrl_c_ends_work_that_would_take_many_minutes(sample, work):
    x, y = sample
    model = gbt.Regressor(n_estimators=1000, max_depth=8).fit(x, y).model_
    endless = np.broadcast_to(x[:1], (5_000_000, 6))
    jobs = {
        "one round": lambda: gbt.Regressor(n_estimators=1, num_parallel_tree=10**6).fit(x, y),
        "shap": lambda: model.shap(endless),
        "dependence": lambda: model.partial_dependence(x, [0, 1], grids=[np.arange(1000)] * 2),
        "permutation": lambda: model.permutation_importance(x, y, n_repeats=10**6),
    }
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        jobs[work]()


@pytest.mark.filterwarnings("ignore:no tree could split")
def test_next_to_no_data_gives_a_sensible_model_or_a_clear_error():
    assert fit([[1.0, 2.0]], [5.0]).predict([[0, 0]]) == [5]
    assert fit(np.ones((9, 2)), np.arange(9.0)).predict([[7, 7]]) == [4]
    x = pd.DataFrame({"empty": np.nan, "none": None, "same": "a", "real": np.arange(100) % 2})
    assert_allclose(fit(x, x.real * 3.0).predict(x), x.real * 3.0, atol=0.01)
    assert fit(x, x.real).predict(x[:0]).shape == (0,)
    for rows, labels, message in [
        (x[:0], [], "no rows"),
        (x, ["yes"] * 100, "only one class, `yes`"),
        (x, [0, 1], "100 rows, but 2 labels"),
        (x[[]], x.real, "no columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            gbt.Classifier().fit(rows, labels)


def test_an_id_column_is_named_and_not_learned(sample):
    x, y = pd.DataFrame(sample[0]).assign(key=[f"row {at}" for at in range(2000)]), sample[1]
    with pytest.warns(UserWarning, match="`key` has 2000 levels in 2000 rows"):
        model = fit(x, y)
    assert model.feature_importances_[-1] == 0


def test_libsvm_index_i_is_column_i(tmp_path):
    (tmp_path / "train.svm").write_text("# a note\n" + "0 1:1\n5 3:1 # another\n" * 30)
    model = gbt.train(tmp_path / "train.svm", objective="reg:squarederror")
    assert_allclose(model.predict([[0, 1, 0, 0], [0, 0, 0, 1]]), [0, 5], atol=0.01)
    (tmp_path / "narrow.svm").write_text("0 1:1\n")
    assert_array_equal(model.predict(tmp_path / "narrow.svm"), model.predict([[0, 1, 0, 0]]))
