"""A Dask cluster, seen as a standard executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from nlpkit.runtime.errors import NlpkitError, import_extra

CONNECT_SECONDS = 5


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield the cluster's executor and how many tasks it runs at once."""
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NlpkitError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False), sum(client.nthreads().values())
