"""Placing the rows on the workers, and running the stage."""

import math
import pickle
import re
import time
from typing import Any

from pyspark.sql import DataFrame, SparkSession, functions

from gbt.spark._layout import column
from gbt.spark._worker import OUTCOME_SCHEMA, Outcome, Task

# An application younger than this, in seconds, may have executors that are still starting.
START_UP = 30


def count_workers(session: SparkSession, wanted: int | None) -> int:
    """A barrier stage needs a slot for every task at once. Spark itself would wait ten minutes."""
    context: Any = session.sparkContext
    scala = context._jsc.sc()
    profile = scala.resourceProfileManager().defaultResourceProfile()
    coming, least = math.inf, wanted or 1
    if shape := re.fullmatch(r"local-cluster\[\s*(\d+)\s*,\s*(\d+).*", context.master):
        cpus = int(context.getConf().get("spark.task.cpus", "1"))
        coming = int(shape[1]) * (int(shape[2]) // cpus)
        least = wanted or int(coming)
    elif context.master.startswith("local"):
        coming = 0
    while (slots := int(scala.maxNumConcurrentTasks(profile))) < least <= coming:
        if time.time() > context.startTime / 1000 + START_UP:
            break
        time.sleep(0.1)
    if slots < (wanted or 1):
        raise ValueError(
            f"`num_workers` is {wanted or 'at least 1'}, but the cluster has slots for only "
            f"{slots} tasks at once; lower it or spark.task.cpus, or add executors"
        )
    return wanted or slots


def spread(frame: DataFrame, workers: int, query: str | None) -> DataFrame:
    """The rows in a partition for each worker, with each query whole."""
    if (query is None or workers == 1) and _has_partitions(frame, workers):
        return frame
    # A row's values pick its worker and the rows keep their order, so that a retry is the same.
    keys = list(map(column, frame.columns if query is None else [query]))
    place = "_" * (1 + max(map(len, frame.columns)))
    numbered = frame.withColumn(place, functions.monotonically_increasing_id())
    return numbered.repartition(workers, *keys).sortWithinPartitions(place).drop(place)


def _has_partitions(frame: DataFrame, count: int) -> bool:
    """Whether a barrier stage of `count` tasks can read it as it is."""
    execution = frame._jdf.queryExecution()
    plan = execution.optimizedPlan()
    while plan.nodeName() in ("Project", "Filter"):
        plan = plan.child()
    if plan.nodeName() == "Repartition":
        return bool(plan.shuffle() and plan.numPartitions() == count)
    # To count the partitions of a join or the like, Spark would run it one more time.
    if plan.children().nonEmpty():
        return False
    # Barrier mode refuses a union or a coalesce within its stage, even one that is cached.
    stage = [execution.toRdd()]
    for rdd in stage:
        if rdd.getNumPartitions() != count:
            return False
        links = rdd.dependencies()
        for link in map(links.apply, range(links.size())):
            if link.getClass().getSimpleName() != "ShuffleDependency":
                stage.append(link.rdd())
    return True


def run(frame: DataFrame, task: Task) -> list[Outcome]:
    """Each worker's outcome, by rank."""
    # mapInArrow cannot take a name with a dot in it. The workers put the names back.
    plain = frame.toDF(*(f"c{at}" for at in range(len(frame.columns))))
    stage = plain.mapInArrow(task.run, OUTCOME_SCHEMA, barrier=True)
    # Spark retries a barrier stage only if it is not the last of its job.
    outcomes = [pickle.loads(row.outcome) for row in stage.repartition(1).collect()]
    return sorted(outcomes, key=lambda outcome: outcome.rank)
