"""Reading and cleaning from Python."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.io.shards import INNER_BREAK
from nlpkit.io.streams import lines_of
from nlpkit.runtime.resources import Resources
from nlpkit.text.clean_options import CleanOptions
from nlpkit.text.cleaning import clean_source


def read_documents(input: Input, **options: Any) -> Iterator[str]:
    """Yield each document's text, uncleaned, as every command reads it."""
    source, resources = source_and_settings(input, options, Resources)
    documents = chain.from_iterable(source.map(lines_of, resources))
    return (document.replace(INNER_BREAK, "\n") for document in documents)


def document_files(input: Input, **options: Any) -> list[str]:
    """The file that each document comes from, to name the rows of any result."""
    source, resources = source_and_settings(input, options, Resources)
    return source.list_document_files(resources)


def clean(input: Input, **options: Any) -> Iterator[str]:
    """Yield each document as one line of clean text."""
    blocks = clean_source(*source_and_settings(input, options, CleanOptions, Resources))
    return chain.from_iterable(map(lines_of, blocks))
