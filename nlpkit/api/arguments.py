"""Turn a Python caller's input and keywords into what the library takes."""

import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any

from nlpkit.io.options import ReadOptions
from nlpkit.io.source import Source
from nlpkit.runtime.settings import Settings, split_options

Input = str | os.PathLike[str] | Iterable[str] | Iterable[os.PathLike[str]]


def source_and_settings(input: Input, options: Mapping[str, Any], *groups: type[Settings]) -> tuple[Any, ...]:
    """The `Source`, then one instance of each group.

    A string or a `Path` names a file or folder, and so does each `Path` in an iterable.
    Each string in an iterable is a document.
    """
    reading, *settings = split_options(options, ReadOptions, *groups)
    items: Any = iter([input] if isinstance(input, str | os.PathLike) else input)
    head = list(itertools.islice(items, 1))
    items = itertools.chain(head, items)
    if isinstance(input, str) or (head and isinstance(head[0], os.PathLike)):
        return Source(tuple(map(os.fspath, items)), reading), *settings
    return Source(options=reading, texts=items), *settings
