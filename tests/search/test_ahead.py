"""More cores shorten a search, and change none of its results."""

import msgspec
import numpy as np
import pytest
from support import blobs, prepared, table_of, trained

from separatrix.search import race, runner


@pytest.mark.parametrize("name", ["perceptron", "mlp", "svm"])
def test_sixteen_workers_find_the_same_in_fewer_waves(tmp_path, monkeypatch, name):
    dataset = prepared(table_of(tmp_path / "t.csv", *blobs(3300, 3, flip_y=0.1)))
    in_threads, waves, found = runner.in_threads, {1: 0, 16: 0}, {}

    def counted(function, jobs):
        waves[workers] += bool(jobs)
        return in_threads(function, jobs)

    monkeypatch.setattr(runner, "in_threads", counted)
    monkeypatch.setattr(race, "workers", lambda: workers)
    for workers in waves:
        found[workers] = trained(name, dataset, mlp={"max_steps": 63}, svm={"gamma": [0.1, 1]})
    assert msgspec.json.encode(found[16].search) == msgspec.json.encode(found[1].search)
    assert all(map(np.array_equal, found[16].out_of_fold.chosen, found[1].out_of_fold.chosen))
    assert waves[16] < waves[1]
