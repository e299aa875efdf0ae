"""The default network, from a table to its saved model."""

import sys

import numpy as np
import pytest
from sklearn.datasets import make_circles
from support import RAW, blobs, prepared, sh, table_of, trained, write_csv

from separatrix import MLP
from separatrix.records import store

SMALL = {"hidden": [32], "weight_decay": 0.3}


def accuracy(result, dataset):
    return np.mean(result.model.predict(dataset.test.x) == dataset.test.y)


def shape(name, rng):
    if name == "circles":
        return make_circles(600, noise=0.08, factor=0.5, random_state=rng.integers(1000))
    if name == "checkerboard":
        x = rng.uniform(0, 4, (1000, 2))
        return x, np.floor(x).sum(axis=1).astype(int) % 2
    y, angle = np.arange(800) % 2, rng.uniform(1, 5 * np.pi, 800)
    turned = angle * np.exp(1j * (angle + np.pi * y))
    return np.column_stack([turned.real, turned.imag]) + rng.normal(0, 0.2, (800, 2)), y


@pytest.mark.parametrize("name", ["circles", "checkerboard", "spirals"])
@pytest.mark.parametrize("seed", range(3))
def test_curved_shapes_are_learned_on_every_seed(tmp_path, name, seed):
    path = table_of(tmp_path / "t.csv", *shape(name, np.random.default_rng(seed)))
    dataset = prepared(path, seed=seed)
    assert accuracy(trained("mlp", dataset, seed=seed, search={"repeats": 1}), dataset) >= 0.95


def test_embeddings_find_thresholds_that_a_plain_network_blurs(tmp_path):
    x = np.random.default_rng(0).uniform(0, 12, (2400, 6))
    path = table_of(tmp_path / "t.csv", x, x[:, 0].astype(int) % 2 & (x[:, 1] > 3))
    dataset = prepared(path, split={"test_fraction": 0.6})
    plain, either = (
        trained("mlp", dataset, mlp=SMALL | {"embedding": pieces}, search={"repeats": 1})
        for pieces in (0, "auto")
    )
    assert either.search.choice["embedding"] == 32
    assert 1 - accuracy(either, dataset) < min(0.05, (1 - accuracy(plain, dataset)) / 2)


def test_a_category_of_many_levels_is_learned_through_its_embedding(tmp_path):
    rng = np.random.default_rng(0)
    level, number = rng.integers(60, size=2500), rng.normal(size=2500)
    columns = {"shop": [f"s{i}" for i in level], "x": number, "label": (level % 2) ^ (number > 0)}
    dataset = prepared(write_csv(tmp_path / "t.csv", columns))
    assert accuracy(trained("mlp", dataset, mlp=SMALL | {"embedding": 0}), dataset) > 0.95


def test_the_model_is_the_folds_networks_stopped_together_and_replays():
    dataset = prepared(RAW / "moons.csv")
    result = trained("mlp", dataset, mlp=SMALL, search={"folds": 3, "repeats": 1})
    steps = [frame.step for frame in result.frames]
    assert result.search.fit.networks == len(result.model.scorer.embeddings) == 3
    assert len(steps) > 3 and steps == sorted(set(steps))
    assert steps[-1] == result.search.choice["steps"] == result.curve.step[-1]
    assert result.frames[-1].scorer is result.model.scorer
    assert result.curve.loss[-1] < result.curve.loss[0] / 2


def test_noise_is_stopped_early_and_not_learned_by_heart(tmp_path):
    rng = np.random.default_rng(0)
    path = table_of(tmp_path / "t.csv", rng.normal(size=(500, 8)), rng.integers(2, size=500))
    dataset = prepared(path)
    result = trained("mlp", dataset, mlp=SMALL, search={"repeats": 1})
    assert result.search.score == pytest.approx(np.log(2), abs=0.02)
    assert np.abs(result.model.probabilities(dataset.test.x) - 0.5).mean() < 0.1


def test_forward_folds_are_refitted_so_that_the_latest_rows_count(tmp_path):
    """The third class is only among the training rows that no fold trains on."""
    day = np.arange(900)
    y = np.where(day < 620, day % 2, day % 3)
    x = y + np.random.default_rng(0).normal(0, 0.1, 900)
    path = write_csv(tmp_path / "t.csv", {"day": day, "x": x, "label": y})
    dataset = prepared(path, split={"time": "day"})
    result = trained("mlp", dataset, mlp=SMALL | {"embedding": 0, "epochs": 100})
    assert np.mean(result.model.scores(dataset.test.x).argmax(axis=1) == dataset.test.y) > 0.95


def test_a_sampled_search_is_refitted_for_more_steps_and_average_can_be_turned_off(tmp_path):
    dataset = prepared(table_of(tmp_path / "t.csv", *blobs(1500)))
    search = trained("mlp", dataset, mlp=SMALL, search={"max_rows": 400, "repeats": 1}).search
    assert search.fit.steps > 3 * search.choice["steps"] and search.fit.networks > 1
    single = trained("mlp", dataset, mlp=SMALL | {"average": False, "embedding": 0})
    assert single.search.fit.networks == 1


def test_the_step_limit_is_reported():
    search = trained("mlp", prepared(RAW / "moons.csv"), mlp=SMALL | {"max_steps": 1}).search
    assert (search.fit.steps, search.status) == (1, "out of steps")


def test_a_saved_average_predicts_without_jax(tmp_path):
    dataset = prepared(RAW / "moons.csv")
    result = trained("mlp", dataset, mlp=SMALL | {"embedding": 8}, search={"repeats": 1})
    store.save(tmp_path / store.model_path("mlp"), result)
    script = f"""
import sys, pathlib, numpy as np
from separatrix.models.common.trained import Stored
from separatrix.models.saved import load_model
model = load_model(pathlib.Path(), "mlp", Stored, "{result.fingerprint}").model
print(model.probabilities(np.ones((1, 2)))[0, 0], "jax" in sys.modules)
"""
    probability, with_jax = sh(tmp_path, sys.executable, "-c", script).stdout.split()
    assert float(probability) == result.model.probabilities(np.ones((1, 2)))[0, 0]
    assert with_jax == "False"


def test_a_large_job_in_float32_agrees_with_float64():
    x, y = blobs()
    scorer = MLP((64,), solver="muon", epochs=30).fit(x, y).model_.scorer
    many = np.tile(x, (200, 1))
    quick, exact = scorer.scores(many), scorer.scores(many, exact=True)
    assert quick == pytest.approx(exact, abs=1e-4) and not np.array_equal(quick, exact)


def test_the_estimator_is_plain_unless_asked_for_the_pipelines_network():
    x, y = make_circles(400, noise=0.08, factor=0.5, random_state=0)
    plain = MLP(hidden=(100,)).fit(x, y).model_.scorer
    assert [weights.shape for weights, _ in plain.layers] == [(2, 100), (100, 2)]
    averaged = MLP((32,), solver="muon", embedding=8).fit(x[:300], y[:300])
    assert averaged.facts_["networks"] == 5 and averaged.converged_
    assert averaged.score(x[300:], y[300:]) > 0.95
    with pytest.raises(ValueError, match="embedding has several values"):
        MLP(solver="muon", embedding=[0, 8]).fit(x, y)
