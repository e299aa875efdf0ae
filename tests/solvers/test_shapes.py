"""The solvers' shape annotations are true, and the forward passes load without JAX."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, get_args, get_origin

import jax
import numpy as np
import pytest

from separatrix import solvers
from separatrix.solvers.kernel import dual, low_rank, matrix_duals, relevance, small_duals
from separatrix.solvers.kernel.kernels import Kernel, natural_gamma
from separatrix.solvers.linear import interior, logistic, ridge, screening
from separatrix.solvers.network import adam, embedded, muon
from separatrix.solvers.network.batches import device_table, minibatches
from separatrix.solvers.network.layers import glorot
from separatrix.solvers.network.losses import cross_entropy, squared_error
from separatrix.solvers.shapes import Float
from separatrix.solvers.textbook import descent, hinge, rosenblatt


def axes_of(value, annotation):
    """Yield (axis names, shape) for each annotated array in a value."""
    if get_origin(annotation) is Annotated:
        yield get_args(annotation)[1].split(), np.shape(value)
    elif get_origin(annotation) is tuple:
        for part, part_annotation in zip(value, get_args(annotation), strict=False):
            yield from axes_of(part, part_annotation)
    elif hasattr(annotation, "_fields"):
        for name, field_annotation in inspect.get_annotations(annotation).items():
            yield from axes_of(getattr(value, name), field_annotation)


def agree(arrays):
    lengths = {}
    return all(
        len(names) == len(shape)
        and all(
            size == (int(name) if name.isdigit() else lengths.setdefault(name, size))
            for name, size in zip(names, shape, strict=True)
        )
        for names, shape in arrays
    )


def watch(functions, job):
    """Run the job. Returns the names of the functions it called, and of those with wrong shapes."""
    annotations = {function.__code__: inspect.get_annotations(function) for function in functions}
    arguments, called, wrong = {}, set(), set()

    def on_event(frame, event, result):
        declared = annotations.get(frame.f_code)
        if declared and event == "call":
            arguments[frame] = dict(frame.f_locals)
        elif declared and event == "return":
            values = arguments.pop(frame) | {"return": result}
            called.add(frame.f_code.co_name)
            if not agree(a for name in declared for a in axes_of(values[name], declared[name])):
                wrong.add(frame.f_code.co_name)

    sys.setprofile(on_event)
    try:
        job()
    finally:
        sys.setprofile(None)
    return called, wrong


def functions_with_shapes():
    folder = Path(solvers.__file__).parent
    for path in folder.glob("*/*.py"):
        module = import_module(f"separatrix.solvers.{path.parent.name}.{path.stem}")
        for _, member in inspect.getmembers(module, inspect.isfunction):
            function = inspect.unwrap(member)
            if "Annotated" in str(inspect.get_annotations(function)):
                yield function


def use_every_solver():
    rng = np.random.default_rng(0)
    rows, features = 330, 7
    x = rng.normal(size=(rows, features)).astype(np.float32)
    y, ones = (x[:, 0] > x[:, 1] ** 2).astype(int), np.ones(rows)
    sign = 2.0 * y - 1
    interior.solve(x, sign, ones, 1e-3, 5, 384, ones)
    long = screening.Problem(np.tile(x, (10, 1)), *np.tile([sign, ones, ones], 10))
    screening.solve(long, 1e-3, 5, 3328)
    for outputs in (1, 20):
        start = np.zeros((outputs, features + 1))
        logistic.solve(x, y, ones / rows, 0.01, start, 1e-3, 3, np.float32)
    schedule = adam.Schedule(0.01, 16, 10, 0)
    adam.solve(x, y, ones, glorot([features, 5, 2], rng, np.float32), "relu", 0.01, schedule, rng)
    wiring = embedded.wire(x, 4, 2, np.float32)
    weights = embedded.first_weights(wiring, [5], np.zeros(2), rng)
    table, rounds = device_table(x, y, ones, np.float32), minibatches(np.arange(rows), 16, rng)
    pace = muon.Pace(np.float32(0.02), np.float32(0.3))
    muon.Run(weights, wiring, table, rounds, pace, "relu", cross_entropy).advance(3)
    ridge.decompose(x, sign, ones)
    squared_error(x[:, :2], sign)
    relevance.input_weights(x, np.eye(2)[y])
    problem = dual.Dual(x, sign, np.minimum(sign, 0), np.maximum(sign, 0))
    kernel = Kernel(natural_gamma(x))
    small_duals.solve_all([problem], kernel, [0 * ones], 1e-2, 1000, 512)
    wide = matrix_duals.table_of(np.tile(x, 30))
    vectors = np.stack([0 * ones, *problem[1:]])[None]
    matrix_duals.solve_all(kernel, wide, np.arange(rows)[None], vectors, 1e-2, 1000)
    first = dual.solve(problem, kernel, 0 * ones, 1e-2, 1000, 512)
    low_rank.refit(problem, kernel, first, 1e-2, low_rank.Budget(9, 0, 384, 5))
    rosenblatt.solve(x, y, ones, 2, 3, np.float32)
    hinge.hinge_descent(x, sign, ones, 0.1, 3, 384, np.float32)
    for loss, start in (
        (descent.perceptron_loss, np.zeros((features + 1, 2))),
        (descent.network_loss, descent.network_start(features, 5, 2, seed=0)),
    ):
        descent.descend(loss, start, x, np.eye(2)[y], ones, 0.1, 3, np.float32)


def test_every_annotated_shape_holds():
    functions = list(functions_with_shapes())
    jax.clear_caches()  # a core runs as Python only while it is traced
    called, wrong = watch(functions, use_every_solver)
    assert called == {function.__name__ for function in functions}
    assert not wrong


@pytest.mark.parametrize("shape", [(3, 2), (3,)])
def test_a_wrong_shape_is_noticed(shape):
    def diagonal(square: Float[np.ndarray, "rows rows"]):
        return np.diag(square)

    _, wrong = watch([diagonal], lambda: diagonal(np.zeros(shape)))
    assert wrong == {"diagonal"}


def test_the_forward_passes_load_without_jax():
    program = (
        "import sys, separatrix.solvers.kernel.kernels, separatrix.solvers.network.layers,"
        "separatrix.solvers.network.ramps;"
        "print('jax' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
