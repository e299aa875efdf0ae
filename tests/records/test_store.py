import json

import msgspec
import numpy as np
import pytest
from support import RAW, prepared

from separatrix.core.errors import InputError
from separatrix.records import store
from separatrix.records.dataset import Dataset, Schema, TrainingTable


@pytest.fixture
def saved(tmp_path):
    dataset = prepared(RAW / "penguins.csv", "species")
    store.save(tmp_path / "t.npz", dataset)
    return dataset, tmp_path / "t.npz"


def rewrite(path, change):
    entries = dict(np.load(path))
    facts = json.loads(entries["facts"].tobytes())
    change(facts, entries)
    np.savez(path, **entries | {"facts": np.frombuffer(msgspec.json.encode(facts), np.uint8)})


def test_a_record_comes_back_whole_with_its_arrays_under_their_paths(saved):
    dataset, path = saved
    loaded = store.load(path, Dataset)
    assert (loaded.schema, loaded.facts) == (dataset.schema, dataset.facts) and loaded.facts.notes
    assert np.array_equal(loaded.test.x, dataset.test.x)
    assert np.array_equal(np.load(path)["train/row"], dataset.train.row)


def test_only_the_arrays_asked_for_are_read(saved):
    dataset, path = saved
    rewrite(path, lambda _, entries: entries.pop("test/x"))
    assert np.array_equal(store.load(path, TrainingTable).train.x, dataset.train.x)
    with pytest.raises(InputError, match="damaged"):
        store.load(path, Dataset)


def test_a_field_of_the_wrong_type_is_refused(saved):
    _, path = saved
    rewrite(path, lambda facts, _: facts["schema"].update(classes=[1, 2, 3]))
    with pytest.raises(InputError, match="damaged"):
        store.load(path, Schema, "schema")
