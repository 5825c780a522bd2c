"""Times gbt.spark against xgboost.spark and MLlib's GBTClassifier, on a cluster on this machine.

    pip install "./crates/gbt-python[spark]" xgboost scikit-learn && python benches/spark.py

Each engine fits 1 round and then many, from the same cached DataFrame of vectors. The first fit is
its fixed cost, and the difference gives the cost of a tree.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.ml.classification import GBTClassifier
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.sql import DataFrame, SparkSession, functions
from sample import Features, Labels, sample
from xgboost.spark import SparkXGBClassifier

import gbt.spark


def cached(spark: SparkSession, x: Features, y: Labels, parts: int) -> DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        vectors = pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])
        table = pa.table({"features": vectors, "label": y.astype(np.float64)})
        pq.write_table(table, f"{folder}/rows.parquet", row_group_size=100_000)
        frame = spark.read.parquet(folder).withColumn("features", array_to_vector("features"))
        frame = frame.repartition(parts).cache()
        frame.count()
    return frame


def log_loss(model: Any, frame: DataFrame) -> float:
    chance = vector_to_array(functions.col("probability"))[functions.col("label").cast("int")]
    return float(model.transform(frame).agg(functions.avg(-functions.log(chance))).collect()[0][0])


def engines(workers: int, depth: int) -> dict[str, Callable[[int], Any]]:
    """Each makes an estimator of so many rounds."""
    same: dict[str, Any] = {
        "num_workers": workers,
        "max_depth": depth,
        "learning_rate": 0.1,
        "max_bin": 256,
    }
    return {
        "gbt": lambda rounds: gbt.spark.Classifier(n_estimators=rounds, preset="xgboost", **same),
        "xgboost": lambda rounds: SparkXGBClassifier(n_estimators=rounds, **same),
        "mllib": lambda rounds: GBTClassifier(
            maxIter=rounds, maxDepth=depth, stepSize=0.1, maxBins=256
        ),
    }


def best_fit(estimator: Any, frame: DataFrame, repeats: int) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        model = estimator.fit(frame)
        times.append(time.perf_counter() - start)
    return min(times), model


def main() -> None:
    parser = argparse.ArgumentParser(description="Times training on a local Spark cluster.")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--data", help="an .npz of x, y, x_test and y_test, in place of --rows")
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--mllib-rounds", type=int, default=10, help="its trees are far slower")
    parser.add_argument("--depth", type=int, default=8)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=2, help="the fastest fit counts")
    names = list(engines(1, 1))
    parser.add_argument("--engines", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    if min(options.rounds, options.mllib_rounds) < 2:
        parser.error("the cost of a tree needs at least 2 rounds")

    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13", PYSPARK_PYTHON=sys.executable
    )
    settings: dict[str, Any] = {
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.executor.memory": "1500m",
    }
    builder = SparkSession.builder.master(f"local-cluster[{options.workers},1,1500]")
    spark = builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    if options.data:
        arrays = np.load(options.data)
        sets = [(arrays["x"], arrays["y"]), (arrays["x_test"], arrays["y_test"])]
    else:
        sets = [sample(1, options.rows), sample(0, options.rows // 4)]
    train, test = (cached(spark, x, y, options.workers) for x, y in sets)

    print(f"{'':8}{'Rounds':>7}{'Fit, s':>9}{'Fixed, s':>10}{'Tree, ms':>10}{'Log loss':>10}")
    for name in options.engines:
        make = engines(options.workers, options.depth)[name]
        rounds = options.mllib_rounds if name == "mllib" else options.rounds
        # The first fit also starts Python's workers and warms the JVMs.
        fixed, first = best_fit(make(1), train, options.repeats + 1)
        whole, model = best_fit(make(rounds), train, options.repeats)
        tree, loss = 1000 * (whole - fixed) / (rounds - 1), log_loss(model, test)
        print(f"{name:8}{rounds:7}{whole:9.2f}{fixed:10.2f}{tree:10.1f}{loss:10.5f}", flush=True)
        if name == "gbt":
            once, sent = max(first.bytes_sent_), max(model.bytes_sent_)
            each = (sent - once) / (rounds - 1)
            print(f"  A worker sent {each:,.0f} bytes a tree, and {once:,} in a fit of one round.")
    spark.stop()


if __name__ == "__main__":
    main()
