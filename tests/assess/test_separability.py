import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from separatrix.assess.hulls import Overlap, overlaps, prove
from separatrix.assess.separability import separability
from separatrix.records.dataset import Part
from separatrix.records.features import Feature
from separatrix.records.findings import Separable

SEEDS = st.integers(0, 10**6)


def numbers(count, **options):
    return [Feature(f"x{i}", f"x{i}", "number", **options) for i in range(count)]


@given(SEEDS, st.integers(1, 6), st.sampled_from([0, 0.02, 1]), st.booleans())
def test_separability_agrees_with_a_plain_linear_program(seed, width, noise, lattice):
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 3, (60, width)).astype(float) if lattice else rng.normal(size=(60, width))
    height = x @ rng.normal(size=width) + noise * rng.normal(size=60)
    sign = np.where(height > height.mean(), 1.0, -1.0)
    signed = sign[:, None] * np.column_stack([x, np.ones(60)])
    feasible = optimize.linprog(
        np.zeros(width + 1), -signed, -np.ones(60), bounds=(None, None)
    ).success
    proof = prove(x, sign)
    if feasible:
        assert (signed @ proof > 0).all()
    else:
        sides = sign[proof.rows] > 0
        first, second = (
            np.average(x[proof.rows[s]], axis=0, weights=proof.weights[s]) for s in (sides, ~sides)
        )
        assert first == pytest.approx(second, abs=1e-8) and (proof.weights > 0).all()


def test_one_bad_row_among_many_is_found():
    x = np.random.default_rng(0).normal(size=(200_000, 4))
    sign = np.sign(x[:, 0] + x[:, 1])
    assert (sign * (np.column_stack([x, np.ones(len(x))]) @ prove(x, sign)) > 0).all()
    x[777], sign[777] = 0.5, -1
    assert 777 in prove(x, sign).rows


def test_a_false_proof_is_rejected():
    x, sign = np.array([[0.0], [2.0], [1.0]]), np.array([1, 1, -1])
    assert overlaps(Overlap(np.arange(3), np.array([0.5, 0.5, 1])), x, sign)
    assert not overlaps(Overlap(np.arange(3), np.array([0.501, 0.499, 1])), x, sign)


def test_separability_is_about_the_tables_own_units():
    # Straight in the table's units, and not once the far rows are squashed.
    raw = np.array([[a, 2 * a + side] for a in (0, 3, 6, 20, 90) for side in (-0.1, 0.1)])
    features = numbers(2, squash=True)
    x, y = (
        np.column_stack([f.encode(raw[:, i])[0] for i, f in enumerate(features)]),
        np.arange(10) % 2,
    )
    assert isinstance(prove(x, 2.0 * y - 1), Overlap)
    assert isinstance(separability(Part(x, y, y, y, {}), features, np.zeros((2, 2)))[0], Separable)
