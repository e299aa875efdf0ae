"""What the report says, and how it looks."""

import html
import re
import shutil
import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure
from matplotlib.style import context
from support import (
    QUICK,
    SHARED,
    blobs,
    build,
    metrics,
    needs_shared,
    on,
    report,
    run_stages,
    stored_maps,
    table_of,
    write_csv,
)

from separatrix import load
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Comparison, Interval
from separatrix.records.maps import Regions
from separatrix.render import maps
from separatrix.render.style import class_colours, png, report_style
from separatrix.render.verdict import curve_helps

ODD_CLASSES = ["<b>", "a|b", "$x$", "_hidden", "猫と犬", "</script>", "=1+1"]
ODD_COLUMN = "$\\bad{ <i>*幅*</i>"


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A workspace whose names try every markup, with an identifier, a category and an empty cell."""
    root, rng, y = tmp_path_factory.mktemp("odd"), np.random.default_rng(0), np.arange(210) % 7
    columns = {
        "person": [f"SECRET{i}" for i in range(210)],
        ODD_COLUMN: ["", *(y + rng.normal(0, 0.2, 210)).round(3)[1:]],
        "_kind": rng.choice(["<img src=x onerror=alert(1)>", "$5"], 210),
        "label": np.take(ODD_CLASSES, y),
    }
    build(
        root,
        QUICK
        | {
            "data.path": write_csv(root / "t.csv", columns),
            "boundary.resolution": 201,
            "report.row_values": True,
        },
    )
    return root


def test_default_circles_show_the_lesson(tmp_path):
    found, text = build(tmp_path, {})
    assert 0.4 <= found["perceptron"]["test_accuracy"] <= 0.6
    assert min(found["mlp"]["test_accuracy"], found["svm"]["test_accuracy"]) >= 0.95
    assert found["verdict"] == {"recommended": "svm", "linearly_separable": False}
    assert found["data"] == {"rows": 300, "features": 2, "classes": 2}
    assert (
        text.index("Can a line do it? No.")
        < text.index("map_svm.png")
        < text.index("## Scores")
        < text.index("SHA-256")
    )


@pytest.mark.parametrize(
    ("ends", "answer"),
    [((0.02, 0.04), "Yes."), ((-0.03, 0.005), "No."), ((-0.01, 0.03), "Cannot tell.")],
)
def test_a_curve_does_not_help_when_no_gain_that_matters_is_plausible(ends, answer):
    gain = Comparison(np.mean(ends), Interval(*ends), "better" if ends[0] > 0 else "cannot tell")
    assert curve_helps(gain, 0.01) == answer


def test_one_feature_and_an_unconverged_fit(tmp_path):
    x = np.random.default_rng(0).normal(size=(80, 1))
    found, text = on(tmp_path, x, x[:, 0] > 0, **{"svm.max_steps": 1})
    assert (found["svm"]["converged"], found["svm"]["stop_reason"]) == (False, "out of steps")
    assert (
        "the SVM did not converge (out of steps)" in text and found["verdict"]["linearly_separable"]
    )


def test_noise_with_more_columns_than_rows(tmp_path):
    rng = np.random.default_rng(0)
    found, text = on(
        tmp_path, rng.normal(size=(40, 90)), np.arange(40) % 2, **{"boundary.surface": "plane"}
    )
    assert found["verdict"] == {"recommended": None, "linearly_separable": True}
    assert "accident of having more columns" in text and "always guessing the largest class" in text
    with pytest.raises(ValueError, match="none is recommended"):
        load(tmp_path).model()


def test_an_undefined_score_is_explained(tmp_path):
    x, y = blobs(features=2)
    test = table_of(tmp_path / "test.csv", x[y == 0], y[y == 0])
    assert "ROC AUC is undefined" in on(tmp_path, x, y, **{"data.test": test})[1]


def test_seven_rows_and_a_class_of_one(tmp_path):
    assert (
        on(tmp_path, np.random.default_rng(0).normal(size=(7, 3)), list("aaabbbc"))[0]["data"][
            "classes"
        ]
        == 3
    )


def test_the_low_rank_svm_is_declared(tmp_path):
    assert (
        "low-rank approximation" in on(tmp_path, *blobs(400, 2), **{"svm.max_exact_rows": 100})[1]
    )


def test_an_imbalanced_table_is_judged_by_balanced_accuracy(tmp_path):
    found, text = on(tmp_path, *blobs(1000, 2, weights=[0.95], flip_y=0), **{"svm.C": 0.1})
    assert min(found[name]["test_balanced_accuracy"] for name in MODELS) > 0.8
    assert "aimed at balanced accuracy" in text


@needs_shared
def test_a_real_imbalanced_spreadsheet(tmp_path):
    found, text = build(
        tmp_path,
        QUICK | {"data.path": SHARED / "wild/Default.xlsx", "data.label": "default", "svm.C": 0.1},
    )
    assert min(found[name]["test_balanced_accuracy"] for name in MODELS) > 0.8
    assert "aimed at balanced accuracy" in text


def test_regions_show_only_the_classes_that_meet_there():
    assert len({tuple(colour) for colour in class_colours(100)}) == 100
    winner = np.where(np.arange(400).reshape(20, 20) % 20 < 10, 0, 25)
    ones = np.ones((20, 20))
    regions = {"m": Regions(winner, confidence=ones, lead=ones, score=ones)}
    view = SimpleNamespace(low=[0, 0], high=[1, 1], familiar=ones, regions=regions)
    ax = Figure().subplots()
    maps.regions(
        ax,
        maps.Sheet(view, list(map(str, range(26))), [], []),
        "m",
        False,
    )
    assert len(np.unique(ax.images[0].get_array().reshape(-1, 3), axis=0)) == 2
    assert ax.images[0].get_interpolation() == "nearest"
    assert ax.collections[0].get_paths()[0].vertices[:, 0] == pytest.approx(0.5)


def test_names_appear_as_typed_in_markdown(odd):
    rendered = MarkdownIt("commonmark").enable("table").render(report(odd))
    for name in ODD_CLASSES:
        assert f">{html.escape(name)}</td>" in rendered
    assert html.escape(ODD_COLUMN) in rendered and "\\$x\\$" in report(odd)


def test_figures_can_draw_japanese():
    with context(report_style()), warnings.catch_warnings(action="error"):
        figure = Figure()
        figure.subplots().set_title("猫と犬 $\\bad{$")
        assert png(figure, "title").startswith(b"\x89PNG")


def test_a_left_out_identifier_is_in_no_output(odd):
    outputs = [path for folder in ("reports", "data") for path in (odd / folder).rglob("*.*")]
    assert len(outputs) > 25 and not any(b"SECRET" in path.read_bytes() for path in outputs)
    assert metrics(odd)["svm"]["map_agreement"] >= 0.95


def test_a_users_matplotlib_settings_change_nothing(odd, tmp_path):
    root = shutil.copytree(odd, tmp_path / "copy")
    with context("dark_background"):
        run_stages(root, ["report"])
    assert (root / "reports/report.html").read_bytes() == (odd / "reports/report.html").read_bytes()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_in_a_browser(odd):
    from playwright.sync_api import sync_playwright

    view = stored_maps(odd).map
    problems, requests = [], []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, problems.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto((odd / "reports/report.html").as_uri())
        assert all(name in page.inner_text("main") for name in ODD_CLASSES)

        # The mouse goes to where the first drawn row lies by the stored arrays.
        page.locator("#map_svm").scroll_into_view_if_needed()
        box, (left, bottom, width, height) = (
            page.locator("#map_svm").bounding_box(),
            page.evaluate("data.boxes.map_svm"),
        )
        u, v = (view.points[0] - view.low) / np.subtract(view.high, view.low)
        page.wait_for_timeout(200)
        page.mouse.move(
            box["x"] + box["width"] * (left + u * width),
            box["y"] + box["height"] * (1 - bottom - v * height),
        )
        tip = page.inner_text("#tip")
        row = pd.read_csv(odd / "t.csv").iloc[int(re.match(r"Row (\d+)", tip)[1]) - 1]
        assert (
            f"label: {row.label}" in tip
            and f"{ODD_COLUMN}: {row[ODD_COLUMN]:g}" in tip
            and row["_kind"] in tip
        )
        assert (
            row[ODD_COLUMN] == pytest.approx(view.points[0, 0], abs=0.1)
            and tip.count(" predicts ") == 3
        )

        last = page.get_attribute("#replay img", "src")
        page.locator("#moment").fill("0")
        assert page.get_attribute("#replay img", "src") != last and "step 0" in page.inner_text(
            "#replay"
        )
        page.set_viewport_size({"width": 375, "height": 700})
        page.mouse.move(1, 1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert not problems and [url for url in requests if not url.startswith("data:")] == [page.url]
