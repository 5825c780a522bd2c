from collections.abc import Callable, Iterator
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from gbt._columns import Column, Meaning
from gbt._data import Dataset, Table
from gbt._files import File, Roles
from gbt._training import Job

_Path: TypeAlias = str | PathLike[str]
Options: TypeAlias = tuple[list[Column], tuple[int, int] | None, int, bool]
Curves: TypeAlias = tuple[list[tuple[str, str, list[float]]], int]

class Axis(TypedDict):
    label: str
    scale: Literal["numbers", "counts", "times", "names"]
    names: list[str]

class Series(TypedDict):
    name: str
    mark: Literal["line", "guide", "dots", "bars", "shaded"]
    points: list[list[float]]
    shades: list[float]

class Chart(TypedDict):
    title: str
    x: Axis
    y: Axis
    series: list[Series]

class Trained(TypedDict):
    models: list[Model]
    curves: list[tuple[str, str, list[float]]]
    scores: list[tuple[str, float, float, list[float]]]
    test_rows: list[list[int]]
    diagnostics: dict[str, Any] | None
    first_round: int
    chosen: list[str]
    notes: list[str]

version: str

class ArrowColumn:
    def __init__(self, source: Any, name: str) -> None: ...
    def __len__(self) -> int: ...

class Model:
    classes: list[Any] | None
    names: list[str] | None
    width: int
    reads_codes: bool
    loss: str
    has_chances: bool
    suits_sparse: bool
    outputs: int
    rounds: int
    params: dict[str, Any]
    @staticmethod
    def load(path: _Path) -> Model: ...
    @staticmethod
    def from_bytes(bytes: bytes) -> Model: ...
    def save(self, path: _Path, format: str, float32_input: bool) -> None: ...
    def to_bytes(self) -> bytes: ...
    def predict(self, features: Table, output: str, options: Options) -> NDArray[Any]: ...
    def predict_file(self, file: File, output: str, options: Options) -> NDArray[Any]: ...
    def predict_rows(
        self, array: NDArray[Any], output: str, options: Options | None, /
    ) -> NDArray[Any] | None: ...
    def importance(self, kind: str) -> NDArray[np.float64]: ...
    def describe(self, index: int) -> list[tuple[list[str], int | None]]: ...

class PeerError(ValueError): ...

class Worker:
    bytes_sent: int
    def __init__(
        self,
        host: str,
        rank: int,
        exchange: Callable[[str], list[str]],
        secret: bytes,
        timeout: float,
    ) -> None: ...
    def most(self, numbers: list[int]) -> list[int]: ...
    def abort(self) -> None: ...
    def train(self, job: Job, task: str, batches: Iterator[list[Dataset]]) -> Trained: ...

def command(arguments: list[str]) -> int: ...
def arrow_columns(source: Any) -> tuple[list[ArrowColumn], list[str]]: ...
def factorize(objects: NDArray[np.object_]) -> tuple[NDArray[np.int32], list[Any]]: ...
def shap(
    model: Model, features: Table, options: Options, interactions: bool
) -> NDArray[np.float64]: ...
def grid(
    model: Model, features: Table, column: int, points: int
) -> tuple[NDArray[Any], Meaning | None, list[str]]: ...
def partial_dependence(
    model: Model,
    features: Table,
    columns: list[int],
    grids: list[Column],
    output: str,
    options: Options,
) -> NDArray[np.float64]: ...
def permutation_importance(
    model: Model, data: Dataset, metric: str | None, repeats: int, seed: int, n_jobs: int
) -> tuple[str, list[float], list[float]]: ...
def check_names(names: list[str]) -> None: ...
def evaluate(
    model: Model, data: Dataset, metrics: list[str], n_jobs: int
) -> list[tuple[str, float]]: ...
def train(job: Job, data: Dataset, task: str, valid: list[Dataset]) -> Trained: ...
def require_columns(found: list[str], wanted: list[str]) -> None: ...
def train_batches(
    job: Job, batches: Iterator[Dataset], valid: list[Iterator[Dataset]]
) -> Trained: ...
def train_files(job: Job, file: File, roles: Roles, valid: list[_Path]) -> Trained: ...
def report(
    model: Model,
    rows: Any,
    roles: Roles | None,
    title: str,
    curves: Curves,
    scored: tuple[list[str], int],
    strict: bool,
) -> tuple[str, list[tuple[str, float]]]: ...
def write_text(path: _Path, text: str) -> None: ...
def learning_curves(model: Model, data: Dataset, metrics: list[str]) -> list[Chart]: ...
def recorded_curves(curves: Curves, kept: int) -> list[Chart]: ...
def importance_chart(model: Model, kind: str, most: int) -> Chart: ...
def shap_chart(
    model: Model, features: Table, options: Options, output: int | None, most: int
) -> Chart: ...
def dependence_chart(model: Model, features: Table, options: Options, column: int) -> Chart: ...
