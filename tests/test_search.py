import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_moons
from support import RAW, SHARED, blobs, environment, needs_shared, params, prepared, table_of

from separatrix.assess.verdict import recommend
from separatrix.core.errors import InputError
from separatrix.models.mlp import MLP
from separatrix.models.perceptron import PERCEPTRON
from separatrix.models.svm import SVM
from separatrix.search.training import train
from separatrix.search.trials import SCHEDULER

FAMILIES = PERCEPTRON, MLP, SVM
FIXED = {"mlp": {"hidden": [32], "weight_decay": 1}, "svm": {"kernel": "rbf", "C": 1, "gamma": 0.1}}


def accuracy(trained, dataset):
    return np.mean(trained.model.predict(dataset.test.x) == dataset.test.y)


def test_default_lists_hold_both_kernels_and_drop_the_hopeless():
    facts = train(SVM, prepared(RAW / "circles.txt"), params()).facts
    assert {c["setting"]["kernel"] for c in facts["candidates"]} == {"linear", "rbf"}
    assert facts["setting"]["kernel"] == "rbf" and set(facts["leaders"]) == {"straight", "curved"}
    assert any(
        c["fate"] == "dropped" and c["folds"] < 10 and c["score"] < 0.6 for c in facts["candidates"]
    )


def test_an_automatic_list_widens_and_a_given_one_does_not(tmp_path):
    x = np.random.default_rng(0).uniform(0, 8, (1500, 2))
    dataset = prepared(table_of(tmp_path / "t.csv", x, np.floor(x).sum(axis=1).astype(int) % 2))
    chosen = (
        train(SVM, dataset, params(svm={"kernel": "rbf", "C": 10, "gamma": g})).facts
        for g in ("auto", [1, 5])
    )
    assert [facts["setting"]["gamma"] > 5 for facts in chosen] == [True, False]


def test_ties_go_to_the_simpler_setting():
    facts = train(SVM, prepared(RAW / "separable.csv"), params(svm={"C": [100, 1]})).facts
    assert facts["setting"] == {"kernel": "linear", "C": 1}


def test_a_diverging_candidate_is_dropped_and_none_left_is_an_error():
    dataset, section = prepared(RAW / "moons.csv"), {"hidden": [8, 8], "weight_decay": 1}
    facts = train(MLP, dataset, params(mlp=section | {"rate": [1e30, 0.01]})).facts
    assert [c["fate"] for c in facts["candidates"]] == ["diverged", "finished"]
    with pytest.raises(InputError, match="diverged"):
        train(MLP, dataset, params(mlp=section | {"rate": 1e30}))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_renaming_the_classes_changes_no_score(tmp_path, family):
    x, y = blobs(classes=3, flip_y=0.2)
    results = []
    for names in (["99", "100", "101"], ["dog", "cat", "True"]):
        dataset = prepared(table_of(tmp_path / "t.csv", x, np.take(names, y)))
        trained = train(family, dataset, params(**FIXED))
        order = [dataset.classes.index(name) for name in names]
        results.append(
            (
                trained.facts["fold_scores"],
                trained.model.probabilities(dataset.test.x)[:, order].round(12).tolist(),
            )
        )
    assert results[0] == results[1]


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_a_rare_class_is_not_ignored(tmp_path, family):
    dataset = prepared(
        table_of(tmp_path / "t.csv", *blobs(1000, weights=[0.95], class_sep=0.7, flip_y=0))
    )
    trained = train(family, dataset, params(**FIXED))
    assert trained.facts["metric"] == "balanced_accuracy" and trained.facts["guessing_scores"][
        0
    ] == pytest.approx(0.5)
    assert np.mean(trained.model.predict(dataset.test.x[dataset.test.y == 1]) == 1) >= 0.5


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_probabilities_are_calibrated_and_agree_with_the_prediction(tmp_path, family):
    dataset = prepared(
        table_of(tmp_path / "t.csv", *blobs(3000, class_sep=0.6)), split={"test_fraction": 0.6}
    )
    model, (x, y, _) = train(family, dataset, params(**FIXED)).model, dataset.test
    probabilities = model.probabilities(x)
    assert np.array_equal(probabilities.argmax(axis=1), model.predict(x))
    assert probabilities.max(axis=1).mean() == pytest.approx(
        np.mean(model.predict(x) == y), abs=0.035
    )


def test_a_large_table_is_searched_on_a_sample_and_refitted_whole(tmp_path):
    dataset = prepared(table_of(tmp_path / "t.csv", *make_moons(2000, noise=0.4, random_state=0)))
    trained = train(SVM, dataset, params(search={"max_rows": 200}, **FIXED))
    assert trained.facts["search_rows"] == 200 < trained.facts["fit"]["support_vectors"]


def test_wine_needs_no_rescaling_and_has_no_clear_winner(tmp_path):
    path = table_of(tmp_path / "wine.csv", *load_wine(return_X_y=True))
    for seed in range(12):
        dataset = prepared(path, seed=seed)
        trained = {
            family.name: train(family, dataset, params(seed=seed, **FIXED)) for family in FAMILIES
        }
        verdict = recommend({name: each.facts for name, each in trained.items()}, 0.01, True)
        assert {each["outcome"] for each in verdict["against"].values()} == {"cannot tell"}
        assert verdict["recommended"] == "perceptron" and accuracy(trained["svm"], dataset) > 0.9


@needs_shared
def test_svmguide1_with_its_test_file():
    dataset = prepared(
        SHARED / "paper/svmguide1.csv", 0, test=str(SHARED / "paper/svmguide1.t.csv")
    )
    assert accuracy(train(SVM, dataset, params()), dataset) >= 0.965


@needs_shared
def test_usps_unscaled_and_tuned():
    test = str(SHARED / "paper/usps_test.csv.gz")
    dataset = prepared(SHARED / "paper/usps_train.csv.gz", "digit", test=test, scale="none")
    assert 1 - accuracy(train(SVM, dataset, params()), dataset) <= 0.048


@pytest.fixture
def cluster(monkeypatch):
    """A loopback scheduler and two worker processes that nothing restarts."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local,
        Client(local) as client,
    ):
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            local.scheduler_address,
            "--host",
            "127.0.0.1",
        ]
        command += ["--no-nanny", "--no-dashboard", "--nthreads", "1"]
        workers = [
            subprocess.Popen(command, env=environment(), stderr=subprocess.DEVNULL)
            for _ in range(2)
        ]
        try:
            client.wait_for_workers(2, timeout=60)
            yield local, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_makes_the_local_choices(cluster, monkeypatch):
    local, workers = cluster
    dataset = prepared(RAW / "moons.csv")
    expected = train(SVM, dataset, params()).facts

    def kill_one_at_work():
        for _ in range(6000):
            if len([w for w in list(local.scheduler.workers.values()) if w.processing]) == 2:
                return workers[0].kill()
            time.sleep(0.01)

    threading.Thread(target=kill_one_at_work, daemon=True).start()
    monkeypatch.setenv(SCHEDULER, local.scheduler_address)
    assert train(SVM, dataset, params()).facts == expected
    assert workers[0].poll() is not None


def test_a_scheduler_that_is_gone_is_named(monkeypatch):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local:
        address = local.scheduler_address
    monkeypatch.setenv(SCHEDULER, address)
    monkeypatch.setattr("separatrix.search.cluster.CONNECT_SECONDS", 1)
    with pytest.raises(InputError, match=f"{address}, but no Dask scheduler answers"):
        train(PERCEPTRON, prepared(RAW / "moons.csv"), params())
