"""Compile kernels with Numba, and cache them where they cannot go stale.

Numba checks only a kernel's own file for changes. Here the cache folder's name also covers the files
of the helpers that the kernel may inline, the numbers that they may compile in, and the nlpkit version.
"""

import hashlib
import inspect
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from numbers import Number
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from nlpkit import __version__
from nlpkit.runtime.caches import prune
from nlpkit.runtime.progress import is_watched, log

# Everything but the assumption that NaN and infinity never occur: divergence must stay visible.
_FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}
_configuring = threading.Lock()


class _CacheFiles(IndexDataCacheFile):
    """A file for each compiled version of a kernel, named after everything that it was compiled from.

    Numba numbers its files in a shared index. Simultaneous runs can take the same number, and a run that
    ends between the two writes leaves the index pointing at older code.
    """

    def _name(self, key: Any) -> str:
        digest = hashlib.sha256(repr((self._version, self._source_stamp, key)).encode())
        return self._data_name(int.from_bytes(digest.digest()[:8]))

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name(key), data)

    def load(self, key: Any) -> Any:
        try:
            return self._load_data(self._name(key))
        except (OSError, EOFError, pickle.UnpicklingError):  # absent, or cut short by a crash
            return None


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba's own method first imports its whole compiler, which doubles a command's start-up
        # time. Finished machine code needs only the memory runtime.
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if (compiled := self._load_overload(sig, target_context)) is None:
                _before_compiling(Path(self.cache_path).parents[1])
            return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs the next run time, not this one its result
            super().save_overload(sig, data)


@cache
def _before_compiling(root: Path) -> None:
    """Only a run that adds to the cache pays for tidying it."""
    if is_watched():
        log.info("Compiling for this machine. This takes a few seconds, once.")
    with suppress(OSError):
        prune([*root.glob("kernels-*"), *root.glob("kernels-*/*"), *root.glob("kernels-*/*/*")])


def _helper_modules(name: str, found: set[str]) -> set[str]:
    """The nlpkit modules whose compiled helpers module `name` imports, directly or not."""
    for value in list(vars(sys.modules[name]).values()):
        if type(value).__module__.startswith("numba."):
            origin = getattr(value, "__module__", "")
            if origin.startswith("nlpkit.") and origin != name and origin not in found:
                found.add(origin)
                _helper_modules(origin, found)
    return found


@cache
def _cache_folder(module: str) -> str:
    digest = hashlib.sha256(f"{__version__} {numba.config.BOUNDSCHECK}".encode())
    helper_modules = sorted(_helper_modules(module, {__name__}))
    for name in helper_modules:
        digest.update(Path(inspect.getfile(sys.modules[name])).read_bytes())
    for name in (module, *helper_modules):  # their constants may come from files with no helpers
        constants = [value for value in list(vars(sys.modules[name]).values()) if isinstance(value, Number)]
        digest.update(repr(constants).encode())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("nlpkit")
    return str(Path(root, f"kernels-{digest.hexdigest()[:16]}"))


def kernel(function: Callable[..., Any] | None = None, *, fastmath: bool = False) -> Any:
    """A function that Python calls: compiled on first use, cached, and run without the GIL.

    Kernels check no bounds and cannot be interrupted, so validate outside and keep calls short.
    """
    if function is None:
        return partial(kernel, fastmath=fastmath)
    compiled = numba.njit(
        nogil=True, error_model="numpy", no_cfunc_wrapper=True, fastmath=fastmath and _FAST_MATH
    )(function)
    with _configuring:
        folder = _cache_folder(function.__module__)
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        with suppress(RuntimeError):  # nowhere to write: compile on every run
            kernel_cache = _KernelCache(function)
            if kernel_cache.cache_path.startswith(folder):
                compiled._cache = kernel_cache
        numba.config.CACHE_DIR = previous
    return compiled


def helper(function: Callable[..., Any]) -> Any:
    """A function that only kernels call, inlined into them. It must not allocate or return arrays.

    Without reference counting, passing it an array costs nothing.
    """
    return numba.njit(
        error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False
    )(function)
