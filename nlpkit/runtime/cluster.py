"""A Dask cluster, seen as a standard executor.

Dask's own executor waits for ever once the last worker is gone, and lets its internal errors through.
"""

import asyncio
import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from nlpkit import __version__
from nlpkit.runtime.errors import NlpkitError, describe, import_extra
from nlpkit.runtime.progress import log

CONNECT_SECONDS = 4
WORKER_SECONDS = 20  # how long a cluster may be without workers, as when they restart
_CHECK_SECONDS = 1
_DASK_LOGGERS = ("distributed", "distributed.client", "tornado.application", "asyncio")


def _worker_routine(version: str) -> Callable[[bytes], Any]:
    # A nested function travels as code, so it runs where nlpkit is missing and can say so. The task
    # travels as bytes, so the scheduler needs no nlpkit and never searches the data for task keys.
    def nlpkit_shard(task: bytes) -> Any:
        import pickle

        from distributed import get_worker

        try:
            from nlpkit import __version__ as found
        except ImportError:
            found = ""
        if found != version:
            has = f"nlpkit {found}" if found else "no nlpkit"
            raise ImportError(f"{get_worker().address} has {has}, but this machine has {version}")
        return pickle.loads(task)()

    return nlpkit_shard


class _Cluster(Executor):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._routine = _worker_routine(__version__)

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        import cloudpickle

        payload = cloudpickle.dumps(partial(task, *arguments, **keywords))
        if self._client.status != "running":
            raise self._lost()
        remote = self._client.submit(self._routine, payload, pure=False)
        return asyncio.run_coroutine_threadsafe(self._result(remote), self._client.loop.asyncio_loop)

    def count_threads(self) -> int:
        if not self._client.nthreads():
            log.info(f"Waiting for a worker to join {self._address}.")
            self._client.sync(self._await_worker)
        return max(1, sum(self._client.nthreads().values()))

    async def _await_worker(self) -> None:
        try:
            await self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise NlpkitError(
                f"The Dask cluster at {self._address} has no workers. "
                f"Start some with: dask worker {self._address}"
            ) from None
        except (OSError, RuntimeError, AttributeError):  # the last is from a client that closed itself
            raise self._lost() from None

    async def _result(self, remote: Any) -> Any:
        from distributed import KilledWorker

        # `gather` has a task run again if its worker dies, before or after finishing it.
        gathering = asyncio.ensure_future(self._client.gather(remote, asynchronous=True))
        try:
            while not (await asyncio.wait([gathering], timeout=_CHECK_SECONDS))[0]:
                await self._await_worker()
            return gathering.result()
        except KilledWorker as error:
            raise NlpkitError(
                "Several Dask workers died on the same piece of work. They may be out of memory: "
                "see their logs, and raise their --memory-limit."
            ) from error
        except ImportError as error:
            raise NlpkitError(
                f"A Dask worker cannot run this job: {error}. Install the same packages on every machine."
            ) from error
        except (CancelledError, OSError) as error:
            if isinstance(error, OSError) and error.filename:
                raise NlpkitError(
                    f"A Dask worker cannot open {describe(error)} "
                    "The files must be on storage that all workers see under the same path."
                ) from error
            raise self._lost() from error
        finally:
            gathering.cancel()
            remote.release()

    def _lost(self) -> NlpkitError:
        return NlpkitError(f"Lost the connection to the Dask scheduler at {self._address}.")


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask logs, with tracebacks, what it then recovers from or raises."""
    levels = {logger: logger.level for logger in map(logging.getLogger, _DASK_LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield the cluster's executor and how many tasks it runs at once."""
    distributed = import_extra("distributed", "dask", "--scheduler")
    with _hushed():
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # the kind depends on the address's scheme, and on what answers there
            raise NlpkitError(
                f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. "
                "Give the address that 'dask scheduler' prints, such as tcp://HOST:8786."
            ) from error
        try:
            cluster = _Cluster(client, address)
            yield cluster, cluster.count_threads()
        finally:
            with suppress(OSError):  # the scheduler may be gone
                client.close()  # it then drops this job's remaining tasks
