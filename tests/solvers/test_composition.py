"""Each solver's core is an ordinary JAX function: `jit(vmap(core))` solves a stack of problems."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from separatrix.solvers.kernel import small_duals, smo
from separatrix.solvers.kernel.kernels import Kernel
from separatrix.solvers.kernel.placement import Placement
from separatrix.solvers.linear import interior, log_loss
from separatrix.solvers.network import adam
from separatrix.solvers.network.batches import Table
from separatrix.solvers.network.layers import glorot
from separatrix.solvers.textbook import descent, hinge

ROWS = 256
COSTS = [0.1, 0.5, 2.0]


# Made afresh for each use: JAX keeps the type it first gave an array, even if x64 is turned on later.
def labels():
    return np.arange(ROWS, dtype=np.int32) % 2


def signs():
    return 2.0 * labels() - 1


def shares():
    return np.full(ROWS, 1 / ROWS)


def tables():
    return np.random.default_rng(0).normal(size=(len(COSTS), ROWS, 3)) + 0.6 * signs()[:, None]


def signed_rows(x):
    return signs()[:, None] * jnp.column_stack([x, jnp.ones(ROWS)])


def box(cost):
    return jnp.minimum(cost * signs(), 0), jnp.maximum(cost * signs(), 0)


def linear_svm(x, cost):
    costs = jnp.full(ROWS, cost)
    best, _ = interior.minimise(signed_rows(x).T, costs, 0.1 * costs, 1e-5, 50)
    return best.objective


def whole_kernel_svm(x, cost):
    gram = Kernel(0.3).matrix(x, x)
    end = small_duals.maximise(gram, jnp.zeros(ROWS), jnp.array(signs()), *box(cost), 1e-4, 10**5)
    return end.beta @ (signs() + end.slope) / 2


def working_set_svm(x, cost):
    start = smo.Variables(jnp.zeros(ROWS), jnp.array(signs()), *box(cost))
    end = smo.run_rounds(Kernel(0.3), x, ROWS, start, 1e-4, 100, 10**5, Placement(block=128))
    return end.beta @ (signs() + end.slope) / 2


def logistic_derivatives(x, scale):
    plane = scale * jnp.arange(12.0).reshape(3, 4) / 12
    return (
        log_loss.gradient_and_scores(plane, x, labels(), shares()),
        log_loss.hessian(plane, x, shares()),
        log_loss.moments(plane, x, shares(), full=True),
    )


def network(x, penalty):
    start = adam.at_rest(glorot([3, 8, 2], np.random.default_rng(0), x.dtype))
    table = Table(x, jnp.array(labels()), jnp.ones(ROWS))
    batches = jnp.arange(ROWS).reshape(8, -1)
    state, scores = adam.train(start, table, batches, 8, jnp.array([0.01, penalty]), "tanh")
    return state.layers, scores


def textbook_perceptron(x, rate):
    truth = np.eye(2)[labels()].T
    return descent.run_stretches(
        descent.perceptron_loss, jnp.zeros((3, 2)), x.T, truth, shares(), rate, jnp.array([0, 5, 5])
    )


def textbook_svm(x, rate):
    w, _ = hinge.run_epochs(signed_rows(x), jnp.ones(ROWS), ROWS, rate / 100, epochs=3)
    return w


@pytest.mark.parametrize("x64", [False, True])
@pytest.mark.parametrize(
    "fit",
    [
        linear_svm,
        whole_kernel_svm,
        working_set_svm,
        logistic_derivatives,
        network,
        textbook_perceptron,
        textbook_svm,
    ],
)
def test_a_stack_of_problems_gets_each_ones_own_answer(fit, x64):
    with jax.enable_x64(x64), jax.numpy_rank_promotion("raise"):
        stacked = jax.jit(jax.vmap(fit))(tables(), np.array(COSTS))
        alone = list(map(jax.jit(fit), tables(), COSTS))
    expected = jax.tree.map(lambda *answers: np.stack(answers), *alone)
    close = partial(np.testing.assert_allclose, rtol=1e-7 if x64 else 1e-4, atol=1e-6)
    jax.tree.map(close, stacked, expected)
    first, *_, last = jax.tree.leaves(stacked)[0]
    assert not np.allclose(first, last)


def test_the_hand_written_derivatives_are_those_of_the_loss():
    def loss(plane):
        _, (value, _) = log_loss.gradient_and_scores(plane, tables()[0], labels(), shares())
        return value

    plane = np.random.default_rng(1).normal(size=(3, 4))
    with jax.enable_x64(True):
        gradient, _ = jax.jit(log_loss.gradient_and_scores)(plane, tables()[0], labels(), shares())
        hessian = jax.jit(log_loss.hessian)(plane, tables()[0], shares())
        np.testing.assert_allclose(gradient, jax.jit(jax.grad(loss))(plane), atol=1e-12)
        by_autodiff = jax.jit(jax.hessian(loss))(plane).reshape(12, 12)
        np.testing.assert_allclose(hessian, by_autodiff, atol=1e-12)
