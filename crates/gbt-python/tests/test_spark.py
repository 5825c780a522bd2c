"""The Spark estimators on three executors in processes of their own, on loopback only."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import manual
import numpy as np
import pandas as pd
import pytest
import xgboost

import gbt

pytest.importorskip("pyspark")
if not shutil.which("java"):
    pytest.skip("Spark needs Java", allow_module_level=True)

from pyspark import TaskContext
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.linalg import Vectors
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql import SparkSession

import gbt.spark

FEATURES = ["x", "a.b", "count", "town", "day"]
ROWS = 1500


@pytest.fixture(scope="module")
def spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        # Spark's launcher would look for a source tree to learn this from.
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        # These short-lived JVMs start sooner without the optimising compiler.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        settings = {
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.locality.wait": 0,
            "spark.sql.shuffle.partitions": 3,
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.execution.arrow.maxRecordsPerBatch": 200,
            "spark.sql.execution.arrow.pyspark.enabled": True,
        }
        session = SparkSession.builder.master("local-cluster[3,1,1500]").config(map=settings)
        with session.getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def rows():
    """The last rows have a town and a class of their own."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(ROWS), "x": rng.normal(size=ROWS)})
    frame["a.b"] = np.where(rng.random(ROWS) < 0.2, np.nan, rng.normal(size=ROWS))
    frame["count"] = rng.poisson(0.7, ROWS)
    frame["town"] = np.where(frame.id < 1450, rng.choice(list("abcdef"), ROWS), "remote")
    frame["day"] = pd.to_datetime(rng.integers(19000, 20000, ROWS), unit="D", utc=True)
    frame["y"] = frame.x + frame["count"] * (frame.town > "c") + rng.normal(0, 0.3, ROWS)
    frame["kind"] = np.where(frame.id < 1470, np.where(frame.y > 0, "high", "low"), "rare")
    frame["label"] = (frame.y > 0).astype(int)
    frame["weight"], frame["offset"] = rng.random(ROWS) + 0.5, rng.normal(0, 0.1, ROWS)
    frame["held"], frame["query"] = frame.id % 5 == 0, frame.id % 41
    return frame


@pytest.fixture(scope="module")
def frame(spark, rows):
    """Three partitions, in the order of the rows."""
    return (
        spark.createDataFrame(rows).repartitionByRange(3, "id").sortWithinPartitions("id").cache()
    )


def added(model, frame, name="prediction"):
    found = sorted(model.transform(frame).select("id", name).collect())
    return np.array([row[1].toArray() if hasattr(row[1], "toArray") else row[1] for row in found])


def assert_same(fitted, local, x, **more):
    np.testing.assert_array_equal(fitted.model_.predict(x, **more), local.model_.predict(x, **more))


def test_the_manuals_example_runs(spark, tmp_path, monkeypatch):
    manual.run(manual.SPARK_PAGE, tmp_path, monkeypatch)


def test_one_worker_and_three_give_the_model_of_one_machine(frame, rows):
    local = gbt.Classifier(n_estimators=8).fit(rows[FEATURES], rows.kind)
    for workers in (1, None):
        fitted = gbt.spark.Classifier(FEATURES, "kind", workers, n_estimators=8).fit(frame)
        assert_same(fitted, local, rows)
    assert len(fitted.bytes_sent_) == 3 and min(fitted.bytes_sent_) > 0
    assert (added(fitted, frame, "probability") == local.predict_proba(rows)).all()
    assert (added(fitted, frame) == local.predict(rows)).all()


def test_empty_and_skewed_partitions_with_weights_offsets_and_early_stopping(spark, rows):
    params = {"n_estimators": 200, "eta": 0.6, "early_stopping_rounds": 3}
    kept, held = rows[~rows.held], rows[rows.held]
    local = gbt.Regressor(**params).fit(
        kept[FEATURES],
        kept.y,
        sample_weight=kept.weight,
        offset=kept.offset,
        eval_set=[(held, held.y)],
        sample_weight_eval_set=[held.weight],
        eval_offset=[held.offset],
    )
    whole = spark.createDataFrame(rows)
    shuffled = list(np.random.default_rng(1).permutation(np.array(whole.collect(), dtype=object)))
    parts = [[], shuffled[:2], shuffled[2:]]
    rdd = spark.sparkContext.parallelize(parts, 3).flatMap(lambda part: map(tuple, part))
    roles = {"weight_col": "weight", "offset_col": "offset", "validation_col": "held"}
    estimator = gbt.spark.Regressor(FEATURES, "y", 3, **roles, **params)
    fitted = estimator.fit(spark.createDataFrame(rdd, whole.schema))
    assert fitted.model_.n_rounds == local.model_.n_rounds < 200
    assert (added(fitted, whole) == local.predict(rows, offset=rows.offset)).all()
    ours, theirs = (it.evals_result_["validation_0"]["rmse"] for it in (fitted, local))
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_the_search_for_settings_is_that_of_one_machine(frame, rows):
    """One worker has no rows, another has few, and each has two threads."""
    noisy = frame.filter("id >= 970 and id < 1220").selectExpr("x", "town", "id % 7 + x as y")
    kept = rows[970:1220].sample(frac=1, random_state=0)
    local = gbt.Regressor().fit(kept[["x", "town"]], kept.id % 7 + kept.x)
    fitted = gbt.spark.Regressor(["x", "town"], "y", 3, n_jobs=2).fit(noisy)
    assert_same(fitted, local, rows)
    # Without a search there would be 300.
    assert fitted.model_.n_rounds < 300


def test_approx_merges_the_workers_sketches(frame, rows):
    """Each worker has its own range of `id`, so the cuts of any one would fit badly."""
    params = {"tree_method": "approx", "max_bin": 16, "n_estimators": 10}
    fitted = gbt.spark.Regressor("id", "y", 3, **params).fit(frame.selectExpr("id", "id / 15 y"))
    local = gbt.Regressor(**params).fit(rows[["id"]], rows.id / 15)
    ours, theirs = (np.std(it.model_.predict(rows) - rows.id / 15) for it in (fitted, local))
    assert ours < 1.5 * theirs < 4


def test_rounds_are_added_to_an_initial_model(frame, rows, tmp_path):
    x, params = rows[["x", "count"]], {"learning_rate": 0.3, "n_estimators": 3}
    first = gbt.Regressor(**params).fit(x, rows.y).model_
    first.save(tmp_path / "first.gbt")
    local = gbt.Regressor(learning_rate=0.3, n_estimators=6).fit(x, rows.y)
    arrays = frame.selectExpr("id", "array(x, count) as features", "y as label")
    fitted = gbt.spark.Regressor(init_model=tmp_path / "first.gbt", **params).fit(arrays)
    assert (added(fitted, arrays) == local.predict(x)).all()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_one_worker_pages_its_share(spark, tmp_path):
    class Tight:
        """Each worker reads its own limit, which leaves 7 MiB for data. The bins need 10."""

        def __str__(self):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            return str(pages * os.sysconf("SC_PAGE_SIZE") + (56 << 20))

    def note_files(y, predicted):
        if str(tmp_path) in Path("/proc/self/maps").read_text():
            (tmp_path / str(TaskContext.get().partitionId())).touch()
        return 0.0

    wide = "concat(array(id % 97, id % 89), array_repeat(0, 38)) as features"
    frame = spark.range(0, 120_000, 1, 2).filter("id < 60500")
    frame = frame.selectExpr(wide, "id % 97 * (id % 89) as label", "id < 10 as held")
    params = {"n_estimators": 2, "max_depth": 3}
    paging = {"memory_limit": Tight(), "cache_dir": tmp_path, "eval_metric": note_files}
    fitted = gbt.spark.Regressor(num_workers=2, validation_col="held", **paging, **params)
    x = np.zeros((60_490, 40))
    x[:, :2] = np.arange(10, 60_500)[:, None] % [97, 89]
    assert_same(fitted.fit(frame), gbt.Regressor(**params).fit(x, x[:, 0] * x[:, 1]), x[:999])
    assert [path.name for path in tmp_path.iterdir()] == ["0"]


def test_a_query_stays_whole_and_in_order(frame, rows):
    local = gbt.Ranker(n_estimators=5).fit(rows[FEATURES], rows.label, qid=rows["query"])
    fitted = gbt.spark.Ranker(FEATURES, num_workers=3, qid_col="query", n_estimators=5).fit(frame)
    assert_same(fitted, local, rows)


def vectors(spark, share):
    """Whole numbers, of which about this share are not 0. Most rows are sparse vectors."""
    rng = np.random.default_rng(2)
    x = rng.choice([-2.0, -1, 1, 2], (600, 30)) * (rng.random((600, 30)) < share)
    y = x[:, :5].sum(axis=1)
    x[:, 0] = np.abs(x[:, 0])
    sparse = [Vectors.sparse(30, row.nonzero()[0], row[row != 0]) for row in x]
    data = [(i, sparse[i] if i % 9 else Vectors.dense(x[i]), float(y[i])) for i in range(600)]
    return spark.createDataFrame(data, ["id", "features", "label"]), x, y


@pytest.mark.parametrize(("share", "categorical"), [(0.05, None), (0.8, None), (0.05, [0])])
def test_dense_and_sparse_vectors_mix(spark, share, categorical):
    frame, x, y = vectors(spark, share)
    params = {"n_estimators": 5, "categorical": categorical}
    fitted = gbt.spark.Regressor(num_workers=2, **params).fit(frame)
    assert (added(fitted, frame) == gbt.Regressor(**params).fit(x, y).predict(x)).all()
    assert fitted.model_._native.suits_sparse == (categorical is None)


def test_an_absent_entry_is_0_for_a_model_from_xgboost_too(spark, tmp_path):
    frame, x, y = vectors(spark, 0.05)
    xgboost.train({"nthread": 1}, xgboost.DMatrix(x, y), 3).save_model(tmp_path / "theirs.json")
    theirs = gbt.load(tmp_path / "theirs.json")
    fitted = gbt.spark.Regressor(init_model=theirs, n_estimators=2).fit(frame)
    local = gbt.Regressor(n_estimators=2).fit(x, y, init_model=theirs)
    assert (added(fitted, frame) == local.predict(x)).all()


def test_a_pipeline_is_tuned_saved_and_loaded(frame, rows, tmp_path):
    estimator = gbt.spark.Classifier(num_workers=3, n_estimators=np.int64(1), eta=0.3)
    estimator.save(str(tmp_path / "estimator"))
    estimator = gbt.spark.Classifier.load(str(tmp_path / "estimator"))
    tuner = CrossValidator(
        estimator=Pipeline(
            stages=[VectorAssembler(inputCols=["x", "count"], outputCol="features"), estimator]
        ),
        estimatorParamMaps=ParamGridBuilder().addGrid(estimator.n_estimators, [0, 6]).build(),
        evaluator=BinaryClassificationEvaluator(),
        numFolds=2,
    ).fit(frame)
    assert tuner.avgMetrics[0] == 0.5 and tuner.avgMetrics[1] > 0.9
    tuner.bestModel.save(str(tmp_path / "model"))
    x = rows[["x", "count"]].to_numpy()
    local = gbt.Classifier(n_estimators=6, eta=0.3).fit(x, rows.label)
    loaded = PipelineModel.load(str(tmp_path / "model"))
    assert (added(loaded, frame, "probability") == local.predict_proba(x)).all()


def test_a_model_from_one_machine_transforms(frame, rows):
    params = {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9], "n_estimators": 3}
    local = gbt.Regressor(**params).fit(rows[FEATURES], rows.y)
    model = gbt.spark.RegressorModel(local.model_, prediction_col="range")
    assert (added(model, frame, "range") == local.predict(rows)).all()
    with pytest.raises(ValueError, match="column `y` already"):
        model.setParams(prediction_col="y").transform(frame)


def test_a_bad_label_is_the_error_of_its_worker_and_is_not_retried(spark, frame):
    group = f"bad label {time.time()}"
    spark.sparkContext.setJobGroup(group, "")
    bad = frame.selectExpr("x", "if(id = 1499, null, y) as y")
    with pytest.raises(ValueError, match="on worker 2: .*(missing|NaN)"):
        gbt.spark.Regressor("x", "y", 3).fit(bad)
    tracker = spark.sparkContext.statusTracker()
    jobs = [tracker.getJobInfo(job) for job in tracker.getJobIdsForGroup(group)]
    stages = [tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds]
    assert {stage.currentAttemptId for stage in stages if stage} == {0}
    with pytest.raises(ValueError, match="worker 2: column `held` must be true or false"):
        flags = frame.selectExpr("x", "y", "if(id = 1100, null, held) as held")
        gbt.spark.Regressor("x", "y", 3, validation_col="held").fit(flags)


def test_mistakes_are_named(frame):
    for kind, message, estimator in [
        (ValueError, "slots for only 3", gbt.spark.Regressor("x", "y", 4)),
        (ValueError, "`num_workers` is 0", gbt.spark.Regressor("x", "y", 0)),
        (ValueError, "`towns`", gbt.spark.Regressor(["towns"], "y")),
        (ValueError, "two roles", gbt.spark.Regressor(["x", "y"], "y")),
        (TypeError, "must be boolean", gbt.spark.Regressor("x", "y", validation_col="id")),
        (ValueError, "qid_col", gbt.spark.Ranker("x", "y")),
        (ValueError, "raise `memory_limit`", gbt.spark.Regressor("x", "y", memory_limit="1MiB")),
        (ValueError, "on one worker", gbt.spark.Regressor("x", "y", objective=lambda y, f, qid: 0)),
        (ValueError, "tree_method", gbt.spark.Regressor("x", "y", tree_method="exact")),
    ]:
        with pytest.raises(kind, match=message):
            estimator.fit(frame)
    with pytest.raises(ValueError, match="no rows"):
        gbt.spark.Regressor("x", "y").fit(frame.filter("id < 0"))
    with pytest.raises(ValueError, match="n_estimators"):
        gbt.spark.Regressor(n_estimator=3)
    assert "from a root to a leaf" in gbt.spark.Regressor().explainParam("max_depth")


def test_gbt_alone_does_not_import_spark():
    script = "import sys, gbt; sys.exit('pyspark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("blow", ["SIGKILL", "SIGSTOP"])
def test_a_retry_resumes_to_the_same_model(frame, rows, tmp_path, blow):
    calls, number = [], getattr(signal, blow)

    def worst(y, predicted):
        context = TaskContext.get()
        if context and context.partitionId() == 1:
            calls.append(None)
            (tmp_path / f"{context.taskAttemptId():06}").write_text(str(len(calls)))
            is_first = len(list(tmp_path.iterdir())) == 1
            # A checkpoint is due a second after the last.
            if is_first and len(calls) == 30:
                time.sleep(1.5)
            if is_first and len(calls) == 35:
                os.kill(os.getpid(), number)
        return np.abs(y - predicted).max()

    params = {"eval_metric": worst, "n_estimators": 50}
    kept, held = rows[~rows.held], rows[rows.held]
    local = gbt.Regressor(**params).fit(kept[FEATURES], kept.y, eval_set=[(held, held.y)])
    params |= {"validation_col": "held", "timeout": 8 if blow == "SIGSTOP" else None}
    fitted = gbt.spark.Regressor(FEATURES, "y", 3, **params).fit(frame)
    assert_same(fitted, local, rows)
    assert fitted.evals_result_ == local.evals_result_
    first, *_, last = (int(path.read_text()) for path in sorted(tmp_path.iterdir()))
    assert first == 35 and last < 25
