"""Tokens from Python."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions
from nlpkit.text.tokenizer import tokenize_lines


def tokenize(input: Input, **options: Any) -> Iterator[list[str]]:
    """Yield each document's tokens."""
    source, text, resources = source_and_settings(input, options, TextOptions, Resources)
    for block in source.map(partial(tokenize_lines, text), resources):
        for line in block.decode().split("\n")[:-1]:
            yield line.split(" ") if line else []
