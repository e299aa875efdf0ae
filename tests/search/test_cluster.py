import subprocess
import sys
import threading
import time

import pytest
from support import (
    RAW,
    environment,
    prepared,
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


def test_a_scheduler_that_is_gone_is_named(monkeypatch):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local:
        address = local.scheduler_address
    monkeypatch.setenv(SCHEDULER, address)
    monkeypatch.setattr("separatrix.search.cluster.CONNECT_SECONDS", 1)
    with pytest.raises(InputError, match=f"{address}, but no Dask scheduler answers"):
        trained("perceptron", prepared(RAW / "moons.csv"))
