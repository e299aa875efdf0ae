import numpy as np
from support import QUICK, blobs, on, prepared, table_of

from separatrix.core.settings import Params
from separatrix.pipeline.reference import reference
from separatrix.records import store
from separatrix.records.training import OutOfFold, Reference


def test_trees_meet_the_same_folds_and_the_verdict_says_when_they_win(tmp_path):
    x = np.random.default_rng(0).uniform(size=(600, 2))
    stripes = (x[:, 0] * 10).astype(int) % 2
    found, report = on(tmp_path, x, stripes, **{"reference.enabled": True, "mlp.max_steps": 100})
    assert found["reference"]["test_accuracy"] > 0.9 > found["svm"]["test_accuracy"]
    assert "Boosted trees do better than" in report and "| Boosted trees | " in report
    assert not list((tmp_path / "reports").rglob("*reference*"))
    trees = store.load(tmp_path / store.REFERENCE, Reference).trees
    svm = store.load(tmp_path / store.model_path("svm"), OutOfFold, "out_of_fold")
    assert np.array_equal(trees.folds.held, svm.folds.held)


def test_a_class_that_some_folds_lack(tmp_path):
    x, y = blobs(40, 2)
    y[0] = 2
    found, _ = on(tmp_path, x, y, **{"reference.enabled": True})
    assert found["reference"]["cv_score"] > 0.7


def test_a_param_turns_them_off(committed):
    assert QUICK["reference.enabled"] is False
    assert "trees" not in (committed / "reports/report.md").read_text()


def test_a_wide_table_keeps_its_telling_columns_and_noise_stays_noise(tmp_path):
    x = np.random.default_rng(0).normal(size=(160, 500)).round(3)

    def held_out_accuracy(y):
        dataset = prepared(table_of(tmp_path / "wide.csv", x, y), split={"test_fraction": 0.2})
        trees = reference(dataset, Params({"search": {"folds": 2, "repeats": 1}})).trees
        truth = dataset.train.y[np.concatenate(trees.folds.held_rows())]
        return np.mean(np.concatenate(trees.out_of_fold).argmax(axis=1) == truth)

    assert held_out_accuracy((x[:, 450] > 0).astype(int)) > 0.9
    assert held_out_accuracy(np.arange(160) % 2) < 0.62
