"""Arrays that grow on disk and are then memory-mapped, for data that may not fit in memory."""

import ctypes
import mmap
import tempfile
import weakref

import numpy as np
from numpy.typing import DTypeLike

from nlpkit.runtime.errors import NlpkitError


class Spool:
    """A flat array in a private file with no name, which the system removes however the process ends."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._file = tempfile.TemporaryFile(prefix="nlpkit-")  # noqa: SIM115
        self._length = 0
        # The raw file, since closing the buffer would try a failed write again.
        weakref.finalize(self, self._file.raw.close)

    def __len__(self) -> int:
        return self._length

    def append(self, values: np.ndarray) -> None:
        try:
            self._file.write(np.ascontiguousarray(values, self._dtype).data)
            self._file.flush()
        except OSError as error:
            raise NlpkitError(
                f"Cannot write temporary data in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        self._length += values.size

    def array(self) -> np.ndarray:
        """Everything appended so far, as a writable view of the file."""
        if not self._length:
            return np.empty(0, self._dtype)
        return np.frombuffer(mmap.mmap(self._file.fileno(), 0), self._dtype)


def release(array: np.ndarray) -> None:
    """Let go of the pages of the file behind a spooled array. They come back when next used."""
    base: object = array
    while isinstance(base, np.ndarray):
        base = base.base
    if isinstance(base, memoryview) and isinstance(base.obj, mmap.mmap):
        base.obj.madvise(mmap.MADV_DONTNEED)


def release_heap() -> None:
    """Give freed memory back to the system. glibc keeps what threads free, though others cannot use it."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
