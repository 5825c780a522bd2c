from collections.abc import Callable
from os import PathLike
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from gbt._custom import Adapter, Metric
from gbt._data import Column, Dataset, Table

_Path: TypeAlias = str | PathLike[str]
_Options: TypeAlias = tuple[list[Column], tuple[int, int] | None, int]

class Job(TypedDict):
    settings: list[tuple[str, Any]]
    loss: Adapter | None
    metrics: list[str | Metric]
    init_model: Model | None
    on_round: Callable[[int, list[tuple[str, str, float]]], bool] | None
    folds: int | None

class Trained(TypedDict):
    models: list[Model]
    curves: list[tuple[str, str, list[float]]]
    scores: list[tuple[str, float, float, list[float]]]
    test_rows: list[list[int]]
    diagnostics: dict[str, Any] | None
    notes: list[str]

version: str

class Model:
    classes: list[Any] | None
    names: list[str] | None
    width: int
    coded: list[int]
    outputs: int
    rounds: int
    params: dict[str, Any]
    @staticmethod
    def load(path: _Path) -> Model: ...
    @staticmethod
    def from_bytes(bytes: bytes) -> Model: ...
    def save(self, path: _Path, format: str, float32_input: bool) -> None: ...
    def to_bytes(self) -> bytes: ...
    def predict(self, features: Table, output: str, options: _Options) -> NDArray[Any]: ...
    def predict_rows(
        self, array: NDArray[Any], output: str, options: _Options | None, /
    ) -> NDArray[Any] | None: ...
    def importance(self, kind: str) -> NDArray[np.float64]: ...

def shap(
    model: Model, features: Table, options: _Options, interactions: bool
) -> NDArray[np.float64]: ...
def grid(
    model: Model, features: Table, column: int, points: int
) -> tuple[NDArray[Any], str | list[str] | None, list[str]]: ...
def partial_dependence(
    model: Model,
    features: Table,
    columns: list[int],
    grids: list[Column],
    output: str,
    options: _Options,
) -> NDArray[np.float64]: ...
def permutation_importance(
    model: Model, data: Dataset, metric: str | None, repeats: int, seed: int, n_jobs: int
) -> tuple[str, list[float], list[float]]: ...
def check_names(names: list[str]) -> None: ...
def evaluate(model: Model, data: Dataset, metrics: list[str]) -> list[tuple[str, float]]: ...
def train(job: Job, data: Dataset, task: str, valid: list[Dataset]) -> Trained: ...
def train_files(job: Job, path: _Path, columns: dict[str, Any], valid: list[_Path]) -> Trained: ...
