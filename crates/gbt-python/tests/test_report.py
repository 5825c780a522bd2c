"""The report from Python and from the command line, and its page in a browser."""

import html
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn import metrics
from test_files import HOUSES, SHARED, run

import gbt

MARKUP = "</style></svg><script>document.title='ran'</script><img src=x onerror=\"a\" '&amp;"
LONG = "a_name_without_a_space_that_goes_on_" * 6


def test_the_command_line_and_python_write_the_same_page(tmp_path):
    model, valid = tmp_path / "houses.gbt", HOUSES.with_name("houses-valid.csv")
    run("train", HOUSES, "--target", "price", "--n-estimators", "30", "--model", model)
    printed = json.loads(run("report", model, valid, "--output", tmp_path / "cli.html", "--json"))
    x = pd.read_csv(valid, parse_dates=["sold"])
    title = "houses.gbt on houses-valid.csv"
    report = gbt.report(model, x, x.price, title=title, output=tmp_path / "frame.html")
    gbt.report(gbt.load(model), valid, title=title).save(tmp_path / "file.html")
    assert len({path.read_bytes() for path in tmp_path.glob("*.html")}) == 1
    rmse = metrics.root_mean_squared_error(x.price, gbt.load(model).predict(x))
    assert printed["metrics"] == report.metrics
    assert report.metrics["rmse"] == pytest.approx(rmse)
    assert str(tmp_path) not in report.html

    with pytest.raises(ValueError, match="it is an input"):
        gbt.report(model, valid, output=model)
    with pytest.raises(subprocess.CalledProcessError):
        run("report", model, valid, "--output", model)
    assert gbt.load(model).n_rounds == 30


def test_every_shared_model_gets_a_report():
    cases = sorted((SHARED.parent / "models").glob("*/model.*"))
    if not cases:
        pytest.skip("../shared/models is absent")
    for path in cases:
        model, x = gbt.load(path), pd.read_parquet(path.parent / "input.parquet")
        y, more = model.predict(x), {}
        if "rank" in path.parent.name:
            y, more = y > np.median(y), {"qid": np.arange(len(y)) // 10}
        elif model.classes is not None:
            y = y > 0.5 if y.ndim == 1 else y.argmax(axis=1)
        elif "quantile" in path.parent.name:
            y = y.reshape(len(y), -1)[:, 0]
        page = gbt.report(model, x, y, **more).html
        assert "<h2>Fit</h2>" in page and "NaN " not in page, path


@pytest.fixture(scope="module")
def pages():
    """A page for each kind of model, on columns and classes with awkward names and sizes."""
    rng, quick = np.random.default_rng(0), {"n_estimators": 12}
    a, b, c = rng.random((3, 400))
    towns = np.array([MARKUP, LONG, "東京"])[(c * 3).astype(int)]
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta((b * 400).round(), "D")
    x = pd.DataFrame(
        {MARKUP: 1e9 + a, LONG: days, "town": towns, "gaps": np.where(a > b, c, np.inf)}
    )
    y, qid = pd.Series(3 * a + 2 * b + c + rng.random(400), name=MARKUP), np.arange(400) // 20
    two, many = np.where(y > 3, MARKUP, LONG), [f"{at} {LONG}" for at in (y * 6).astype(int)]
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.5, 0.9]}
    cases = {
        "regression": (gbt.Regressor(validation_fraction=0.2, **quick), y * 1e-7, {}),
        "targets": (gbt.Regressor(**quick), np.c_[y, -y * 1e12], {}),
        "two classes": (gbt.Classifier(**quick), two, {"sample_weight": a / 400}),
        "many classes": (gbt.Classifier(n_estimators=3), many, {}),
        "flags": (gbt.Classifier(**quick), np.c_[a > b, c > 0.5], {}),
        "quantiles": (gbt.Regressor(**quantiles, **quick), y, {}),
        "ranking": (gbt.Ranker(**quick), (y // 2), {"qid": qid}),
        "survival": (gbt.Regressor(objective="survival:cox", **quick), y * np.sign(c - 0.2), {}),
        "adaboost": (gbt.AdaBoostClassifier(**quick), two, {}),
        "median": (gbt.AdaBoostRegressor(**quick), y, {}),
    }
    return {
        name: gbt.report(model.fit(x, labels, **more), x, labels, title=MARKUP, **more)
        for name, (model, labels, more) in cases.items()
    }


def test_each_page_has_its_parts(pages):
    always = [
        "Metrics",
        "Fit",
        "Learning curves",
        "Importance",
        "SHAP values",
        "Partial dependence",
    ]
    special = {
        "regression": ["Residuals", "rmse in training"],
        "two classes": ["ROC", "Calibration", "Confusion matrix"],
        "many classes": ["ROC", "others"],
        "flags": ["ROC"],
        "quantiles": ["Coverage"],
        "ranking": ["NDCG of the top rows"],
        "survival": ["Survival by prediction"],
        "adaboost": ["Error and its bound", "Margins"],
    }
    for name, report in pages.items():
        assert set(always) <= set(re.findall("<h2>(.*?)</h2>", report.html)), name
        assert all(part in report.html for part in special.get(name, ())), name
        assert "<script" not in report.html + report._repr_html_()


INSPECT = """
const faults = [], box = element => element.getBoundingClientRect();
for (const frame of document.querySelectorAll("iframe")) {
  const page = frame.contentDocument, view = frame.contentWindow;
  const all = selector => [...page.querySelectorAll(selector)];
  const expect = (holds, what) => holds || faults.push(`${frame.title}: ${what}`);
  expect(page.documentElement.scrollWidth <= view.innerWidth, "the page scrolls sideways");
  expect(page.title == markup && all("h1")[0].textContent == markup, "the title is not its text");
  expect(all("th bdi").some(name => name.textContent == markup), "a name is not its text");
  expect(all("script, img, [src], [href], [onerror]").length == 0, "text became markup");
  expect(view.performance.getEntriesByType("resource").length == 0, "something was fetched");
  for (const chart of all(".chart")) {
    const title = chart.previousSibling.textContent, plot = chart.querySelector("svg");
    expect(box(plot).width > 170 && box(plot).height > 150, `${title} is too small`);
    const marks = [...plot.querySelectorAll("g")].map(box);
    expect(marks.some(mark => mark.width + mark.height), `${title} is empty`);
    const labels = [...chart.querySelectorAll("span")].map(box);
    const meet = (a, b) => a != b
      && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(!labels.some(a => labels.some(b => meet(a, b))), `${title} has labels that overlap`);
    expect(labels.every(a => a.left >= 0 && a.height >= 11), `${title} has a label out of sight`);
  }
}
document.body.textContent = JSON.stringify(faults);
"""


def test_the_pages_are_sound_in_a_browser(pages, tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("there is no chromium to show the report in")
    frames = "".join(
        f'<iframe title="{name}, {width}" width={width} srcdoc="{html.escape(x.html)}"></iframe>'
        for name, x in pages.items()
        for width in (360, 1280)
    )
    markup = json.dumps(MARKUP).replace("<", r"\u003c")
    script = f"<script>const markup = {markup}; onload = () => {{ {INSPECT} }}</script>"
    (tmp_path / "all.html").write_text(
        f"<!doctype html><meta charset=utf-8>{script}{frames}", "utf-8"
    )
    # Containers lack what its sandbox needs, and it has no use for a network.
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [browser, *flags, f"--user-data-dir={tmp_path}", "--dump-dom", tmp_path / "all.html"]
    shown = subprocess.run(command, check=True, capture_output=True, timeout=120).stdout.decode()
    assert json.loads(html.unescape(re.findall("<body>(.*)</body>", shown, re.S)[0])) == []


@pytest.mark.filterwarnings("ignore:no tree could split")
def test_next_to_no_data_and_very_wide_data(sample):
    x, y = sample
    model = gbt.Classifier(n_estimators=5).fit(x, y > 0)
    assert "Confusion matrix" in gbt.report(model, x[:1], [True]).html
    assert "No tree has a split" in gbt.report(gbt.Regressor().fit(x * 0, y), x, y).html
    wide = sp.hstack([sp.csr_matrix((2000, 200_000)), x], format="csr")
    page = gbt.report(gbt.Regressor(n_estimators=5).fit(wide, y), wide, y).html
    assert "column 200001" in page and len(page) < 200_000
    with pytest.raises(ValueError, match="row 1: the label `2` is not one of the 2 classes"):
        gbt.report(model, x[:2], [1, 2])


def test_rows_that_do_not_fit_the_memory_limit_are_sampled(tmp_path):
    x = pd.DataFrame({"x": np.linspace(0, 1, 1_000_000)}).eval("y = x * x")
    x.to_parquet(tmp_path / "rows.parquet")
    model = gbt.train(x[::100], target="y", n_estimators=3)
    model.save(tmp_path / "model.gbt")
    files = tmp_path / "model.gbt", tmp_path / "rows.parquet", "-o", tmp_path / "report.html"
    printed = json.loads(run("report", *files, "--memory-limit", "100MiB", "--json"))
    assert "of 1,000,000 rows, to fit the memory" in (tmp_path / "report.html").read_text("utf-8")
    rmse = metrics.root_mean_squared_error(x.y, model.predict(x))
    assert printed["metrics"]["rmse"] == pytest.approx(rmse, 0.001)
