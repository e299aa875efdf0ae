"""What fits do to the process that they run in."""

import sys

import pytest
from support import blobs, sh

from separatrix import MLP


@pytest.mark.parametrize("hidden", [(10_000, 10_000), (4,) * 500])
def test_an_absurd_network_is_refused(hidden):
    with pytest.raises(ValueError, match=r"mlp\.hidden makes"):
        MLP(hidden).fit(*blobs())


def test_a_fit_in_a_forked_worker_says_what_to_do(tmp_path):
    script = """
import multiprocessing, warnings
from separatrix import Perceptron
def fit():
    Perceptron().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
fit()
with warnings.catch_warnings(action="ignore"), multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        pool.apply_async(fit).get(60)
    except RuntimeError as error:
        print(error)
"""
    assert 'get_context("spawn")' in sh(tmp_path, sys.executable, "-c", script).stdout


def test_compiled_programs_are_let_go(tmp_path):
    script = """
import jax.extend, numpy as np
from separatrix.solvers import runtime
runtime.MAX_PROGRAMS = 5
total = runtime.compiled()(lambda x: x.sum())
assert [total(np.ones(size)) for size in range(1, 24)] == list(range(1, 24))
print(len(jax.extend.backend.get_backend().live_executables()))
"""
    assert 0 < int(sh(tmp_path, sys.executable, "-c", script).stdout) <= 5
