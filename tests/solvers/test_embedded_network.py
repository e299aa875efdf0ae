"""The parts of the default network, each against a plainer account of it."""

import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import log_softmax

from separatrix.models.mlp.fitted import Ensemble
from separatrix.solvers.network import embedded, muon, ramps
from separatrix.solvers.network.batches import Table, minibatches
from separatrix.solvers.network.losses import cross_entropy


def mixed(rows=300):
    """A number, a category of 12 levels, a flag, a number of three values, a category of 3."""
    rng = np.random.default_rng(0)
    columns = [
        rng.normal(size=(rows, 1)),
        np.eye(12)[rng.integers(12, size=rows)],
        rng.integers(2, size=(rows, 1)),
        rng.integers(3, size=(rows, 1)),
        np.eye(3)[rng.integers(3, size=rows)],
    ]
    return np.hstack(columns).astype(np.float32)


def test_mixed_ramps_are_linear_interpolation_that_is_level_beyond_the_ends():
    rng = np.random.default_rng(0)
    x, rises = rng.normal(size=(1001, 1)), rng.normal(size=8)
    new = np.linspace(-5, 5, 101)
    found = rises @ ramps.heights(ramps.cut(x, 8, float), new[:, None])[0]
    expected = np.interp(new, np.quantile(x, np.linspace(0, 1, 9)), np.append(0, rises.cumsum()))
    assert found - found[0] == pytest.approx(expected)


def test_a_mostly_zero_column_spends_its_pieces_on_the_other_values():
    x = np.append(np.zeros(950), np.arange(1, 51))[:, None]
    (starts,) = ramps.cut(x, 10, float).starts
    assert len(starts) == 10 and np.diff(starts).max() <= 6


def test_numbers_and_wide_categories_are_told_from_the_rows():
    wiring = embedded.wire(mixed(), pieces=8, category_size=4, dtype=np.float32)
    assert wiring.ramps.inputs.tolist() == [0, 14]
    assert np.count_nonzero(wiring.ramps.slopes, axis=1).tolist() == [8, 2]
    assert wiring.levels.tolist() == list(range(1, 13))
    assert wiring.direct.tolist() == [0, *range(13, 18)]


@pytest.mark.parametrize(("pieces", "category_size"), [(8, 4), (0, 4), (8, 0), (0, 0)])
def test_the_saved_average_scores_as_the_networks_did_in_training(pieces, category_size):
    x, rng = mixed(), np.random.default_rng(1)
    wiring = embedded.wire(x, pieces, category_size, np.float32)
    members, expected = [], []
    for _ in range(3):
        weights = embedded.first_weights(wiring, [6, 5], np.zeros(4), rng)
        weights = weights._replace(
            scales=rng.normal(size=weights.scales.shape),
            number_scales=rng.normal(size=weights.number_scales.shape),
        )
        expected.append(embedded.outputs(weights, wiring, jnp.array(x), "tanh"))
        members.append(Ensemble.of_one(wiring.ramps, *embedded.flattened(weights, wiring), "tanh"))
    assert Ensemble.joined(members).scores(x) == pytest.approx(np.mean(expected, axis=0), abs=1e-5)


@pytest.mark.parametrize("shape", [(7, 20), (20, 7)])
@pytest.mark.parametrize("size", [1.0, 1e-20])
def test_an_evened_step_keeps_the_singular_vectors_and_narrows_the_values(shape, size):
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    step = np.asarray(muon.evened(jnp.array(size * left * np.geomspace(1, 0.05, 7) @ right)))
    core = left.T @ step @ right.T
    values = np.diag(core)
    assert core == pytest.approx(np.diag(values), abs=1e-4)
    assert 0 < values.max() < 3 * values.min()
    assert np.sqrt(np.mean(step**2)) == pytest.approx(muon.STEP_SIZE, rel=1e-4)


def test_a_zero_gradient_gives_a_zero_step():
    assert not np.asarray(muon.evened(jnp.zeros((3, 5)))).any()


def test_cross_entropy_is_scipys():
    outputs, y = np.random.default_rng(0).normal(size=(9, 3)) * 50, np.arange(9) % 3
    losses, right = cross_entropy(jnp.array(outputs), jnp.array(y))
    assert losses == pytest.approx(-log_softmax(outputs, axis=1)[np.arange(9), y], abs=1e-4)
    assert right.tolist() == (outputs.argmax(axis=1) == y).tolist()


def squared_error(outputs, y):
    losses = (outputs[:, 0] - y) ** 2
    return losses, losses


def regression_run(x, y):
    rng = np.random.default_rng(0)
    wiring = embedded.wire(x, 16, 4, np.float32)
    return muon.Run(
        embedded.first_weights(wiring, [16], np.zeros(1), rng),
        wiring,
        Table(x, y, np.ones_like(y)),
        minibatches(np.arange(len(x)), 64, rng),
        muon.Pace(np.float32(0.02), np.float32(0.3)),
        "relu",
        squared_error,
    )


def test_a_run_takes_any_loss_and_ends_the_same_however_often_it_is_stopped():
    x = mixed()
    y = np.abs(x[:, 0]) + x[:, 1]
    stopped, straight = regression_run(x, y), regression_run(x, y)
    for stop in (7, 100, 130):
        stopped.advance(stop)
    fitted = [
        np.asarray(embedded.outputs(run.advance(250).average, run.wiring, jnp.array(x), "relu"))
        for run in (stopped, straight)
    ]
    assert np.array_equal(*fitted)
    assert np.mean((fitted[0][:, 0] - y) ** 2) < 0.02 * y.var()
