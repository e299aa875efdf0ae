"""What the maps show."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from support import (
    QUICK,
    RAW,
    build,
    lay_out,
    on,
    run_stages,
    stored_maps,
)

from separatrix import load
from separatrix.boundary.surfaces import planes
from separatrix.models.catalogue import MODELS
from separatrix.records.features import Feature


def test_each_pixel_is_the_saved_models_answer_in_the_tables_units(tmp_path):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(0, 1e6, 200), rng.uniform(20, 80, 200)])
    on(tmp_path, x, x[:, 0] / 1e6 + x[:, 1] / 80 > 1.1)
    view = stored_maps(tmp_path).map
    low, high = view.low, view.high
    assert low == pytest.approx(x.min(axis=0) - 0.08 * np.ptp(x, axis=0))
    across, up = np.meshgrid(*np.linspace(low, high, 61).T)
    for name in MODELS:
        answers = load(tmp_path).predict(
            pd.DataFrame({"x0": across.ravel(), "x1": up.ravel()}), name
        )
        assert np.array_equal(answers.prediction == "True", view.regions[name].winner.ravel())


def test_a_class_apart_only_in_the_third_column_appears(tmp_path):
    y = np.arange(200) % 4
    x = np.array([[0, 0, 0], [6, 0, 0], [0, 6, 0], [0, 0, 6]])[y] + np.random.default_rng(0).normal(
        size=(200, 3)
    )
    _, text = on(tmp_path, x, y)
    assert set(stored_maps(tmp_path).map.regions["svm"].winner.ravel()) == {0, 1, 2, 3}
    assert re.search("a (flat plane|curved surface)", text)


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
    assert min(found[name]["map_agreement"] for name in MODELS) >= 0.95
    assert "bends straight boundaries" in text and "Left to right: 'x" in text
    assert "A sample of 1,000 of the 1,797 rows" in text
    assert (tmp_path / "reports/report.html").stat().st_size < 3e6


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
    assert list(stored_maps(tmp_path).slice.facts.axes[0].levels) == [
        "Biscoe",
        "Dream",
        "Torgersen",
    ]


def test_an_unknown_slice_column_is_named(tmp_path):
    with pytest.raises(
        SystemExit, match=r"boundary.slice is \['Input_A', 'B'\]; allowed: two of 'Input_A'"
    ):
        run_stages(lay_out(tmp_path, QUICK | {"boundary.slice": ["Input_A", "B"]}))
