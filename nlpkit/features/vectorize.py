"""The whole job of `vectorize`: documents in, a matrix out."""

from collections.abc import Collection
from dataclasses import fields, replace

import numpy as np

from nlpkit.corpus.corpus import read_corpus
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import DocumentMatrix
from nlpkit.features.options import PER_TOKEN_METHODS, VectorizeOptions
from nlpkit.features.units import characters_in
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.source import Source
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import Settings, flag_of
from nlpkit.text.options import WORD_DEFAULTS, TextOptions


def vectorize_source(
    source: Source,
    text: TextOptions,
    options: VectorizeOptions,
    resources: Resources,
    like: Vectorizer | None = None,
    named: Collection[str] = (),
) -> DocumentMatrix:
    """Fit on the documents, or treat them as `like` treated its own. `named` are the options asked for."""
    if like is None:
        corpus = read_corpus(source, text, resources, gaps=options.adjacent)
        vectorizer, rows = Vectorizer.fit_transform(corpus, text, options, resources)
    else:
        refuse_changes(options, VectorizeOptions(), like.options, named=named)
        vectorizer, coverage = like, Coverage()
        corpus = read_corpus(
            source, text_for(like.text, text, named), resources, gaps=like.options.adjacent, may_be_blank=True
        )
        rows = like.transform(corpus, resources, coverage)
        coverage.report("The vocabulary covers", "new text's")
    matrix = vectorizer.matrix(rows)
    if vectorizer.options.method not in PER_TOKEN_METHODS:
        return matrix
    offsets = corpus.offsets
    if vectorizer.options.analyzer == "char":
        offsets = np.concatenate([[0], np.cumsum(characters_in(corpus))])
    return replace(matrix, arrays={"offsets": offsets})


def refuse_changes(
    given: Settings,
    default: Settings,
    stored: Settings,
    problem: str = "differs from the options that the matrix was made with",
    named: Collection[str] = (),
) -> None:
    """A fitted model's options are final: one that was asked for and differs would go unheeded.

    An option counts as asked for if it is not the default, or is among those `named`.
    """
    for field in fields(given):
        value = getattr(given, field.name)
        asked = value != getattr(default, field.name) or (field.name in named and value is not None)
        if asked and value != getattr(stored, field.name):
            off = field.metadata["option"].off
            flag = f"--{off}" if off and not value else flag_of(field)
            raise UsageError(f"{flag} {problem}. Leave it out.")


def text_for(stored: TextOptions, given: TextOptions, named: Collection[str] = ()) -> TextOptions:
    """How to tokenize new text for a fitted matrix."""
    if given.tokenized:
        return given
    if stored.tokenized:
        raise UsageError(
            "The matrix was made with --tokenized. Tokenize the new text alike, and add --tokenized."
        )
    refuse_changes(given, TextOptions(**WORD_DEFAULTS), stored, named=named)
    return stored
