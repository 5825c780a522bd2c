"""What each task of the barrier stage does."""

import functools
import itertools
import os
import pickle
import queue
import secrets
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pyspark import BarrierTaskContext

from gbt import _data, _native, _training
from gbt._base import Estimator
from gbt._model import Model
from gbt.spark._layout import Layout

OUTCOME_SCHEMA = "outcome binary"
# While they read their rows, workers hear from each other at least this often, in seconds.
ROLL_CALLS = 10.0
# Spark takes a second to hand the addresses round. Meanwhile a worker reads up to this many bytes.
READ_AHEAD = 128 << 20


@dataclass
class Outcome:
    """What a worker tells the driver. Only the first sends the model, which all of them have."""

    rank: int
    fault: Exception | None = None
    model: Model | None = None
    curves: list[tuple[str, str, list[float]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    bytes_sent: int = 0


class Batches:
    """A task's input, of which some can be read ahead."""

    def __init__(self, source: Iterable[Any], room: int) -> None:
        self._source, self._room = iter(source), room
        self._ahead: deque[Any] = deque()

    def read_ahead(self) -> bool:
        """Whether there was another batch, and room to keep it."""
        if self._room <= 0 or (batch := next(self._source, None)) is None:
            return False
        self._ahead.append(batch)
        self._room -= batch.nbytes
        return True

    def __iter__(self) -> Iterator[Any]:
        while self._ahead:
            yield self._ahead.popleft()
        for batch in self._source:  # noqa: UP028 - `yield from` would close the source on a fault.
            yield batch


@dataclass
class Task:
    kind: type[Estimator]
    params: dict[str, Any]
    init_model: Model | None
    layout: Layout
    schema: Any
    timeout: float
    name: str = field(default_factory=lambda: f"gbt-{secrets.token_hex(8)}")
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)

    def run(self, source: Iterable[Any]) -> Iterator[Any]:
        """An exception fails the stage, and Spark tries again. That would not mend bad data, so
        such a fault goes to the driver as a result."""
        context = BarrierTaskContext.get()
        batches = Batches(source, 0 if "memory_limit" in self.params else READ_AHEAD)
        rank = context.partitionId()
        host = context.getTaskInfos()[rank].address.rpartition(":")[0].strip("[]")
        exchange = functools.partial(self._addresses, context, batches)
        worker = _native.Worker(host, rank, exchange, self.secret, self.timeout)
        try:
            outcome = self._train(context, worker, batches)
        except (ValueError, TypeError) as error:
            worker.abort()
            outcome = Outcome(rank, _portable(error, rank))
            # Spark fails a task that leaves its input unread.
            deque(batches, maxlen=0)
        yield pa.record_batch({"outcome": [pickle.dumps(outcome)]})

    def _addresses(self, context: BarrierTaskContext, batches: Batches, ours: str) -> list[str]:
        # By itself Spark would wait a year for a task that stalls before it gets here.
        answers: queue.SimpleQueue[list[str] | Exception] = queue.SimpleQueue()

        def ask() -> None:
            try:
                answers.put(context.allGather(ours))
            except Exception as error:
                answers.put(error)

        threading.Thread(target=ask, daemon=True).start()
        while answers.empty() and batches.read_ahead():
            pass
        try:
            answer = answers.get(timeout=self.timeout)
        except queue.Empty:
            raise TimeoutError(f"a worker did not start within {self.timeout:g} s") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _train(
        self, context: BarrierTaskContext, worker: _native.Worker, batches: Batches
    ) -> Outcome:
        # Spark keeps these folders private, and removes them when the application ends.
        folders = (os.environ.get("SPARK_LOCAL_DIRS") or tempfile.gettempdir()).split(",")
        defaults: dict[str, Any] = {
            "checkpoint": os.path.join(folders[0], self.name),
            "cache_dir": folders,
        }
        if "nthread" not in self.params:
            defaults["n_jobs"] = context.cpus()
        estimator = self.kind(**defaults | self.params)
        with estimator._job(self.init_model, False, ()) as job:
            trained = worker.train(job, estimator._estimator_type, self._share(worker, batches))
        outcome = Outcome(context.partitionId(), notes=trained["notes"])
        outcome.bytes_sent = worker.bytes_sent
        if outcome.rank == 0:
            outcome.model, outcome.curves = Model(trained["models"][0]), trained["curves"]
        return outcome

    def _share(self, worker: _native.Worker, batches: Batches) -> Iterator[list[_data.Dataset]]:
        """This worker's rows. If it has none, an empty batch gives the columns their types."""
        filled = (batch.rename_columns(self.schema.names) for batch in batches if batch.num_rows)
        first = next(filled, None) or pa.RecordBatch.from_pylist([], self.schema)
        form = [first.num_rows, 0, 0]
        if self.layout.is_vector:
            vectors = self.layout.vectors(first)
            form[1:] = vectors.width, vectors.is_sparse and self._may_be_sparse()
        rows, width, is_sparse = worker.most(form)
        if not rows:
            raise ValueError("there are no rows")
        # However long the largest share takes to read, it is not taken for a stall.
        pause, called = min(ROLL_CALLS, self.timeout / 4), time.monotonic()
        for batch in itertools.chain([first], filled):
            for piece in self.layout.pieces(batch, width, bool(is_sparse)):
                yield self.layout.datasets(piece, width, bool(is_sparse))
            if time.monotonic() > called + pause:
                worker.most([True])
                called = time.monotonic()
        while worker.most([False])[0]:
            pass

    def _may_be_sparse(self) -> bool:
        has_categories = self.params.get("categorical", []) != []
        return not has_categories and (
            self.init_model is None or self.init_model._native.suits_sparse
        )


def _portable(error: Exception, rank: int) -> Exception:
    """The error in a type that can be pickled. A peer's comes back as a ConnectionError."""
    if isinstance(error, _native.PeerError):
        return ConnectionError(str(error))
    kind = ValueError if isinstance(error, ValueError) else TypeError
    return kind(f"on worker {rank}: {error}")


def settled(outcomes: list[Outcome]) -> tuple[Model, dict[str, dict[str, list[float]]]]:
    """The model and its curves, or the error of the first worker to have one of its own."""
    faults = [outcome.fault for outcome in outcomes if outcome.fault]
    if faults:
        raise min(faults, key=lambda fault: isinstance(fault, ConnectionError))
    # Spark runs no task for a DataFrame that it knows to be empty.
    if not outcomes or outcomes[0].model is None:
        raise ValueError("there are no rows")
    return outcomes[0].model, _training.nested(outcomes[0].curves)
