"""The GPU's way of solving: interpreted and lowered on a CPU, and run wherever there is a GPU."""

from importlib.util import find_spec

import jax
import numpy as np
import pytest
from sklearn.svm import SVC
from support import blobs

from separatrix import SVM
from separatrix.models.svm.kernel_fit import exceeded_limit
from separatrix.models.svm.settings import SvmSettings
from separatrix.solvers import runtime
from separatrix.solvers.kernel import dual, gpu_steps, placement, smo, steps
from separatrix.solvers.kernel.kernels import Kernel

needs_triton = pytest.mark.skipif(
    not find_spec("jax.experimental.pallas.triton"), reason="this JAX has no Triton back end"
)


@pytest.fixture
def pretend_gpu(monkeypatch):
    monkeypatch.setattr(runtime, "gpu", lambda: jax.devices("cpu")[0])
    monkeypatch.setattr(placement, "GPU_FROM", 3000)


def noisy_block(dtype, rows=128):
    x, y = blobs(rows, flip_y=0.2)
    sign = 2.0 * y - 1
    variables = smo.Variables(0 * sign, sign, np.minimum(5 * sign, 0), np.maximum(5 * sign, 0))
    return Kernel(0.2).matrix(x, x).astype(dtype), variables


def assert_as_libsvm(rows):
    x, y = blobs(rows, flip_y=0.1)
    ours, theirs = (kind(C=3.0, gamma=0.2).fit(x, y) for kind in (SVM, SVC))
    assert ours.converged_
    np.testing.assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=0.02)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_kernel_takes_the_steps_that_a_cpu_does(dtype):
    solve = runtime.compiled("stepper")(smo.solve_block)
    on_cpu, in_kernel = (
        solve(*noisy_block(dtype), 1e-3, 1000, stepper)
        for stepper in (steps.on_cpu, gpu_steps.interpreted)
    )
    assert on_cpu[2] == in_kernel[2] > 50
    np.testing.assert_allclose(in_kernel[0], on_cpu[0], atol=1e-3)


@needs_triton
def test_a_whole_fit_in_the_gpus_pieces_is_libsvms(pretend_gpu, monkeypatch):
    launches = []

    def counted(gram, block):
        launches.append(len(gram))
        return gpu_steps.interpreted(gram, block)

    monkeypatch.setattr(gpu_steps, "on_gpu", counted)
    assert_as_libsvm(3000)
    assert launches


@needs_triton
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_rounds_lower_to_triton(pretend_gpu, dtype):
    rounds = jax.jit(dual._run_rounds.__wrapped__, static_argnames="placement")
    with jax.enable_x64(True):
        x, variables = np.zeros((4096, 5), dtype), np.zeros((4096, 4))
        traced = rounds.trace(Kernel(0.1), x, 4096, variables, 1e-3, 99, placement.best_for(4096))
        assert "triton" in traced.lower(lowering_platforms=("cuda",)).as_text()


@needs_triton
def test_a_gpu_that_fails_leaves_the_fit_to_the_cpu(pretend_gpu, monkeypatch):
    def failing(gram, block):
        raise jax.errors.JaxRuntimeError("RESOURCE_EXHAUSTED")

    monkeypatch.setattr(gpu_steps, "on_gpu", failing)
    with pytest.warns(UserWarning, match="uses the CPU: RESOURCE_EXHAUSTED"):
        assert_as_libsvm(3000)


@needs_triton
def test_small_work_stays_on_the_cpu_and_more_rows_are_exact(pretend_gpu, monkeypatch):
    assert placement.best_for(2048).gpu is None and placement.best_for(4096).gpu
    assert [exceeded_limit(rows, SvmSettings()) for rows in (200_000, 600_000)] == [None, 500_000]
    monkeypatch.setattr(runtime, "gpu", lambda: None)
    assert exceeded_limit(200_000, SvmSettings()) == 100_000


@pytest.mark.filterwarnings("error:The GPU failed")
def test_a_real_gpu_agrees_with_libsvm():
    if not placement.solving_gpu():
        pytest.skip("there is no GPU")
    assert_as_libsvm(10_000)
