"""What the maps show."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from support import (
    QUICK,
    RAW,
    blobs,
    build,
    lay_out,
    on,
    prepared,
    run_stages,
    stored_maps,
    table_of,
    trained,
)

from separatrix import load
from separatrix.boundary.answers import answers, fidelity
from separatrix.boundary.choice import choose_surfaces
from separatrix.boundary.grid import Window
from separatrix.boundary.learned import learn
from separatrix.boundary.surfaces import planes
from separatrix.models.catalogue import MODELS
from separatrix.models.common.classifier import Classifier
from separatrix.models.perceptron.fitted import Planes
from separatrix.records.features import Feature


def test_each_pixel_is_the_saved_models_answer_in_the_tables_units(tmp_path):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(0, 1e6, 200), rng.uniform(20, 80, 200)])
    on(tmp_path, x, x[:, 0] / 1e6 + x[:, 1] / 80 > 1.1)
    view = stored_maps(tmp_path).map["svm"]
    low, high = view.low, view.high
    assert low == pytest.approx(x.min(axis=0) - 0.08 * np.ptp(x, axis=0))
    across, up = np.meshgrid(*np.linspace(low, high, 61).T)
    for name in MODELS:
        said = load(tmp_path).predict(pd.DataFrame({"x0": across.ravel(), "x1": up.ravel()}), name)
        winner = stored_maps(tmp_path).map[name].regions.winner
        assert np.array_equal(said.prediction == "True", winner.ravel())


def test_a_class_apart_only_in_the_third_column_appears(tmp_path):
    y = np.arange(200) % 4
    x = np.array([[0, 0, 0], [6, 0, 0], [0, 6, 0], [0, 0, 6]])[y] + np.random.default_rng(0).normal(
        size=(200, 3)
    )
    _, text = on(tmp_path, x, y)
    assert set(stored_maps(tmp_path).map["svm"].regions.winner.ravel()) == {0, 1, 2, 3}
    assert re.search("A (flat plane|learned surface)", text)


def test_rounding_does_not_mirror_a_plane():
    rng = np.random.default_rng(0)
    x, features = rng.normal(size=(200, 4)), [Feature(name, name, "number") for name in "abcd"]
    logits = np.column_stack([x[:, 1], -x[:, 1]])
    first, *others = (
        planes(features, x, [logits + 1e-7 * rng.normal(size=logits.shape)])[1].place(x)
        for _ in range(10)
    )
    assert all(np.allclose(first, other, atol=1e-4) for other in others)


def test_digits_are_mapped_faithfully(tmp_path):
    found, text = on(
        tmp_path, *load_digits(return_X_y=True), **{"svm.gamma": 0.01, "boundary.resolution": 201}
    )
    assert min(found[name]["map_agreement"] for name in MODELS) >= 0.97
    assert max(found[name]["map_error"] for name in MODELS) <= 0.03
    assert "bends straight boundaries" in text and "confuses most: '" in text
    assert "A sample of 1,000 of the 1,797 rows" in text
    assert (tmp_path / "reports/report.html").stat().st_size < 3e6


def test_doubtful_rows_lie_on_doubtful_pixels(tmp_path):
    x, y = blobs(1500, 20, 4, class_sep=0.8)
    chosen = {"svm.gamma": 0.02, "boundary.surface": "learned", "boundary.resolution": 101}
    found, text = on(tmp_path, x, y, **chosen)
    maps = stored_maps(tmp_path)
    held = maps.rows.held
    table = pd.DataFrame(x[maps.rows.number[held] - 1], columns=[f"x{i}" for i in range(20)])
    for name, view in maps.map.items():
        sure = load(tmp_path).predict(table, name).filter(regex="^p_").max(axis=1).to_numpy()
        pixels = Window.of(view).pixels(view.points[held])[0]
        there = view.regions.probability.ravel()[pixels]
        doubtful = sure < 0.7
        assert doubtful.sum() >= 10 and there[doubtful].max() < 0.8
        assert found[name]["map_error"] == pytest.approx(np.abs(sure - there).mean(), abs=1e-4)
        assert found[name]["map_error"] <= 0.03 and f"{found[name]['map_error']:.3f} |" in text


def test_the_encoder_alone_puts_rows_close_to_where_they_settle(tmp_path):
    dataset = prepared(table_of(tmp_path / "t.csv", *blobs(1500, 20, 4, class_sep=0.8)))
    model, x = trained("perceptron", dataset, perceptron={"C": 1}).model, dataset.test.x
    (surface,) = learn(dataset.features, dataset.train.x, [model], seed=0)
    found = fidelity(answers(model, x), answers(model, surface.inputs(surface.place(x))))
    assert found.agreement > 0.85 and found.error < 0.08


def test_a_plane_that_hides_doubt_has_a_large_map_error(tmp_path):
    x = np.random.default_rng(0).normal(size=(600, 5))
    y = (x**2).sum(axis=1) > 4.35
    found, _ = on(tmp_path, x, y, **{"svm.gamma": 0.1, "boundary.surface": "plane"})
    assert found["svm"]["map_error"] > 0.1


def test_penguins_with_a_named_slice(tmp_path):
    chosen = {
        "data.path": RAW / "penguins.csv",
        "data.label": "species",
        "boundary.slice": ["island", "body_mass_g"],
    }
    found, text = build(tmp_path, chosen)
    assert (
        min(found[name][key] for name in MODELS for key in ("test_accuracy", "map_agreement"))
        >= 0.95
    )
    assert "A slice through island and body_mass_g" in text
    assert list(stored_maps(tmp_path).slice["svm"].facts.axes[0].levels) == [
        "Biscoe",
        "Dream",
        "Torgersen",
    ]


def test_an_unknown_slice_column_is_named(tmp_path):
    with pytest.raises(
        SystemExit, match=r"boundary.slice is \['Input_A', 'B'\]; allowed: two of 'Input_A'"
    ):
        run_stages(lay_out(tmp_path, QUICK | {"boundary.slice": ["Input_A", "B"]}))


def test_a_plane_through_a_wide_tables_few_rows_is_not_taken_for_true():
    """A plane fitted on 60 rows can hold them all, and yet miss the one column that matters."""
    x = np.random.default_rng(0).normal(size=(60, 3000))
    features = [Feature(f"x{i}", f"x{i}", "number") for i in range(3000)]

    def surface_for(weights):
        model = Classifier.plain(Planes(weights[:, None], np.zeros(1), False), 2)
        return choose_surfaces(features, x, {"model": model}, "auto", seed=0)[0].surface.kind

    assert surface_for(np.eye(1, 3000)[0]) == "learned"
    assert surface_for(np.resize([1, -1], 60) @ x / 300) == "plane"


@pytest.mark.parametrize(("work", "side"), [(5e10, 201), (1, 81)])
def test_only_a_costly_map_gets_fewer_pixels(tmp_path, monkeypatch, work, side):
    monkeypatch.setattr("separatrix.boundary.view.VIEW_WORK", work)
    on(tmp_path, *blobs(200, 2), **{"boundary.resolution": "auto"})
    assert stored_maps(tmp_path).map["svm"].regions.winner.shape == (side, side)
