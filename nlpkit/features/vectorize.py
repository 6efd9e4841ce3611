"""The whole job of `vectorize`: documents in, a matrix out."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from nlpkit.corpus.corpus import read_corpus
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import DocumentMatrix
from nlpkit.features.options import PER_TOKEN_METHODS, VectorizeOptions
from nlpkit.features.units import characters_in
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.source import Source
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_changes
from nlpkit.text.options import TextOptions
from nlpkit.text.stored import text_for_matrix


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
            source,
            text_for_matrix(like.text, text, named),
            resources,
            gaps=like.options.adjacent,
            may_be_blank=True,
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
