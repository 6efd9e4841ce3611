"""What a job may use: cores, memory and a cluster."""

import math
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.settings import Settings, setting

_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_CONTROL_GROUP = "/sys/fs/cgroup"


def parse_size(size: str | int) -> int:
    if isinstance(size, int):
        return size
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmgt])i?b?|b)", size.strip().lower())
    if not match:
        raise ValueError(f"{size!r} is not a size such as 500M or 2G.")
    return int(float(match[1]) * _UNITS[match[2] or ""])


def format_size(size: float) -> str:
    unit = max((unit for unit in _UNITS if _UNITS[unit] <= size), key=_UNITS.__getitem__, default="")
    return f"{size / _UNITS[unit]:,.{1 if unit in ('g', 't') else 0}f} {unit.upper()}B"


@cache
def _container_limit(name: str) -> list[int]:
    """The numbers in a limit file of the container's control group; none if there is no limit."""
    try:
        return [int(word) for word in Path(_CONTROL_GROUP, name).read_text().split()]
    except (OSError, ValueError):
        return []


@dataclass(frozen=True)
class Resources(Settings):
    threads: int | None = setting(None, "Cores to use. [default: all]", minimum=1, maximum=1024)
    memory: int | None = setting(
        None,
        "Memory to stay within, such as 2G. [default: 80% of the machine's]",
        parse=parse_size,
        above=0,
        metavar="SIZE",
    )
    scheduler: str | None = setting(None, "Run on the Dask cluster at this address.", metavar="ADDRESS")

    @property
    def cores(self) -> int:
        if self.threads is not None:
            return self.threads
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        quota = _container_limit("cpu.max")
        return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores

    @property
    def budget(self) -> int:
        """Bytes that the job may hold."""
        installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return self.memory or int(0.8 * min([installed, *_container_limit("memory.max")]))

    def require(self, size: float, what: str, remedy: str) -> None:
        """Refuse a job that cannot fit, before it allocates."""
        if size > self.budget:
            raise NlpkitError(
                f"{what} needs about {format_size(size)}, but the memory budget is "
                f"{format_size(self.budget)}. Raise --memory, or {remedy}."
            )
