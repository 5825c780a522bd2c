import operator
from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gbt import _data, _native
from gbt._columns import Column
from gbt._files import Path, file

Rounds: TypeAlias = int | tuple[int, int] | range | None
Format: TypeAlias = Literal["gbt", "xgboost", "ubjson", "lightgbm", "onnx"]
ImportanceKind: TypeAlias = Literal["gain", "total_gain", "count", "weight", "cover", "total_cover"]


class PermutationImportance(NamedTuple):
    """For each column, the mean and standard deviation of how much worse `metric` got."""

    mean: NDArray[np.float64]
    std: NDArray[np.float64]
    metric: str


class PartialDependence(NamedTuple):
    """`values` has an axis for each of `grids`, and then one for several outputs."""

    values: NDArray[np.float64]
    grids: list[NDArray[Any]]


def _count(value: int, name: str) -> int:
    if not 0 <= operator.index(value) < 2**63:
        raise ValueError(f"`{name}` is {value}, but must be at least 0 and below 2**63")
    return int(value)


def _options(
    offset: Any, rounds: Rounds, n_jobs: int | None, strict: bool = False
) -> "_native.Options":
    if isinstance(rounds, range):
        if rounds.step != 1:
            raise ValueError(f"`rounds` is {rounds}, but its step must be 1")
        rounds = rounds.start, rounds.stop
    if rounds is not None:
        first, end = rounds if isinstance(rounds, Sequence) else (0, rounds)
        rounds = _count(first, "rounds"), _count(end, "rounds")
    return _data.vectors(offset, "offset"), rounds, n_jobs or 0, bool(strict)


class Model:
    """A trained model, from `gbt.load`, `gbt.train` or an estimator's `model_`.

    Many threads can predict with one at the same time, and it can be pickled.
    """

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        names = native.names
        self._wanted = None if names is None else frozenset(names)
        self._by_value = not native.reads_codes

    def predict(
        self,
        X: Any,
        output: Literal["value", "margin", "leaf"] = "value",
        *,
        offset: Any = None,
        rounds: Rounds = None,
        n_jobs: int | None = None,
        strict: bool = False,
    ) -> NDArray[Any]:
        """Predict the rows of a NumPy array, a SciPy matrix, or a pandas, Polars or Arrow table.

        X can also be the path of a data file. A table's columns match by name and its categories by
        value. With `strict`, a category or a missing value that training never saw is an error.

        "value" has the shape (n,): the quantity or, of two classes, the probability of the
        second. For more classes it is (n, K). "margin" is the raw scores, in the same shape.
        "leaf" is (n, trees): the node that each row ends in.

        `offset` is added to the margin: one column, or one for each output. A model that was
        trained with one needs one. `rounds` is a number of first rounds, or a range of them.
        """
        usual = offset is None and rounds is None and n_jobs is None and not strict
        options = None if usual else _options(offset, rounds, n_jobs, strict)
        if type(X) is np.ndarray:
            values = self._native.predict_rows(X, output, options)
            if values is not None:
                return values
        options = options or ([], None, 0, False)
        if isinstance(X, str | PathLike):
            return self._native.predict_file(file(X), output, options)
        return self._native.predict(self._table(X), output, options)

    def shap(
        self, X: Any, *, offset: Any = None, rounds: Rounds = None, n_jobs: int | None = None
    ) -> NDArray[np.float64]:
        """Each column's contribution to each row's margin, by exact path-dependent TreeSHAP.

        The shape is (n, F + 1), or (n, K, F + 1) for K outputs. The columns are in the order of
        training, with the bias last, and add up to the margin. The bias includes `offset`.
        """
        values = _native.shap(self._native, self._table(X), _options(offset, rounds, n_jobs), False)
        return values.reshape(-1, *self._output_axis(), self.n_features + 1)

    def shap_interactions(
        self, X: Any, *, offset: Any = None, rounds: Rounds = None, n_jobs: int | None = None
    ) -> NDArray[np.float64]:
        """`shap`, with each contribution spread over a further axis of F + 1.

        Two columns' interaction is split evenly between their two cells, and the diagonal has what
        is left of each contribution.
        """
        values = _native.shap(self._native, self._table(X), _options(offset, rounds, n_jobs), True)
        return values.reshape(-1, *self._output_axis(), self.n_features + 1, self.n_features + 1)

    def permutation_importance(
        self,
        X: Any,
        y: Any,
        *,
        metric: str | None = None,
        n_repeats: int = 5,
        random_state: int = 0,
        sample_weight: Any = None,
        offset: Any = None,
        qid: Any = None,
        n_jobs: int | None = None,
    ) -> PermutationImportance:
        """How much worse a metric gets when each column is shuffled among the rows.

        `metric` is a name that `eval_metric` takes, and by default the model's own.
        """
        data = _data.dataset(self._table(X), y, sample_weight, offset, qid)
        repeats, seed = _count(n_repeats, "n_repeats"), _count(random_state, "random_state")
        name, mean, std = _native.permutation_importance(
            self._native, data, metric, repeats, seed, n_jobs or 0
        )
        return PermutationImportance(np.array(mean), np.array(std), name)

    def partial_dependence(
        self,
        X: Any,
        columns: str | int | Sequence[str | int],
        *,
        grids: Sequence[Any] | None = None,
        points: int = 50,
        output: Literal["value", "margin"] = "value",
        offset: Any = None,
        rounds: Rounds = None,
        n_jobs: int | None = None,
    ) -> PartialDependence:
        """The mean prediction over X when every row is given the same values in `columns`.

        `columns` are names or positions, and `grids` has the values to try in each. By default
        those are up to `points` of the column's own: quantiles, or the commonest categories.
        """
        table = self._table(X)
        listed = (
            [columns] if isinstance(columns, str) or not isinstance(columns, Sequence) else columns
        )
        positions = [self._position(column) for column in listed]
        if grids is None:
            pairs = [self._grid(table, at, _count(points, "points")) for at in positions]
        elif len(grids) == len(positions):
            pairs = [(_data.vector(grid, "a grid"), np.asarray(grid)) for grid in grids]
        else:
            raise ValueError(f"there are {len(grids)} grids for {len(positions)} columns")
        tried, shown = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        options = _options(offset, rounds, n_jobs)
        values = _native.partial_dependence(self._native, table, positions, tried, output, options)
        return PartialDependence(values.reshape([*map(len, shown), *self._output_axis()]), shown)

    def importance(self, kind: ImportanceKind = "gain") -> NDArray[np.float64]:
        """Each column's importance, in the order of training.

        "count" (or "weight") is the number of splits on it. "gain" and "cover" are the means
        over those splits of the gain and of the node's Hessian sum; "total_" gives the sums.
        """
        return self._native.importance(kind)

    def save(self, path: Path, format: Format = "gbt", *, float32_input: bool = False) -> None:
        """Write the model file. If that fails, a file already at `path` is left as it was.

        A format that would not predict as the model does raises ValueError with the reason.
        `float32_input` asks for the same predictions only on float32 input, which any threshold
        allows.
        """
        self._native.save(path, format, float32_input)

    @property
    def classes(self) -> NDArray[Any] | None:
        """The labels of the classes, in the order of the probabilities. None for regression."""
        labels = self._native.classes
        return None if labels is None else np.array(labels)

    @property
    def feature_names(self) -> list[str] | None:
        """The columns' names, if the training data had any."""
        return self._native.names

    @property
    def n_features(self) -> int:
        """The number of columns."""
        return self._native.width

    @property
    def n_rounds(self) -> int:
        """The number of boosting rounds."""
        return self._native.rounds

    @property
    def params(self) -> dict[str, Any]:
        """The training parameters, with those that the preset chose."""
        return self._native.params

    def _output_axis(self) -> list[int]:
        return [self._native.outputs] if self._native.outputs > 1 else []

    def _position(self, column: str | int) -> int:
        if not isinstance(column, str):
            return _count(column, "columns")
        if column not in (names := self.feature_names or []):
            raise ValueError(f"the model has no column `{column}`")
        return names.index(column)

    def _table(self, X: Any) -> _data.Table:
        return _data.table(X, self._wanted, self._by_value)

    def _grid(self, table: _data.Table, column: int, points: int) -> tuple[Column, NDArray[Any]]:
        """A column's own values, for the native code and for the caller."""
        numbers, meaning, texts = _native.grid(self._native, table, column, points)
        if meaning is None:
            return numbers, numbers
        if isinstance(meaning, list):
            return (numbers, meaning), np.array(texts)
        return (numbers, meaning), (numbers * 1e6).round().astype("datetime64[us]")

    def __getstate__(self) -> bytes:
        return self._native.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        Model.__init__(self, _native.Model.from_bytes(state))

    def __repr__(self) -> str:
        return (
            f"<gbt.Model: {self._native.loss}, {self.n_rounds} rounds, {self.n_features} columns>"
        )


def load(path: Path) -> Model:
    """Read a gbt, XGBoost (JSON or UBJSON) or LightGBM model file, told by its content.

    A damaged one, or one that gbt cannot reproduce, raises ValueError.
    """
    return Model(_native.Model.load(path))
