"""Large jobs are scored by a compiled program, with the answers that NumPy gives."""

import numpy as np
import pytest
from support import blobs

from separatrix import SVM
from separatrix.models.svm import compiled, fitted


@pytest.fixture
def compiled_calls(monkeypatch):
    """The type in which each call to the compiled program ran."""
    program, types = compiled._scores, []

    def counted(*arguments):
        scores = program(*arguments)
        types.append(scores.dtype)
        return scores

    monkeypatch.setattr(compiled, "_scores", counted)
    return types


@pytest.mark.parametrize("classes", [2, 3])
def test_compiled_and_plain_scoring_agree(compiled_calls, monkeypatch, classes):
    model = SVM(C=10.0).fit(*blobs(1500, classes=classes, flip_y=0.3)).model_
    new = np.random.default_rng(0).normal(size=(5000, 5))
    plain = model.scores(new, exact=True)
    assert not compiled_calls

    assert model.scores(new) == pytest.approx(plain, abs=0.02)
    assert set(compiled_calls) == {np.dtype("float32")}

    compiled_calls.clear()
    monkeypatch.setattr(fitted, "EXACT_COMPILED_FROM", 0)
    assert model.scores(new, exact=True) == pytest.approx(plain, abs=1e-9)
    assert set(compiled_calls) == {np.dtype("float64")}


def test_rows_too_close_for_float32_are_settled_in_float64(compiled_calls):
    x, y = blobs(1500, flip_y=0.3)
    model = SVM(C=10.0).fit(x, y).model_

    def winners(rows, exact):
        return model.scores(rows, exact=exact).argmax(axis=1)

    # Bisect between rows on either side, to end within 1e-9 of the boundary.
    sides = winners(x, True)
    below, above = x[sides == 0][:200], x[sides == 1][:200]
    for _ in range(32):
        middle = (below + above) / 2
        over = winners(middle, True)[:, None] == 1
        below, above = np.where(over, below, middle), np.where(over, middle, above)
    assert not compiled_calls
    found = winners(np.tile(np.vstack([below, above]), (10, 1)), False)
    # Float32 alone gets half of these. The bound on its error is an estimate, so a few slip by.
    assert compiled_calls and np.mean(found == np.tile(np.repeat([0, 1], 200), 10)) > 0.9
