"""Digests of files and folders, taken again only when a file's size or times say that it may differ."""

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path

# A write within one tick of the file system's clock leaves the times as they were.
_TICK_SECONDS = 0.02
_COARSE_TICK_SECONDS = 2.0

Stamps = dict[str, str]  # from a file's stamp to the digest of its content


class Digests:
    def __init__(self) -> None:
        self.known: Stamps = {}

    def of(self, path: str, used: Stamps, exclude: Iterable[str] = ()) -> str | None:
        """The digest, or None for a file that cannot be read. Adds to `used` the stamps that it rests on."""
        if not Path(path).is_dir():
            return self._of_file(path, used)
        from nlpkit.io.source import list_files

        listing = [(file[len(path) :], self._of_file(file, used)) for file in list_files(path, exclude)]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()

    def _of_file(self, path: str, used: Stamps) -> str | None:
        try:
            return self._of_readable_file(path, used)
        except OSError:  # whether that matters is for the step to say
            return None

    def _of_readable_file(self, path: str, used: Stamps) -> str:
        status = os.stat(path)  # noqa: PTH116 (a folder may hold a great many files)
        if not stat.S_ISREG(status.st_mode):
            return os.urandom(16).hex()  # reading a pipe would empty it, so it counts as changed
        # The change time gives away an edit whose modification time was put back.
        stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if stamp not in self.known:
            tick = _TICK_SECONDS if status.st_ctime_ns % 10**9 else _COARSE_TICK_SECONDS
            if 0 <= (age := time.time() - status.st_ctime) < tick:
                time.sleep(tick - age)
            with Path(path).open("rb") as file:
                self.known[stamp] = hashlib.file_digest(file, "sha256").hexdigest()
        used[stamp] = self.known[stamp]
        return used[stamp]
