"""Plots through matplotlib. Their numbers come from the code that makes the report's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gbt import _data, _native, _report
from gbt._base import Estimator
from gbt._cv import CrossValidation
from gbt._files import Path
from gbt._model import ImportanceKind, Model, _count, _options
from gbt._training import model_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Source: TypeAlias = Model | Estimator | Path

_GREY = "#8b949e"
_LONGEST_NAME = 32


def plot_learning_curves(
    model: Source | CrossValidation,
    X: Any = None,
    y: Any = None,
    *,
    metric: str | None = None,
    sample_weight: Any = None,
    offset: Any = None,
    qid: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a metric against the number of rounds.

    Without `X` and `y`, these are the curves of a fitted estimator's validation sets, or the mean
    of `gbt.cv`. With them, it is the metric of any model's first rounds on those rows.
    """
    if isinstance(model, CrossValidation):
        means = [("mean of the folds", *curve) for curve in model.curves.items()]
        first = model._first_round
        charts = _native.recorded_curves((means, first), model.rounds)
    elif X is None:
        charts = _native.recorded_curves(_report.recorded(model), model_of(model).n_rounds)
    else:
        fitted, names = model_of(model), _report.metric_names(model, metric or ())
        data = _data.dataset(fitted._table(X), y, sample_weight, offset, qid)
        return _draw(_native.learning_curves(fitted._native, data, names)[0], ax)
    by_metric = {chart["y"]["label"]: chart for chart in charts}
    if not charts or metric not in (None, *by_metric):
        raise ValueError(
            f"training recorded {', '.join(by_metric) or 'no curves'}; pass X and y to work one out"
        )
    return _draw(by_metric[metric] if metric else charts[-1], ax)


def plot_importance(
    model: Source,
    kind: ImportanceKind = "total_gain",
    *,
    max_columns: int = 20,
    ax: Axes | None = None,
) -> Axes:
    """Plot a bar for each of the columns that are highest by `Model.importance(kind)`."""
    most = _count(max_columns, "max_columns")
    return _draw(_native.importance_chart(model_of(model)._native, kind, most), ax)


def plot_shap(
    model: Source,
    X: Any,
    *,
    output: int | None = None,
    max_columns: int = 20,
    offset: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the SHAP values of up to 1,000 of the rows: a dot for each, coloured by its value.

    Of a model with several outputs, give the position of one as `output`. Without it, the plot is
    a bar for each column's mean size, added over the outputs.
    """
    fitted = model_of(model)
    if output is not None or fitted._native.outputs == 1:
        output = _count(output or 0, "output")
    options, most = _options(offset, None, None), _count(max_columns, "max_columns")
    return _draw(_native.shap_chart(fitted._native, fitted._table(X), options, output, most), ax)


def plot_partial_dependence(
    model: Source, X: Any, column: str | int, *, offset: Any = None, ax: Axes | None = None
) -> Axes:
    """Plot the mean prediction for up to 512 of the rows, as `column` is set to each value."""
    fitted, options = model_of(model), _options(offset, None, None)
    table, position = fitted._table(X), fitted._position(column)
    return _draw(_native.dependence_chart(fitted._native, table, options, position), ax)


def plot_tree(model: Source, tree: int = 0, *, max_depth: int = 4, ax: Axes | None = None) -> Axes:
    """Plot one tree, from left to right. A branch at `max_depth` is shown without its children."""
    nodes = model_of(model)._native.describe(_count(tree, "tree"))
    depths, order, stack = {}, [], [(0, 0)]
    while stack:
        at, depths[at] = stack.pop()
        order.append(at)
        if (left := nodes[at][1]) is not None and depths[at] < max_depth:
            stack += [(left + 1, depths[at] + 1), (left, depths[at] + 1)]
    ends = [at for at in order if nodes[at][1] not in depths]
    heights = {at: float(height) for height, at in enumerate(ends)}
    levels = max(depths.values()) + 1
    ax = _axes(ax, (2.9 * levels, 0.55 * len(ends) + 0.6))
    for at in reversed(order):
        lines, left = nodes[at]
        if left is not None and left in depths:
            heights[at] = (heights[left] + heights[left + 1]) / 2
            for child, answer in ((left, "yes"), (left + 1, "no")):
                across, down = (
                    depths[at] + np.array([0, 0, 1]),
                    [heights[at], *[heights[child]] * 2],
                )
                ax.plot(across, down, color=_GREY, linewidth=1)
                ax.text(depths[at] + 0.3, heights[child], answer, size=7, va="bottom", color="0.3")
        text = "\n".join(_shortened(line, 48) for line in lines)
        is_cut = left is not None and left not in depths
        box = {"boxstyle": "round", "fc": "#fdf0d5" if left is None else "#e3f0f9", "ec": _GREY}
        box["ls"] = "--" if is_cut else "-"
        ax.text(
            depths[at],
            heights[at],
            _plain(text),
            size=7,
            color="black",
            ha="center",
            va="center",
            bbox=box,
        )
    ax.set(xlim=(-0.5, levels - 0.5), ylim=(len(ends) - 0.5, -0.5), title=f"Tree {tree}")
    ax.set_axis_off()
    return ax


def _axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("gbt's plots need matplotlib: pip install matplotlib") from error
    return pyplot.subplots(figsize=size, layout="constrained")[1]


def _plain(text: str) -> str:
    """Matplotlib would read what lies between two dollar signs as a formula."""
    return text.replace("$", r"\$")


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _draw(chart: _native.Chart, ax: Axes | None) -> Axes:
    names = chart["y"]["names"]
    ax = _axes(ax, (6.4, max(3, 0.3 * len(names) + 1.2)) if names else None)
    drawn = [
        (_marks(ax, series, chart["x"]["scale"]), series["name"]) for series in chart["series"]
    ]
    if named := [(artist, _plain(name)) for artist, name in drawn if name]:
        ax.legend(*zip(*named, strict=True))
    if names:
        ax.set_yticks(range(len(names)), [_plain(_shortened(x, _LONGEST_NAME)) for x in names])
        ax.set_ylim(len(names) - 0.5, -0.5)
    if chart["x"]["scale"] == "counts":
        ax.locator_params(axis="x", integer=True)
    if chart["x"]["scale"] == "times":
        from matplotlib.dates import ConciseDateFormatter

        concise: Any = ConciseDateFormatter
        ax.xaxis.set_major_formatter(concise(ax.xaxis.get_major_locator()))
    title, across, up = map(_plain, (chart["title"], chart["x"]["label"], chart["y"]["label"]))
    ax.set(title=title, xlabel=across, ylabel=up)
    return ax


def _marks(ax: Axes, series: _native.Series, scale: str) -> Any:
    x, y = np.reshape(series["points"], (-1, 2)).T
    x = (x * 1e6).astype("datetime64[us]") if scale == "times" else x
    match series["mark"]:
        case "bars":
            return ax.barh(y, x)
        case "guide":
            return ax.plot(x, y, "--", color=_GREY, linewidth=1)[0]
        case "shaded":
            from matplotlib.colors import LinearSegmentedColormap

            ramp = LinearSegmentedColormap.from_list("gbt", ["#1f77e0", "#9557b5", "#ee3350"])
            style: dict[str, Any] = {"cmap": ramp.with_extremes(bad=_GREY), "vmin": 0, "vmax": 1}
            dots = ax.scatter(x, y, 8, series["shades"], plotnonfinite=True, linewidths=0, **style)
            bar = ax.figure.colorbar(
                dots, ax=ax, label="value (grey: category or missing)", aspect=40
            )
            bar.set_ticks([0, 1], labels=["low", "high"])
            return dots
        case mark:
            return ax.plot(x, y, "o" if mark == "dots" else "-")[0]
