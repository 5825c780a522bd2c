"""The HTML report."""

import html
import os
from dataclasses import dataclass, field
from typing import Any

from gbt import _data, _files, _native, _training
from gbt._base import Estimator
from gbt._estimators import Ranker
from gbt._files import Names, Path
from gbt._model import Model


@dataclass(frozen=True)
class Report:
    """One self-contained page, which a notebook shows in place."""

    metrics: dict[str, float]
    """The model's metrics on the rows."""
    html: str = field(repr=False)
    """The page."""

    def save(self, path: Path) -> None:
        """Write the page. If that fails, a file already at `path` is left as it was."""
        _native.write_text(path, self.html)

    def _repr_html_(self) -> str:
        page, size = html.escape(self.html), "width:100%;height:80vh;border:0"
        return f'<iframe sandbox title="Report" style="{size}" srcdoc="{page}"></iframe>'


def recorded(source: Any) -> "_native.Curves":
    """An estimator's curves from training. A model has none."""
    sets = getattr(source, "evals_result_", {}).items()
    curves = [(name, *curve) for name, curves in sets for curve in curves.items()]
    return curves, getattr(source, "_first_round", 0)


def metric_names(source: Any, metrics: Names) -> list[str]:
    return _files.listed(metrics) or (source._metrics() if isinstance(source, Ranker) else [])


def report(
    model: Model | Estimator | Path,
    X: Any,
    y: Any = None,
    *,
    output: Path | None = None,
    target: Names | None = None,
    sample_weight: Any = None,
    offset: Any = None,
    qid: Any = None,
    metrics: Names = (),
    title: str = "Model report",
    strict: bool = True,
    n_jobs: int | None = None,
) -> Report:
    """A page on how a model does on some rows, and why, as `gbt report` writes it.

    `X` and `y` are as `fit` takes them, and are best rows that the model was not trained on. Or `X`
    is the path of a file, and then `target`, `sample_weight`, `offset` and `qid` name its columns.

    `metrics` are names that `eval_metric` takes. The page is also written to `output`, if given.
    Of an estimator, it shows the curves in `evals_result_` too.

    A column whose categories all seem to have other names than in training is an error. With
    `strict=False` its values count as missing.
    """
    inputs = [path for path in (model, X) if isinstance(path, str | os.PathLike)]
    if output and os.path.exists(output) and any(os.path.samefile(output, x) for x in inputs):
        raise ValueError(f"cannot write {output}: it is an input of the report")
    fitted, roles = _training.model_of(model), None
    if isinstance(X, str | os.PathLike) and y is None:
        rows: Any = _files.file(X)
        roles = _files.roles(target, sample_weight, offset, qid)
    elif target is None and y is not None:
        rows = _data.dataset(fitted._table(X), y, sample_weight, offset, qid)
    else:
        raise TypeError("call report(model, X, y) or report(model, path, target=...)")
    scoring = metric_names(model, metrics), n_jobs or 0
    curves = recorded(model)
    page, scores = _native.report(fitted._native, rows, roles, title, curves, scoring, strict)
    result = Report(dict(scores), page)
    if output is not None:
        result.save(output)
    return result
