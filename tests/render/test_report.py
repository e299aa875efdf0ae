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
    table_of,
    write_csv,
)

from separatrix import load
from separatrix.models.catalogue import MODELS
from separatrix.records import store
from separatrix.records.findings import Comparison, Interval
from separatrix.records.maps import Regions
from separatrix.render import map_regions
from separatrix.render.class_answers import curve_helps
from separatrix.render.drawing import draw
from separatrix.render.sheet import Sheet
from separatrix.render.style import class_colours, report_style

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
    assert "compared by balanced accuracy" in text
    answer = re.search(r"How good is it\?.*", text)[0]
    rows = pd.read_csv(tmp_path / store.TEST_PREDICTIONS)
    alarms = rows[rows[f"{found['verdict']['recommended']}_prediction"] == 1]
    caught = (alarms.actual == 1).sum()
    assert f"catches {caught} of {(rows.actual == 1).sum()}; " in answer
    assert f"{len(alarms) - caught} of its {len(alarms)} alarms" in answer.replace(
        "none of", "0 of"
    )
    assert "always guessing" not in answer


def test_the_verdict_names_columns_and_directions_and_no_term_of_statistics(tmp_path):
    rng = np.random.default_rng(0)
    debt, heat, town = rng.normal(size=600), rng.normal(size=600), rng.choice(["Ely", "Rye"], 600)
    fails = debt + 1.5 * (town == "Rye") + heat**2 > 1.6
    columns = {"idle": rng.normal(size=600), "debt": debt, "heat": heat, "town": town}
    path = write_csv(tmp_path / "t.csv", columns | {"label": np.where(fails, "fails", "holds")})
    _, text = build(tmp_path, QUICK | {"data.path": path, "boundary.surface": "plane"})
    verdict = text.partition("## Verdict")[2].partition("\n## ")[0]
    assert "'debt': higher values point to 'fails', lower to 'holds'" in verdict
    assert "'heat': middling values point to 'holds', either extreme to 'fails'" in verdict
    assert re.search("'town': .*'Rye' (points )?to 'fails'", verdict) and "idle" not in verdict
    assert not re.search("accuracy|cross-valid|interval|fold|convex|recall|precision", verdict)
    assert verdict.count(".png") == 1 and text.index("slice_svm.png") < text.index("map_svm.png")

    rows = pd.read_csv(tmp_path / store.TEST_PREDICTIONS)
    disputed = (rows[[f"{name}_prediction" for name in MODELS]].nunique(axis=1) > 1).sum()
    assert f"The models disagree on {disputed} of {len(rows)} test rows" in text


def test_a_perceptron_of_degree_2_is_not_passed_off_as_a_line(tmp_path):
    _, text = build(tmp_path, QUICK | {"perceptron.degree": 2, "perceptron.C": 100})
    assert "Use the perceptron with squares and products of the columns." in text
    assert "a curve, not a straight line" in text and "Can a line do it? No." in text


@needs_shared
def test_a_real_imbalanced_spreadsheet(tmp_path):
    found, text = build(
        tmp_path,
        QUICK | {"data.path": SHARED / "wild/Default.xlsx", "data.label": "default", "svm.C": 0.1},
    )
    assert min(found[name]["test_balanced_accuracy"] for name in MODELS) > 0.8
    assert "compared by balanced accuracy" in text


def striped(winner, classes):
    """A sheet with these regions and no rows."""
    ones = np.ones(winner.shape)
    regions = Regions(winner, probability=ones, confidence=ones, lead=ones, score=ones)
    view = SimpleNamespace(
        low=[0, 0], high=[1, 1], familiar=ones, regions=regions, points=np.zeros((0, 2))
    )
    return Sheet(view, [f"class {c}" for c in range(classes)], [], [])


def test_regions_show_only_the_classes_that_meet_there():
    assert len({tuple(colour) for colour in class_colours(100)}) == 100
    ax = Figure().subplots()
    map_regions.regions(ax, striped(np.tile(np.repeat([0, 25], 10), (20, 1)), 26), False)
    assert len(np.unique(ax.images[0].get_array().reshape(-1, 4), axis=0)) == 2
    assert ax.images[0].get_interpolation() == "nearest"
    assert ax.collections[0].get_paths()[0].vertices[:, 0] == pytest.approx(0.5)


def test_every_class_is_named_however_small_and_crowded_its_region():
    winner = np.zeros((201, 201), int)
    winner[100, 100:109] = np.arange(1, 10)
    ax = Figure().subplots()
    map_regions.regions(ax, striped(winner, 10), False)
    assert sorted(text.get_text() for text in ax.texts) == [f"class {c}" for c in range(10)]
    assert len({text.get_position() for text in ax.texts}) == 10


def test_names_appear_as_typed_in_markdown(odd):
    rendered = MarkdownIt("commonmark").enable("table").render(report(odd))
    for name in ODD_CLASSES:
        assert f">{html.escape(name)}</td>" in rendered
    assert html.escape(ODD_COLUMN) in rendered and "\\$x\\$" in report(odd)


def test_figures_can_draw_japanese():
    with context(report_style()), warnings.catch_warnings(action="error"):
        figure = Figure()
        figure.subplots().set_title("猫と犬 $\\bad{$")
        assert draw(figure, "title").png.startswith(b"\x89PNG")


def test_a_left_out_identifier_is_in_no_output(odd):
    outputs = [path for folder in ("reports", "data") for path in (odd / folder).rglob("*.*")]
    assert len(outputs) > 25 and not any(b"SECRET" in path.read_bytes() for path in outputs)
    assert metrics(odd)["svm"]["map_agreement"] >= 0.95


def test_a_users_matplotlib_settings_change_nothing(odd, tmp_path):
    root = shutil.copytree(odd, tmp_path / "copy")
    with context("dark_background"):
        run_stages(root, ["report"])
    assert (root / "reports/report.html").read_bytes() == (odd / "reports/report.html").read_bytes()
