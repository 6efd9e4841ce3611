"""Keep the user's cache folder from growing for ever."""

import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

UNUSED_DAYS = 30


def prune(entries: Iterable[Path]) -> None:
    """Delete the files that have long gone unused, and the folders that this leaves empty."""
    cut_off, unused = time.time() - UNUSED_DAYS * 24 * 3600, []
    for entry in entries:
        with suppress(OSError):  # another run may be pruning too
            status = entry.lstat()
            is_folder = stat.S_ISDIR(status.st_mode)  # listing it has just counted as a use
            if max(status.st_mtime, 0 if is_folder else status.st_atime) < cut_off:
                unused.append((entry, is_folder))
    for entry, is_folder in sorted(unused, reverse=True):
        with suppress(OSError):
            (entry.rmdir if is_folder else entry.unlink)()
