"""Notes and progress bars. Both go to stderr, and `--quiet` silences both."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# `info` is for summaries and choices made; `warning` is for what shows even with --quiet.
log = logging.getLogger("nlpkit")


def is_watched() -> bool:
    return log.isEnabledFor(logging.INFO) and sys.stderr.isatty()


@contextmanager
def progress(label: str, total: float | None, unit: str = "") -> Iterator[Callable[[float], object]]:
    """Show a bar on a terminal once a job has run for a moment. Yields a function that advances it."""
    if not is_watched():
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, leave=False, delay=0.5) as bar:
        yield bar.update


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`count(1200, "word")` is "1,200 words"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
