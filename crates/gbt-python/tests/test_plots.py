"""What matplotlib is given to draw."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import gbt

PRICE = r"$\broken{ or $5"


@pytest.fixture
def ax():
    """Axes that must also be drawn without a fault."""
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO(), dpi=30)


@pytest.fixture
def fitted(sample):
    x, y = pd.DataFrame(sample[0][:500, :3], columns=["a", PRICE, "_c"]), sample[1][:500]
    model = gbt.Regressor(n_estimators=20, eval_metric=["mae", "rmse"])
    return model.fit(x, y, eval_set=[(x, y), (x[:99], y[:99])]), x, y


def names(ax):
    return [label.get_text().replace(r"\$", "$") for label in ax.get_yticklabels()]


def test_learning_curves(fitted, ax):
    model, x, y = fitted
    gbt.plot_learning_curves(model, metric="mae", ax=ax)
    gbt.plot_learning_curves(model.model_, x, y, metric="mae", ax=ax)
    folds = gbt.cv(model, x, y, folds=2)
    gbt.plot_learning_curves(folds, ax=ax)
    first, second = (curves["mae"] for curves in model.evals_result_.values())
    assert_allclose(
        [line.get_ydata() for line in ax.lines if line.get_linestyle() == "-"],
        [first, second, first, folds.curves["rmse"]],
    )
    assert list(ax.lines[0].get_xdata()) == list(range(1, 21))
    with pytest.raises(ValueError, match="recorded no curves"):
        gbt.plot_learning_curves(model.model_)


def test_importance(fitted, ax):
    counts = pd.Series(fitted[0].model_.importance("count"), list(fitted[1])).nlargest(2)
    gbt.plot_importance(fitted[0], "count", max_columns=2, ax=ax)
    assert dict(zip(names(ax), [bar.get_width() for bar in ax.patches], strict=True)) == dict(
        counts
    )


def test_shap(fitted, ax):
    model, x, _ = fitted
    dots = gbt.plot_shap(model, x, ax=ax).collections[0].get_offsets()
    values = pd.DataFrame(model.model_.shap(x)[:, :-1], columns=list(x))
    assert names(ax) == list(values.abs().mean().nlargest(3).index)
    assert_allclose(dots[:, 0], values[names(ax)].to_numpy().T.ravel())
    assert_allclose(dots[:, 1], np.repeat([0, 1, 2], 500), atol=0.4)


def test_shap_of_many_classes(sample, ax):
    x, y = sample[0][:500], np.digitize(sample[1][:500], [0, 1])
    model = gbt.Classifier(n_estimators=5).fit(x, y)
    sizes = np.sort(np.abs(model.model_.shap(x))[:, :, :-1].mean(0).sum(0))[::-1]
    assert_allclose(
        [bar.get_width() for bar in gbt.plot_shap(model, x, ax=ax).patches], sizes[sizes > 0]
    )


def test_partial_dependence(fitted, ax):
    model, x, _ = fitted
    grid, means = gbt.plot_partial_dependence(model, x, PRICE, ax=ax).lines[0].get_data()
    assert_allclose(means, [model.predict(x.assign(**{PRICE: value})).mean() for value in grid])


def test_a_tree(ax):
    x = pd.DataFrame({PRICE: [1, 2, 3, 4] * 10})
    model = gbt.Regressor(n_estimators=1, learning_rate=1, reg_lambda=0).fit(x, [0, 0, 6, 10] * 10)
    texts = [
        text.get_text().split("\n")[0] for text in gbt.plot_tree(model, max_depth=1, ax=ax).texts
    ]
    assert sorted(text[-6:] for text in texts) == ["4.0000", "<= 2.5", "<= 3.5", "no", "yes"]
    with pytest.raises(ValueError, match="no tree 1 among 1"):
        gbt.plot_tree(model, 1)
