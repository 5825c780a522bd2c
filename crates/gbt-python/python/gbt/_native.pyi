from collections.abc import Callable
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gbt._data import Dataset, Table

_Path: TypeAlias = str | PathLike[str]
_Settings: TypeAlias = list[tuple[str, str | list[str]]]
_OnRound: TypeAlias = Callable[[int, list[tuple[str, str, float]]], bool]
_Trained: TypeAlias = tuple[Model, list[tuple[str, str, list[float]]], int | None, list[str]]

version: str

class Model:
    classes: list[Any] | None
    names: list[str] | None
    width: int
    rounds: int
    params: dict[str, Any]
    @staticmethod
    def load(path: _Path) -> Model: ...
    @staticmethod
    def from_bytes(bytes: bytes) -> Model: ...
    def save(self, path: _Path) -> None: ...
    def to_bytes(self) -> bytes: ...
    def predict(self, features: Table, output: str, n_jobs: int) -> NDArray[np.float64]: ...
    def importance(self, kind: str) -> NDArray[np.float64]: ...

def check_names(names: list[str]) -> None: ...
def train(
    settings: _Settings,
    data: Dataset,
    classify: bool,
    target: str | None,
    valid: list[Dataset],
    on_round: _OnRound | None,
) -> _Trained: ...
def train_files(
    settings: _Settings,
    path: _Path,
    columns: tuple[str | None, str | None, list[str]],
    valid: list[_Path],
    on_round: _OnRound | None,
) -> _Trained: ...
