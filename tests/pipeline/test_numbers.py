"""A number as the label, through the stages and everything that follows them."""

import io
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as peer
from support import QUICK, RAW, ROOT, build, metrics, notes, prepared, report, sh, trained

from separatrix import analyze, load
from separatrix.command.compare import compare_reports
from separatrix.core.errors import InputError

FAST = QUICK | {"boundary.surface": "plane"}
HOUSES = pd.read_csv(RAW / "houses.csv")


def funnel(rows, seed):
    """A wave whose noise grows along its one column."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 6, rows)
    return pd.DataFrame({"x": x, "y": 10 * np.sin(x) + (0.2 + x / 2) * rng.normal(size=rows)})


def saved(frame, folder):
    frame.to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


@pytest.fixture(scope="module")
def houses(tmp_path_factory):
    root = tmp_path_factory.mktemp("houses")
    chosen = {"data.path": "data/raw/houses.csv", "data.label": "price", "reference.enabled": True}
    build(root, FAST | chosen)
    return root


def test_the_scores_can_be_recounted_from_the_test_predictions(houses):
    rows, found = pd.read_csv(houses / "data/boundary/test_predictions.csv"), metrics(houses)
    assert rows.actual.tolist() == HOUSES.price[rows.row - 1].tolist()
    for name in ("perceptron", "mlp", "svm"):
        predicted = rows[f"{name}_prediction"]
        inside = rows.actual.between(rows[f"{name}_lower"], rows[f"{name}_upper"])
        assert {key: found[name][key] for key in found[name] if "test_" in key} == pytest.approx(
            {
                "test_rmse": peer.root_mean_squared_error(rows.actual, predicted),
                "test_mae": peer.mean_absolute_error(rows.actual, predicted),
                "test_r2": peer.r2_score(rows.actual, predicted),
                "test_coverage": inside.mean(),
            },
            rel=1e-4,
        )
    assert found["reference"]["test_r2"] > 0.7


def test_the_report_speaks_of_errors_and_not_of_classes(houses):
    text = report(houses)
    assert "Does a straight line fit? No." in text and "always guessing the mean" in text
    assert "higher values point to higher 'price'" in text
    assert not re.search(r"accuracy|boundary|probabilit", text.split("## Notes")[0], re.I)
    for figure in re.findall(r"\((figures/\w+\.png)\)", text):
        assert (houses / "reports" / figure).is_file()
    assert "predicted_svm.png" in text and "residuals_svm.png" in text


def test_the_page_gives_a_rows_label_only_as_a_range(houses):
    page = (houses / "reports/report.html").read_text()
    data = json.loads(re.search(r'type="application/json"[^>]*>([^<]*)', page)[1])
    labels = {data["texts"][code] for code in data["y"]}
    assert len(labels) == 8 and all(re.match(r"over |.* to ", label) for label in labels)


def test_check_notices_an_edited_error(houses, tmp_path):
    copy = shutil.copytree(houses / "reports", tmp_path / "reports")
    assert not list(compare_reports(copy, houses / "reports", exact=True))
    summary = json.loads((copy / "summary.json").read_text())
    summary["findings"]["scores"]["svm"]["mae"] *= 0.5
    (copy / "summary.json").write_text(json.dumps(summary))
    found = compare_reports(copy, houses / "reports", exact=False)
    assert "findings.scores.svm.mae" in [difference[0] for difference in found]


def test_the_commands_work_from_the_workspace_and_from_an_export(houses, tmp_path):
    table, file = RAW / "houses.csv", tmp_path / "houses.model"
    printed = sh(houses, "separatrix", "predict", table).stdout
    assert printed.startswith("prediction,lower,upper,unfamiliar\n")
    sh(houses, "separatrix", "export", file)
    exported = load(file).predict(HOUSES)
    assert exported.to_numpy(float) == pytest.approx(
        pd.read_csv(io.StringIO(printed)).to_numpy(float)
    )

    found = json.loads(sh(houses, "separatrix", "evaluate", table, "--json").stdout)
    assert found["mae"] == pytest.approx((exported.prediction - HOUSES.price).abs().mean(), 1e-4)
    assert found["coverage"] > 0.86 and found["r2"] > 0.8 and not found["drift"]
    dearer = saved(HOUSES.assign(price=HOUSES.price * 1.5), tmp_path)
    assert "It has got worse" in sh(houses, "separatrix", "evaluate", dearer).stdout


def test_reasons_are_in_the_targets_unit(houses):
    pair = HOUSES.iloc[[0, 0]].assign(area=[200, 250])
    answers = load(houses).predict(pair, "perceptron", explain=True)
    amounts = answers.reason_1.str.extract(r"area = \d+ \(\+([\d,]+)\)")[0].str.replace(",", "")
    assert np.diff(amounts.astype(float)) == pytest.approx(np.diff(answers.prediction), abs=1)


def test_intervals_cover_new_rows_and_widen_with_the_noise():
    analysis = analyze(funnel(1500, 0), "y", **FAST)
    new = funnel(4000, 1)
    for name in ("perceptron", "mlp", "svm"):
        answers = analysis.predict(new, name)
        assert 0.86 < new.y.between(answers.lower, answers.upper).mean() < 0.95
    width = answers.upper - answers.lower
    assert width[new.x > 5].mean() > 2.5 * width[new.x < 1].mean()
    assert "tube is dashed" in analysis._repr_html_()


@pytest.mark.parametrize("name", ["perceptron", "mlp", "svm"])
def test_the_unit_of_the_target_changes_nothing(tmp_path, name):
    def predictions(factor, shift):
        frame = funnel(200, 0)
        dataset = prepared(saved(frame.assign(y=frame.y * factor + shift), tmp_path), "y")
        model = trained(name, dataset, mlp={"hidden": [32], "embedding": 0}).model
        return (model.predict(dataset.test.x) - shift) / factor

    assert predictions(1e-6, 0) == pytest.approx(predictions(1e7, 5e8), abs=1e-3)


def test_a_few_wild_values_are_named_and_do_not_bend_the_fit(tmp_path):
    frame = funnel(300, 0).assign(y=lambda f: 2 * f.x + 0.1 * f.y)
    frame.loc[[3, 50, 200], "y"] = [4e4, 7e4, -5e4]
    dataset = prepared(saved(frame, tmp_path), "y", {"test_fraction": 0})
    assert "Left out of training: rows 4, 51" in notes(dataset)
    assert trained("perceptron", dataset).search.score > 0.9


def test_noise_gets_no_recommendation():
    rng = np.random.default_rng(0)
    assert analyze(pd.DataFrame(rng.normal(size=(200, 4))), 3, **FAST).recommended is None


@pytest.mark.parametrize(
    ("labels", "classes"),
    [(np.arange(300) % 7, 7), (np.arange(300) % 26, 26), (np.arange(300) * 7 % 90 + 18, 0)],
)
def test_a_few_or_numbered_values_stay_classes(tmp_path, labels, classes):
    dataset = prepared(saved(funnel(300, 0).assign(y=labels), tmp_path), "y")
    assert len(dataset.classes) == classes
    assert ("predicted as a number" in notes(dataset)) == (not classes)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([3.5] * 50, "is 3.5 in every training row"),
        ([*np.arange(49) / 3, "ask Ann"], "row 50 holds 'ask Ann'"),
        ([*np.arange(5) / 3, *[None] * 45], "only 5 rows"),
    ],
)
def test_a_bad_target_is_refused_by_its_cause(tmp_path, labels, message):
    with pytest.raises(InputError, match=message):
        prepared(saved(funnel(50, 0).assign(y=labels), tmp_path), "y", task="regression")


def test_a_point_in_the_target_is_read_as_the_other_columns_show_or_else_asked_about(tmp_path):
    def read(houses):
        prices = houses.price.map(lambda price: f"{price:,}".replace(",", "."))
        houses.assign(price=prices).to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
        return prepared(tmp_path / "t.csv", "price", {"test_fraction": 0}).train.y

    cheap = HOUSES[HOUSES.price < 1e6]
    assert read(cheap.assign(area=cheap.area + 0.5)).tolist() == cheap.price.tolist()
    with pytest.raises(InputError, match=r"data\.decimal"):
        read(cheap)


def test_a_continuous_label_cannot_be_classes(tmp_path):
    with pytest.raises(InputError, match="continuous"):
        prepared(saved(funnel(60, 0), tmp_path), "y", task="classification")


def test_costs_are_refused():
    with pytest.raises(InputError, match=r"decision\.costs"):
        analyze(funnel(60, 0), "y", **FAST, decision={"costs": {"a": 1, "b": 2}})


def test_a_text_column_helps_to_predict_a_number(tmp_path):
    rng = np.random.default_rng(0)
    words = rng.choice([f"{a}{b}word" for a in "abcdef" for b in "ghijkl"], (400, 9))
    lavish = rng.random(400) < 0.5
    texts = [
        " ".join(w) + " marble floors" * int(each) for w, each in zip(words, lavish, strict=True)
    ]
    frame = pd.DataFrame({"advert": texts, "price": 100 + 50 * lavish + rng.normal(0, 5, 400)})
    assert trained("perceptron", prepared(saved(frame, tmp_path), "price")).search.score > 0.8


def test_the_forecasting_recipe_and_its_baseline(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=500)
    sales = 100 + rng.normal(size=500).cumsum() + 8 * (np.arange(500) % 7 == 5)
    table = pd.DataFrame({"day": days, "sales": sales, "rain": rng.random(500)})
    table.sample(frac=1, random_state=0).to_csv(tmp_path / "sales.csv", index=False)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/regression.md").read_text(), re.S)[1], {})

    chosen = FAST | {"data.label": "sales", "split.time": "day"}
    build(tmp_path, chosen | {"data.path": "sales.csv"})
    assert "Repeating the last value beats" in report(tmp_path)
    last = json.loads((tmp_path / "reports/summary.json").read_text())["findings"]["last_value"]
    assert last["mae"] == pytest.approx(table.sales.diff().abs()[-100:].mean())
    build(tmp_path, chosen | {"data.path": "lagged.csv"})
    assert "Repeating the last value beats" not in report(tmp_path)
