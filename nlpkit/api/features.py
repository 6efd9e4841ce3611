"""Matrices from Python."""

import os
from typing import Any

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.features.matrix import DocumentMatrix
from nlpkit.features.options import VectorizeOptions
from nlpkit.features.vectorize import vectorize_source
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions


def vectorize(
    input: Input, like: DocumentMatrix | str | os.PathLike[str] | None = None, **options: Any
) -> DocumentMatrix:
    """A row for each document. `like` is an earlier result, or its file, whose columns and options to use."""
    groups = (TextOptions, VectorizeOptions, Resources)
    source, text, vectorizing, resources = source_and_settings(input, WORD_DEFAULTS | options, *groups)
    if like is None:
        return vectorize_source(source, text, vectorizing, resources)
    fitted = Vectorizer.from_matrix(like) if isinstance(like, DocumentMatrix) else Vectorizer.load(like)
    return vectorize_source(source, text, vectorizing, resources, fitted, options.keys())
