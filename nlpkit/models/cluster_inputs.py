"""What `cluster` can be given: text, a matrix or word vectors."""

import re
from pathlib import Path

from nlpkit.analysis.embedding import embed_corpus, text_with_vectors
from nlpkit.embeddings.formats import load_vectors, opened
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.matrix import DocumentMatrix
from nlpkit.features.options import PER_TOKEN_METHODS, TermOptions
from nlpkit.features.reading import matrix_in
from nlpkit.features.units import read_words
from nlpkit.features.vectorize import refuse_changes
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.container import ZIP_MAGIC
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.io.streams import open_input
from nlpkit.models.cluster_options import ClusterOptions
from nlpkit.models.clustering import Clusters, cluster_documents, cluster_words
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

_VECTOR_TEXT = re.compile(rb"\d+ \d+ ?\r?\n\S+(?: [-+.\deE]+)+ ?\r?\n")


def cluster_input(
    input: Source | DocumentMatrix | WordVectors,
    options: ClusterOptions,
    terms: TermOptions,
    text: TextOptions,
    resources: Resources,
    vectors: WordVectors | PathLike | None = None,
) -> Clusters:
    """Cluster text, the rows of a matrix, or words. With `vectors`, text is placed by its words' vectors."""
    is_words = options.words or isinstance(input, WordVectors) or _is_vector_file(input)
    if options.restrict and not is_words:
        raise UsageError("--restrict goes with --words.")
    matrix = None if isinstance(input, WordVectors) or is_words else matrix_in(input)
    if is_words or matrix is not None:
        problem = "applies only when clustering text"
        refuse_changes(terms, TermOptions(), TermOptions(), problem)
        refuse_changes(text, TextOptions(**WORD_DEFAULTS), TextOptions(**WORD_DEFAULTS), problem)
        if vectors is not None:
            raise UsageError(f"--vectors {problem}. To cluster words, give the vector file as INPUT.")
    if matrix is not None:
        if matrix.method in PER_TOKEN_METHODS:
            raise NlpkitError(f"A matrix of method {matrix.method} has no row of weights for each document.")
        return cluster_documents(matrix, options, resources)
    if isinstance(input, WordVectors):
        return cluster_words(input, options, resources)
    if not isinstance(input, Source) or (is_words and len(input.paths) != 1):
        raise UsageError("--words needs one vector file as INPUT.")
    if is_words:
        return cluster_words(load_vectors(input.paths[0], options.restrict), options, resources)
    return _cluster_text(input, options, terms, text, resources, None if vectors is None else opened(vectors))


def _is_vector_file(input: object) -> bool:
    """Whether it is plainly one. Vectors in an `.npz` or as text with a header could not be documents."""
    if not isinstance(input, Source) or len(input.paths) != 1 or not Path(input.paths[0]).is_file():
        return False
    with open_input(input.paths[0]) as stream:
        head = stream.read(1 << 16)
    is_npz = head.startswith(ZIP_MAGIC) and b'"kind": "vectors"' in head[:256]
    return is_npz or _VECTOR_TEXT.match(head) is not None


def _cluster_text(
    source: Source,
    options: ClusterOptions,
    terms: TermOptions,
    text: TextOptions,
    resources: Resources,
    vectors: WordVectors | None,
) -> Clusters:
    if vectors is not None:
        if terms.adjacent:
            raise UsageError("--adjacent cannot go with --vectors.")
        text = text_with_vectors(vectors, text)
    corpus = read_words(source, text, terms.adjacent, resources)
    points = None if vectors is None else embed_corpus(corpus, vectors, text, resources)[1]
    vectorizer, rows = Vectorizer.fit_transform(corpus, text, terms.vectorizing(tf="log"), resources)
    return cluster_documents(vectorizer.matrix(rows), options, resources, points)
