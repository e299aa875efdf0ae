import signal
import subprocess
import sys
import threading
import time

import pytest
from support import (
    QUICK,
    RAW,
    environment,
    lay_out,
    prepared,
    run_stages,
    trained,
)

from separatrix.core.errors import InputError
from separatrix.search.trials import SCHEDULER


@pytest.fixture
def cluster(monkeypatch):
    """A loopback scheduler and two worker processes that nothing restarts."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local,
        Client(local, set_as_default=False) as client,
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
            yield local, workers, client
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_makes_the_local_choices(cluster, monkeypatch):
    local, workers, _ = cluster
    dataset = prepared(RAW / "moons.csv")
    expected = trained("svm", dataset).search

    def kill_one_at_work():
        for _ in range(6000):
            if len([w for w in list(local.scheduler.workers.values()) if w.processing]) == 2:
                return workers[0].kill()
            time.sleep(0.01)

    threading.Thread(target=kill_one_at_work, daemon=True).start()
    monkeypatch.setenv(SCHEDULER, local.scheduler_address)
    assert trained("svm", dataset).search == expected
    assert workers[0].poll() is not None


def test_a_cluster_makes_the_local_choices_for_a_number(cluster, monkeypatch):
    dataset = prepared(RAW / "houses.csv", "price")
    expected = trained("perceptron", dataset).search
    monkeypatch.setenv(SCHEDULER, cluster[0].scheduler_address)
    assert trained("perceptron", dataset).search == expected


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def test_the_rows_leave_the_cluster_however_the_stage_ends(cluster, tmp_path):
    local, _, client = cluster
    run_stages(lay_out(tmp_path, QUICK | {"mlp.epochs": 10**6}), ["prepare"])
    env = environment(**{SCHEDULER: local.scheduler_address})

    def holders():
        """How many of the scheduler and the workers have rows."""
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins)).values()
        everywhere = [list(local.scheduler.worker_plugins), *plugins]
        return sum(any(name.startswith("separatrix") for name in names) for names in everywhere)

    command = [sys.executable, "stages/train_perceptron.py"]
    subprocess.run(command, cwd=tmp_path, env=env, check=True)
    assert wait_until(lambda: holders() == 0)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        command = [sys.executable, "stages/train_mlp.py"]
        with subprocess.Popen(command, cwd=tmp_path, env=env) as stage:
            shared = wait_until(lambda: holders() == 3)
            stage.send_signal(number)
        assert shared and wait_until(lambda: holders() == 0)


def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    monkeypatch.setenv(SCHEDULER, cluster[0].scheduler_address)
    monkeypatch.setattr("separatrix.search.cluster.code_digest", lambda: "edited here")
    with pytest.raises(InputError, match="other solver code"):
        trained("perceptron", prepared(RAW / "moons.csv"))


def test_a_scheduler_that_is_gone_is_named(monkeypatch):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local:
        address = local.scheduler_address
    monkeypatch.setenv(SCHEDULER, address)
    monkeypatch.setattr("separatrix.search.cluster.CONNECT_SECONDS", 1)
    with pytest.raises(InputError, match=f"{address}, but no Dask scheduler answers"):
        trained("perceptron", prepared(RAW / "moons.csv"))
