import numpy as np
import pytest
from jax import numpy as jnp

from separatrix.solvers import products


@pytest.fixture(autouse=True, params=[False, True], ids=["plain", "rewritten"])
def form(request, monkeypatch):
    monkeypatch.setattr(products, "SCALAR_LOOPS", request.param)


def counting(*shape):
    return jnp.arange(1.0, 1 + np.prod(shape)).reshape(shape)


@pytest.mark.parametrize("left", [(4,), (1, 4), (3, 4)])
@pytest.mark.parametrize("right", [(4,), (1, 4), (5, 4)])
def test_row_products(left, right):
    left, right = counting(*left), counting(*right)
    np.testing.assert_array_equal(products.row_products(left, right), left @ right.T, strict=True)


@pytest.mark.parametrize("weights", [(4,), (1, 4), (3, 4)])
def test_weighted_rows(weights):
    weights, matrix = counting(*weights), counting(4, 5)
    np.testing.assert_array_equal(
        products.weighted_rows(weights, matrix), weights @ matrix, strict=True
    )
