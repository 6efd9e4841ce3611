"""One ordered, bounded `map` over threads, processes or a Dask cluster."""

import atexit
import itertools
import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources

Item = TypeVar("Item")
Result = TypeVar("Result")

_END: Any = object()
_ORPHAN_SECONDS = 0.5
_WORKER_DIED = "A worker process died; the machine may be out of memory."
_IDLE_SECONDS = 10
_process_pools: dict[int, Any] = {}  # those of `run_in_process`, by size; all threads share them
_starting_pool = threading.Lock()


class Workers:
    """`count` workers behind a standard executor, with up to `spare` more items waiting for them."""

    def __init__(self, executor: Executor, count: int, spare: int = 2) -> None:
        self.executor = executor
        self.count = count
        self.spare = spare

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        """Yield `task(item)` in order, with only a few items in flight.

        A thread of its own draws the items, so results flow while a slow pipe keeps it waiting.
        """
        pending: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
        free_places = threading.Semaphore(self.count + self.spare)
        abandoned = threading.Event()

        def feed() -> None:
            # Ctrl-C reaches the whole process group, and the main thread alone should answer it.
            # Worker processes start from this thread, and so block it from their first moment.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            last: Future[Result] = Future()
            try:
                for item in items:
                    free_places.acquire()
                    if abandoned.is_set():
                        return
                    pending.put(self.executor.submit(task, item))
                last.set_result(_END)
            except BaseException as error:
                last.set_exception(error)
            pending.put(last)

        threading.Thread(target=feed, daemon=True).start()
        try:
            while (result := pending.get().result()) is not _END:
                free_places.release()
                yield result
        except BrokenExecutor as error:
            raise NlpkitError(_WORKER_DIED) from error
        finally:
            abandoned.set()
            free_places.release()


@contextmanager
def local_workers(count: int, processes: bool = False) -> Iterator[Workers]:
    """Threads, for kernels that release the GIL; or processes, for plain Python."""
    processes = processes and count > 1
    executor: Any = _process_pool(count) if processes else ThreadPoolExecutor(count)
    try:
        yield Workers(executor, count)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt | SystemExit):
            while _process_pools:  # threads may be waiting for them
                _process_pools.popitem()[1].shutdown(wait=False, kill_workers=True)
        if processes:
            executor.shutdown(kill_workers=True)
        else:  # a thread cannot be stopped, and Ctrl-C should not wait for one that is compiling
            executor.shutdown(wait=isinstance(error, Exception), cancel_futures=True)
        raise
    executor.shutdown()


def _process_pool(count: int, idle_seconds: float | None = None) -> Any:
    from multiprocessing import resource_tracker

    from loky import ProcessPoolExecutor

    # Starting the tracker unblocks Ctrl-C. Left to loky, that would happen just before a worker starts.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    resource_tracker.ensure_running()
    signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    return ProcessPoolExecutor(
        count, timeout=idle_seconds, initializer=_follow_parent, initargs=[os.getpid()]
    )


def run_in_process(count: int, task: Callable[[], Result]) -> Result:
    """Let a thread hand plain Python work to one of `count` processes, which start on first use."""
    with _starting_pool:
        if count not in _process_pools:
            _process_pools[count] = _process_pool(count, _IDLE_SECONDS)
        executor = _process_pools[count]
    try:
        return executor.submit(task).result()
    except BrokenExecutor as error:
        _process_pools.pop(count, None)
        raise NlpkitError(_WORKER_DIED) from error


@atexit.register
def _close_process_pools() -> None:
    # Left to the interpreter's teardown, each would print a traceback.
    while _process_pools:
        _process_pools.popitem()[1].shutdown()


def _follow_parent(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    end_with(parent)


def end_with(parent: int) -> None:
    """Have this process terminated once its parent is gone, even if that was killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_ORPHAN_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def open_workers(resources: Resources, processes: bool = False) -> Iterator[Workers]:
    """The cluster's workers if there is a scheduler, else local ones."""
    if resources.scheduler is None:
        with local_workers(resources.cores, processes) as workers:
            yield workers
    else:
        from nlpkit.runtime.cluster import connect

        with connect(resources.scheduler) as (executor, count):
            # More items wait here, to cover the trips through the scheduler.
            yield Workers(executor, count, spare=2 * count + 2)


def run_shards(
    task: Callable[[Item], Result], shards: Iterable[Item], resources: Resources, processes: bool = False
) -> Iterator[Result]:
    """Run `task` on every shard and yield the results in order. Task, shards and results must pickle."""
    shards = iter(shards)
    if processes and resources.scheduler is None:
        # A single shard is done sooner than a process starts.
        yield from map(task, itertools.islice(shards, 1))
        following = list(itertools.islice(shards, 1))
        if not following:
            return
        shards = itertools.chain(following, shards)
    with open_workers(resources, processes) as workers, closing(workers.map(task, shards)) as results:
        yield from results
