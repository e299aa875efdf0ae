"""A search's jobs on a Dask cluster. The workers run `run_job`, just as local threads do."""

import asyncio
import hashlib
import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError
from separatrix.models.common.family import Rows
from separatrix.search.trials import SCHEDULER, Job, Outcome, Runner, run_job

try:
    import distributed
except ImportError:
    raise InputError(
        f"{SCHEDULER} is set, but Dask is not installed. Install the `cluster` extra."
    ) from None

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
LATE_ROWS_SECONDS = 60


class SharedRows(distributed.WorkerPlugin):
    """Dask hands a plugin to each worker once, including workers that join or restart later."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows


class Lease(distributed.SchedulerPlugin):
    """Withdraws the rows when their client goes. A client that is killed could not do so itself."""

    def __init__(self, client: str, plugin: str) -> None:
        self.client = client
        self.plugin = plugin
        self.name = f"{plugin}-lease"

    def remove_client(self, scheduler: distributed.Scheduler, client: str) -> None:
        if client == self.client:
            scheduler.loop.add_callback(self._withdraw, scheduler)

    async def _withdraw(self, scheduler: distributed.Scheduler) -> None:
        if self.plugin not in scheduler.worker_plugins:
            await asyncio.sleep(LATE_ROWS_SECONDS)  # they may be on their way still
        if self.plugin in scheduler.worker_plugins:
            await scheduler.unregister_worker_plugin(None, self.plugin)
        scheduler.remove_plugin(self.name)


def code_digest() -> str:
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("solvers/**/*.py"), *package.glob("models/**/*.py")])
    return hashlib.sha256("".join(path.read_text("utf-8") for path in sources).encode()).hexdigest()


def _on_worker(plugin: str, digest: str, job: Job) -> Outcome:
    if digest != code_digest():
        raise InputError(
            "A worker has other solver code. Install this workspace's separatrix on it."
        )
    shared: Any = distributed.get_worker().plugins[plugin]
    return run_job(shared.rows, job)


@contextmanager
def cluster_runner(address: str, rows: Rows, count: Callable[[int], object]) -> Iterator[Runner]:
    def failure(what: str) -> InputError:
        return InputError(
            f"{SCHEDULER} is {address}, but {what}. Mend the cluster, or unset it to search here."
        )

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise failure("no Dask scheduler answers there") from None
    plugin, digest = f"separatrix-{uuid.uuid4().hex}", code_digest()

    def run(jobs: list[Job]) -> list[Outcome]:
        futures = [client.submit(_on_worker, plugin, digest, job, pure=False) for job in jobs]
        while waiting := [future for future in futures if not future.done()]:
            client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
            with suppress(TimeoutError):
                waiting[0].exception(timeout=2)  # returns as soon as it is done
        count(sum(len(job.choices) for job in jobs))
        return [future.result() for future in futures]

    with client:
        try:
            client.register_plugin(Lease(client.id, plugin))
            client.register_plugin(SharedRows(rows), name=plugin)
            yield run
        except ImportError:
            raise failure("separatrix is not installed on its scheduler and workers") from None
        except TimeoutError:
            raise failure("it has no workers") from None
        except (OSError, distributed.KilledWorker, distributed.CancelledError):
            raise failure("its scheduler or workers were lost") from None
