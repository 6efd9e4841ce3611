"""Prepare text or a matrix for search: settle the metric and the options, and build the index."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from nlpkit.analysis.embedding import embed_corpus, text_with_vectors
from nlpkit.analysis.metrics import Encoder, Metric, metric_for
from nlpkit.analysis.options import VECTOR_METRICS, IndexOptions, SearchOptions
from nlpkit.analysis.passages import RecordedSource
from nlpkit.analysis.search import SearchIndex
from nlpkit.corpus.corpus import read_corpus
from nlpkit.embeddings.documents import Embedder
from nlpkit.embeddings.formats import opened
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.counting import holds_counts, reweigh
from nlpkit.features.matrix import DocumentMatrix, Rows, SparseRows, row_blocks
from nlpkit.features.options import PER_TOKEN_METHODS, VectorizeOptions
from nlpkit.features.reading import matrix_in
from nlpkit.features.vectorize import vectorize_source
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.io.streams import lines_of
from nlpkit.runtime.errors import NlpkitError, UsageError, import_extra
from nlpkit.runtime.progress import count
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_changes, refuse_given
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions
from nlpkit.text.stored import text_for_matrix


def build_index(
    corpus: Source | DocumentMatrix,
    options: SearchOptions,
    indexing: IndexOptions,
    text: TextOptions,
    resources: Resources,
    vectors: WordVectors | PathLike | None = None,
    show_text: bool | None = False,
    originals: Source | None = None,
    neural_embedder: Callable[..., Any] | None = None,
) -> SearchIndex:
    """`show_text` may be None for "if there is any". `originals` is the text behind a matrix.

    `neural_embedder` gives what made a matrix of contextual vectors, from the matrix, its path and resources.
    """
    if options.metric in VECTOR_METRICS and vectors is None:
        raise UsageError(f"--metric {options.metric} needs --vectors.")
    if options.metric in ("bm25", "js") and vectors is not None:
        raise UsageError(f"--metric {options.metric} uses no --vectors.")
    if options.metric == "wmd":
        import_extra("ot", "ml", "--metric wmd")  # before the long work
    builder = _Builder(
        options.metric,
        indexing,
        text,
        resources,
        None if vectors is None else opened(vectors, threads=resources.threads),
    )
    texts = None
    files: list[str] | None = [] if options.show_file else None
    if (matrix := matrix_in(corpus, resources)) is not None:
        if (show_text or options.show_file) and originals is None:
            raise UsageError(
                "A matrix holds no text or files to show. Name the text it was made from with --text."
            )
        metric = builder.from_matrix(
            matrix, corpus.paths[0] if isinstance(corpus, Source) else None, neural_embedder
        )
        if originals is not None:
            texts = _read_texts(replace(originals, document_files=files), len(matrix.rows), resources)
    else:
        assert isinstance(corpus, Source)
        if originals is not None:
            raise UsageError("--text is for searching a matrix. Use --show-text.")
        corpus = replace(corpus, document_files=files)
        source = corpus if show_text is False else RecordedSource.of(corpus)
        metric = builder.from_text(source)
        texts = source.recording() if isinstance(source, RecordedSource) else None
    return SearchIndex(metric, builder.documents, options, builder.text, texts, files, resources)


def _read_texts(source: Source, expected: int, resources: Resources) -> Strings:
    recorded = RecordedSource.of(source)
    sum(recorded.map(len, resources))
    if len(texts := recorded.recording()) != expected:
        raise NlpkitError(
            f"{source.name} has {count(len(texts), 'document')}, but the matrix has {expected:,}."
        )
    return texts


@dataclass
class _Builder:
    """Settles the metric and the text options, which depend on what is searched."""

    name: str | None
    indexing: IndexOptions
    text: TextOptions
    resources: Resources
    vectors: WordVectors | None
    documents: int = 0

    def from_text(self, source: Source) -> Metric:
        is_bm25 = self.vectors is None and self.indexing.method in (None, "bm25")
        self.name = self.name or ("bm25" if is_bm25 else "cosine")
        if self.vectors is not None:
            self.text = text_with_vectors(self.vectors, self.text)
            if self.name not in VECTOR_METRICS:
                return self._embed(source, self.vectors)
        matrix = vectorize_source(source, self.text, self.indexing.for_metric(self.name), self.resources)
        return self._by_terms(matrix.rows, Vectorizer.from_matrix(matrix))

    def from_matrix(self, matrix: DocumentMatrix, path: str | None, neural_embedder: Any) -> Metric:
        name, rows = path or "The matrix", matrix.rows
        if matrix.method in PER_TOKEN_METHODS or not len(rows):
            raise NlpkitError(f"{name} does not hold a row of weights for each document.")
        if "embed" in matrix.settings and self.name in (None, "cosine", "dot"):
            refuse_given("a matrix of embeddings", self.indexing)
            return self._metric(rows, self._stored_embedder(matrix, path))
        if "contextual" in matrix.settings and self.name in (None, "cosine", "dot") and self.vectors is None:
            refuse_given("a matrix of embeddings", self.indexing)
            embedder = cache(lambda: neural_embedder(matrix, path, self.resources))
            return self._metric(rows, lambda lines: embedder().documents(lines_of(lines)))
        if self.vectors is not None and self.name not in VECTOR_METRICS:
            raise UsageError(f"With {name}, --vectors goes with --metric soft-cosine or wmd.")
        vectorizer = None
        if "vectorize" in matrix.settings:
            vectorizer = Vectorizer.from_matrix(matrix, name)
            self.text = text_for_matrix(vectorizer.text, self.text)
            vectorizer = replace(vectorizer, text=self.text)
        are_counts = isinstance(rows, SparseRows) and matrix.method != "bm25" and holds_counts(rows)
        are_counts = are_counts and matrix.method in (None, "count", "binary")
        self.name = self.name or ("bm25" if are_counts or matrix.method == "bm25" else "cosine")
        indexing = self.indexing
        if self.name == "bm25" and matrix.method != "bm25":
            if not (are_counts and isinstance(rows, SparseRows)):
                raise UsageError(f"--metric bm25 needs text, counts or BM25 weights, and {name} holds none.")
            rows = reweigh(rows, VectorizeOptions(method="bm25", k1=indexing.k1, b=indexing.b))
            indexing = indexing.replace(k1=IndexOptions.k1, b=IndexOptions.b)
        refuse_changes(indexing, IndexOptions(), IndexOptions() if vectorizer is None else vectorizer.options)
        if vectorizer is not None and (vectorizer.columns != rows.shape[1]):
            raise NlpkitError(f"{name} is damaged or incomplete: its vocabulary does not fit its rows.")
        return self._by_terms(rows, vectorizer)

    def _by_terms(self, rows: Rows, vectorizer: Vectorizer | None) -> Metric:
        if self.name in ("js", *VECTOR_METRICS) and (
            not isinstance(rows, SparseRows) or any((block.data < 0).any() for block in row_blocks(rows))
        ):
            raise UsageError(f"--metric {self.name} needs a sparse matrix of terms with no negative weight.")
        if self.name in VECTOR_METRICS:
            from nlpkit.analysis.word_metrics import SoftCosine, WordMovers

            if vectorizer is None:
                raise UsageError(f"--metric {self.name} needs text, or an .npz that vectorize wrote.")
            assert isinstance(rows, SparseRows) and self.vectors is not None
            self.documents = len(rows)
            return (WordMovers if self.name == "wmd" else SoftCosine)(
                rows, vectorizer, self.vectors, self.resources
            )
        if vectorizer is None:
            return self._metric(rows, _cannot_encode)
        return self._metric(rows, (vectorizer.counter() if self.name == "bm25" else vectorizer).transform)

    def _embed(self, source: Source, vectors: WordVectors) -> Metric:
        refuse_given("--vectors with this metric", self.indexing)
        corpus = read_corpus(source, self.text, self.resources)
        embedder, rows = embed_corpus(corpus, vectors, self.text, self.resources)
        return self._metric(rows, lambda lines: embedder.transform(lines_of(lines), self.resources))

    def _stored_embedder(self, matrix: DocumentMatrix, path: str | None) -> Encoder:
        @cache  # a search by document needs no word vectors
        def embedder() -> Embedder:
            stored = Embedder.from_matrix(matrix, path, self.vectors)
            return replace(stored, text=text_for_matrix(stored.text, given))

        given = self.text
        return lambda lines: embedder().transform(lines_of(lines), self.resources)

    def _metric(self, rows: Rows, encode: Encoder) -> Metric:
        self.documents = len(rows)
        return metric_for(self.name or "cosine", rows, encode, self.resources)


def _cannot_encode(lines: bytes) -> Any:
    raise NlpkitError(
        "This matrix does not say how to turn text into a row. "
        "Use --similar-to, or an .npz from vectorize or embed."
    )
