"""What `cluster` can be given: text, a matrix or word vectors."""

from nlpkit.analysis.embedding import embed_corpus, text_with_vectors
from nlpkit.corpus.corpus import read_corpus
from nlpkit.embeddings.formats import holds_vectors, load_vectors, opened
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.matrix import DocumentMatrix
from nlpkit.features.options import PER_TOKEN_METHODS, TermOptions
from nlpkit.features.reading import matrix_in
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.options import ReadOptions
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.models.cluster_options import ClusterOptions
from nlpkit.models.clustering import Clusters, cluster_documents, cluster_words
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_changes
from nlpkit.text.options import WORD_DEFAULTS, TextOptions


def cluster_input(
    input: Source | DocumentMatrix | WordVectors,
    options: ClusterOptions,
    terms: TermOptions,
    text: TextOptions,
    resources: Resources,
    vectors: WordVectors | PathLike | None = None,
) -> Clusters:
    """Cluster text, the rows of a matrix, or words. With `vectors`, text is placed by its words' vectors."""
    made = _words_or_matrix(input, options, resources)
    if options.restrict and not isinstance(made, WordVectors):
        raise UsageError("--restrict applies only when INPUT is a vector file.")
    if made is None:
        assert isinstance(input, Source)
        loaded = None if vectors is None else opened(vectors, threads=resources.threads)
        return _cluster_text(input, options, terms, text, resources, loaded)
    problem = "applies only when clustering text"
    refuse_changes(terms, TermOptions(), TermOptions(), problem)
    refuse_changes(text, TextOptions(**WORD_DEFAULTS), TextOptions(**WORD_DEFAULTS), problem)
    if vectors is not None:
        raise UsageError(f"--vectors {problem}. To cluster words, give the vector file as INPUT.")
    if isinstance(made, WordVectors):
        return cluster_words(made, options, resources)
    if made.method in PER_TOKEN_METHODS:
        raise NlpkitError(f"A matrix of method {made.method} has no row of weights for each document.")
    return cluster_documents(made, options, resources)


def _words_or_matrix(
    input: Source | DocumentMatrix | WordVectors, options: ClusterOptions, resources: Resources
) -> WordVectors | DocumentMatrix | None:
    """None for text. Any reading option, such as --format text, says that the input is text."""
    if not isinstance(input, Source):
        return input
    if len(input.paths) == 1 and input.options == ReadOptions() and holds_vectors(input.paths[0]):
        return load_vectors(input.paths[0], options.restrict, threads=resources.threads)
    return matrix_in(input, resources)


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
    corpus = read_corpus(source, text, resources, gaps=terms.adjacent)
    points = None if vectors is None else embed_corpus(corpus, vectors, text, resources)[1]
    vectorizer, rows = Vectorizer.fit_transform(corpus, text, terms.vectorizing(tf="log"), resources)
    return cluster_documents(vectorizer.matrix(rows), options, resources, points)
