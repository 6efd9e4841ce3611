"""Reading and cleaning from Python."""

from collections.abc import Iterable, Iterator
from typing import Any

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.io.shards import INNER_BREAK
from nlpkit.runtime.resources import Resources
from nlpkit.text.clean_options import CleanOptions
from nlpkit.text.cleaning import clean_source


def read_documents(input: Input, **options: Any) -> Iterator[str]:
    """Yield each document's text, uncleaned, as every command reads it."""
    source, resources = source_and_settings(input, options, Resources)
    return (document.replace(INNER_BREAK, "\n") for document in _lines(source.map(bytes, resources)))


def clean(input: Input, **options: Any) -> Iterator[str]:
    """Yield each document as one line of clean text."""
    return _lines(clean_source(*source_and_settings(input, options, CleanOptions, Resources)))


def _lines(blocks: Iterable[bytes]) -> Iterator[str]:
    for block in blocks:
        yield from block.decode().split("\n")[:-1]
