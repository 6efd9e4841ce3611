"""Turn a Python caller's input and keywords into what the library takes."""

import dataclasses
import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nlpkit.io.options import ReadOptions
from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.settings import Settings, split_options

Input = str | os.PathLike[str] | Iterable[str] | Iterable[os.PathLike[str]] | Iterable[Sequence[str]]


def source_and_settings(input: Input, options: Mapping[str, Any], *groups: type[Settings]) -> tuple[Any, ...]:
    """The `Source`, then one instance of each group.

    A string or a `Path` names a file or folder, and so does each `Path` in an iterable.
    Each string in an iterable is a document. So is each list of tokens, which implies `tokenized`.
    """
    _check_input(input)
    items: Any = iter([input] if isinstance(input, str | os.PathLike) else input)
    head = list(itertools.islice(items, 1))
    items = itertools.chain(head, items)
    takes_tokens = any(field.name == "tokenized" for group in groups for field in dataclasses.fields(group))
    if takes_tokens and head and isinstance(head[0], list | tuple):
        items, options = map(_joined, items), {"tokenized": True, **options}
    reading, *settings = split_options(options, ReadOptions, *groups)
    if isinstance(input, str) or (head and isinstance(head[0], os.PathLike)):
        return Source(tuple(map(os.fspath, items)), reading), *settings
    return Source(options=reading, texts=items), *settings


def _check_input(input: object) -> None:
    if isinstance(input, str) and len(input.split()) > 1 and not os.path.exists(input):  # noqa: PTH110
        raise NlpkitError(
            f"Cannot read {input[:200]!r}: there is no such file or folder. To pass text, put it in a list."
        )
    # Iterating over a dict or a data frame gives its keys, which would pass for documents.
    if isinstance(input, Mapping) or hasattr(input, "columns"):
        raise UsageError(f"Give one column of texts, not a whole {type(input).__name__}.")
    if not isinstance(input, Iterable | os.PathLike):
        raise UsageError(f"The input must be a path or an iterable of documents, not {input!r:.60}.")


def _joined(tokens: Any) -> str:
    try:
        if not isinstance(tokens, str) and " " not in (whole := "".join(tokens)) and "\t" not in whole:
            return " ".join(tokens)
    except TypeError:
        pass
    raise UsageError(f"Each document must be a list of tokens with no spaces in them, not {tokens!r:.60}.")
